#include <algorithm>
#include <iostream>
#include <string>
#include <vector>

#include "server/options.h"
#include "server/run.h"
#include "support/log.h"
#include "support/version.h"

int main(int argc, char** argv) {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  const std::string first = arguments.empty() ? "" : arguments.front();
  if (first == "version" || first == "--version") {
    std::cout << "plimsoll-estimator " << plimsoll::Version() << "\n";
    return 0;
  }

  plimsoll::server::Options options;
  plimsoll::FlagSet flags("plimsoll-estimator",
                          "Tells schedulers over gRPC how many more replicas fit in a Kubernetes "
                          "cluster.\n`plimsoll-estimator version` prints the version.");
  options.AddFlags(flags);
  plimsoll::Problems problems = flags.Parse(arguments);
  if (first == "help" || flags.HelpRequested()) {
    std::cout << flags.Help();
    return 0;
  }
  options.Complete();
  std::ranges::move(options.Validate(), std::back_inserter(problems));
  for (const std::string& problem : problems) {
    std::cerr << "plimsoll-estimator: " << plimsoll::Printable(problem) << "\n";
  }
  if (!problems.empty()) return 2;

  options.logs.Apply();
  const absl::Status status = plimsoll::server::Run(options);
  if (status.ok()) return 0;
  plimsoll::Log(plimsoll::Severity::kError, "cannot start", {{"err", status.message()}});
  return 1;
}
