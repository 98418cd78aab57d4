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
  fit            How many more replicas of a workload fit, and why no more
  hpa            What autoscalers will ask for and why, and whether their maximums fit
  scale-up       Which node groups to grow, so that pods fit
  scale-down     Which nodes can go, and why each other node stays
  unschedulable  How many of a workload's pods fit nowhere, and the scheduler's reasons
  snapshot       Save what estimates need of a cluster
  version        Print the version

`plimsoll COMMAND --help` lists a command's options.
)";

}  // namespace

int main(int argc, char** argv) {
  if (argc < 2) {
    std::cerr << kUsage;
    return plimsoll::cli::kExitError;
  }
  const std::map<std::string, int (*)(const std::vector<std::string>&)> commands = {
      {"fit", plimsoll::cli::RunFit},
      {"hpa", plimsoll::cli::RunHpa},
      {"scale-down", plimsoll::cli::RunScaleDown},
      {"scale-up", plimsoll::cli::RunScaleUp},
      {"snapshot", plimsoll::cli::RunSnapshot},
      {"unschedulable", plimsoll::cli::RunUnschedulable}};
  std::vector<std::string> arguments(argv + 1, argv + argc);
  // As with kubectl, flags may come before the command.
  const auto name = !arguments[0].starts_with('-')
                        ? arguments.begin()
                        : std::ranges::find_if(arguments, [&](const std::string& each) {
                            return commands.contains(each);
                          });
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
