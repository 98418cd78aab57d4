// What the benchmarks that need a control plane share.
#pragma once

#include <csignal>
#include <exception>
#include <functional>
#include <iostream>

#include "support/flags/flag_set.h"
#include "test/harness/control_plane.h"

namespace plimsoll::bench {

// Returns the exit code. `run` throws if it fails.
inline int RunBenchmark(FlagSet& flags, const std::vector<std::string>& arguments,
                        const std::function<void(Problems&)>& validate,
                        const std::function<void()>& run) {
  Problems problems = flags.Parse(arguments);
  if (flags.HelpRequested()) {
    std::cout << flags.Help();
    return 0;
  }
  validate(problems);
  if (const std::string missing = test::ControlPlane::MissingProgram(); !missing.empty())
    problems.push_back(missing + " is not in KUBEBUILDER_ASSETS or PATH");
  for (const std::string& problem : problems) std::cerr << problem << "\n";
  if (!problems.empty()) return 2;

  std::signal(SIGPIPE, SIG_IGN);
  try {
    run();
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << "\n";
    return 1;
  }
}

}  // namespace plimsoll::bench
