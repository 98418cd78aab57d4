#compdef plimsoll
# Completion for plimsoll in zsh. The commands and flags come from its help.

_plimsoll() {
  if ((CURRENT == 2)); then
    compadd -- ${(f)"$($words[1] --help | sed -n 's/^  \([a-z-]\+\)  .*/\1/p')"}
  elif [[ $words[CURRENT] == -* ]]; then
    compadd -- ${(f)"$($words[1] $words[2] --help 2>/dev/null | sed -n 's/^  \(-.,\)\?\(--[a-z-]\+\).*/\2/p')"}
  elif [[ $words[CURRENT-1] == (-o|--output) ]]; then
    compadd json yaml
    [[ $words[2] != report ]] || compadd html csv markdown
  elif [[ $words[2] == completion ]]; then
    compadd bash zsh fish
  else
    _files
  fi
}

# It works both from a folder of fpath and when it is sourced.
if [[ $funcstack[1] == _plimsoll ]]; then _plimsoll "$@"; else compdef _plimsoll plimsoll; fi
