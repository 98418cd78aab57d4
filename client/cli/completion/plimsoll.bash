# Completion for plimsoll in bash. The commands and flags come from its help.

_plimsoll() {
  local word=${COMP_WORDS[COMP_CWORD]} words
  if ((COMP_CWORD == 1)); then
    words=$("$1" --help | sed -n 's/^  \([a-z-]\+\)  .*/\1/p')
  elif [[ $word == -* ]]; then
    words=$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null | sed -n 's/^  \(-.,\)\?\(--[a-z-]\+\).*/\2/p')
  elif [[ $3 == -o || $3 == --output ]]; then
    words="json yaml"
    [[ ${COMP_WORDS[1]} != report ]] || words+=" html csv markdown"
  elif [[ ${COMP_WORDS[1]} == completion ]]; then
    words="bash zsh fish"
  fi
  mapfile -t COMPREPLY < <(compgen -W "${words:-}" -- "$word")
}

complete -o default -F _plimsoll plimsoll
