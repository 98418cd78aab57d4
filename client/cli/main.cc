#include <algorithm>
#include <iostream>
#include <map>
#include <string>
#include <vector>

#include "client/cli/commands.h"
#include "client/cli/terminal.h"
#include "estimator_core/base/errors.h"
#include "support/version.h"

namespace {

constexpr const char* kUsage = R"(Tells how many more replicas fit in a Kubernetes cluster.

Usage: plimsoll COMMAND [OPTIONS]

Commands:
  report         How the cluster is doing, with what needs action first
  fit            How many more replicas of a workload fit, and why no more
  survive        Which pods would be stranded if nodes were lost or drained
  rollout        Whether a release would roll out, and where it would stick
  hpa            What autoscalers will ask for and why, and whether their maximums fit
  scale-up       Which node groups to grow, so that pods fit
  scale-down     Which nodes can go, and why each other node stays
  consolidate    A cheaper set of nodes for what runs, and the steps that lead there
  node-groups    Print the node groups that the nodes' labels suggest, as a file to edit
  unschedulable  Which pods fit nowhere, why, and what would help
  snapshot       Save what estimates need of a cluster
  completion     Print a script for bash, zsh or fish
  version        Print the version

`plimsoll COMMAND --help` lists a command's options.
)";

using Words = std::vector<std::string>;
using Commands = std::map<std::string, int (*)(const Words&)>;

// As with kubectl, flags may come before the command. A word after one may be its value, as in
// `-n hpa fit`, so it is the command only if no other word is.
Words::const_iterator FindCommand(const Words& words, const Commands& commands) {
  if (!words[0].starts_with('-')) return words.begin();
  auto after_flag = words.end();
  for (auto word = words.begin() + 1; word != words.end(); ++word) {
    if (!commands.contains(*word)) continue;
    if (!word[-1].starts_with('-') || word[-1].find('=') != std::string::npos) return word;
    after_flag = std::min(after_flag, word);
  }
  return after_flag;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 2) {
    std::cerr << kUsage;
    return plimsoll::cli::kExitError;
  }
  const Commands commands = {{"completion", plimsoll::cli::RunCompletion},
                             {"consolidate", plimsoll::cli::RunConsolidate},
                             {"node-groups", plimsoll::cli::RunNodeGroups},
                             {"fit", plimsoll::cli::RunFit},
                             {"hpa", plimsoll::cli::RunHpa},
                             {"report", plimsoll::cli::RunReport},
                             {"rollout", plimsoll::cli::RunRollout},
                             {"scale-down", plimsoll::cli::RunScaleDown},
                             {"scale-up", plimsoll::cli::RunScaleUp},
                             {"snapshot", plimsoll::cli::RunSnapshot},
                             {"survive", plimsoll::cli::RunSurvive},
                             {"unschedulable", plimsoll::cli::RunUnschedulable}};
  std::vector<std::string> arguments(argv + 1, argv + argc);
  const auto name = FindCommand(arguments, commands);
  const std::string command = name == arguments.end() ? arguments[0] : *name;
  if (name != arguments.end()) arguments.erase(name);

  if (commands.contains(command)) return commands.at(command)(arguments);
  if (command == "version" || command == "--version") {
    std::cout << "plimsoll " << plimsoll::Version() << "\n";
    return 0;
  }
  if (command == "help" || command == "--help" || command == "-h") {
    std::cout << kUsage;
    return 0;
  }
  return plimsoll::cli::Fail("unknown command " + plimsoll::Quoted(command) +
                             "; see `plimsoll --help`");
}
