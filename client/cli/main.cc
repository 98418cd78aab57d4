#include <iostream>
#include <string>
#include <vector>

#include "client/cli/fit_command.h"
#include "client/cli/terminal.h"
#include "estimator_core/base/errors.h"
#include "support/version.h"

namespace {

constexpr const char* kUsage = R"(Tells how many more replicas fit in a Kubernetes cluster.

Usage: plimsoll COMMAND [OPTIONS]

Commands:
  fit       How many more replicas of a workload fit
  version   Print the version

`plimsoll COMMAND --help` lists a command's options.
)";

}  // namespace

int main(int argc, char** argv) {
  if (argc < 2) {
    std::cerr << kUsage;
    return plimsoll::cli::kExitError;
  }
  const std::string command = argv[1];
  const std::vector<std::string> arguments(argv + 2, argv + argc);
  if (command == "fit") return plimsoll::cli::RunFit(arguments);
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
