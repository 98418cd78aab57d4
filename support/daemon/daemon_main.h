#pragma once

#include <algorithm>
#include <iostream>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "support/flags/flag_set.h"
#include "support/log.h"
#include "support/version.h"

namespace plimsoll {

// Reads a daemon's command line into Options, and runs it. Returns the exit code: 2 for bad flags,
// and 1 if `run` fails.
template <typename Options>
int DaemonMain(const std::string& program, const std::string& description,
               const std::vector<std::string>& arguments, absl::Status (*run)(const Options&)) {
  const std::string first = arguments.empty() ? "" : arguments.front();
  if (first == "version" || first == "--version") {
    std::cout << program << " " << Version() << "\n";
    return 0;
  }

  Options options;
  FlagSet flags(program, description + "\n`" + program + " version` prints the version.");
  options.AddFlags(flags);
  Problems problems = flags.Parse(arguments);
  if (first == "help" || flags.HelpRequested()) {
    std::cout << flags.Help();
    return 0;
  }
  options.Complete();
  std::ranges::move(options.Validate(), std::back_inserter(problems));
  for (const std::string& problem : problems)
    std::cerr << program << ": " << Printable(problem) << "\n";
  if (!problems.empty()) return 2;

  options.logs.Apply();
  const absl::Status status = run(options);
  if (status.ok()) return 0;
  Log(Severity::kError, "cannot start", {{"err", status.message()}});
  return 1;
}

}  // namespace plimsoll
