#include <iostream>
#include <map>

#include "client/cli/commands.h"
#include "client/cli/terminal.h"
#include "embedded/plimsoll_bash.h"
#include "embedded/plimsoll_fish.h"
#include "embedded/plimsoll_zsh.h"

namespace plimsoll::cli {

int RunCompletion(const std::vector<std::string>& arguments) {
  const std::map<std::string, const char*> scripts = {{"bash", embedded::plimsoll_bash},
                                                      {"fish", embedded::plimsoll_fish},
                                                      {"zsh", embedded::plimsoll_zsh}};
  FlagSet flags(
      "plimsoll completion bash|zsh|fish",
      R"(Prints a script that completes commands and flags. Put one of these in the shell's start-up file:

  source <(plimsoll completion bash)
  source <(plimsoll completion zsh)
  plimsoll completion fish | source
)");
  std::vector<std::string> shells;
  flags.AddArguments(shells);
  const auto validate = [&](Problems& problems) {
    if (shells.size() != 1 || !scripts.contains(shells[0]))
      problems.emplace_back("give one shell: bash, zsh or fish");
  };
  if (const auto exit_code = ParseOrExit(flags, arguments, validate)) return *exit_code;
  std::cout << scripts.at(shells[0]);
  return FlushOutput(0);
}

}  // namespace plimsoll::cli
