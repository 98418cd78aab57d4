#include <unistd.h>

#include <iostream>

#include "test/bench/program.h"
#include "test/bench/side_by_side/report.h"

namespace plimsoll::bench {
namespace {

void Measure(const Settings& settings, const std::string& only) {
  if (settings.nodes > 0) {
    const std::vector<DumpFigure> from_dump = MeasureFromDump(settings, only);
    const auto live = only.empty() ? std::optional(Compare(settings)) : std::nullopt;
    std::cout << ReportOn(settings, live, from_dump) << std::flush;
  }
  if (settings.fleet_clusters > 0 && only.empty()) std::cout << ReportOn(MeasureFleet(settings));
}

int Main(const std::vector<std::string>& arguments) {
  Settings settings{.estimator = test::ProgramPath("plimsoll-estimator")};
  bool is_floor = false;
  int port = 0;
  absl::Duration soak;
  std::string only;
  FlagSet flags("./dev bench", "Measures estimators on a real kube-apiserver, with one client.");
  flags.Add("--peer", settings.peer, "Another estimator, with the flags of Karmada 1.19");
  flags.Add("--estimator", settings.estimator, "The build of Plimsoll to measure");
  flags.Add("--nodes", settings.nodes, "Nodes in the cluster; 0 to measure only the fleet");
  flags.Add("--dir", settings.folder, "Keep the clusters' files here, and use them again");
  flags.Add("--only", only, "Measure only the rows from a dump that have this in their name");
  flags.Add("--seconds", settings.seconds, "For each measure of each server");
  flags.Add("--starts", settings.starts, "How often to time each start, reading and question");
  flags.Add("--fleet", settings.fleet_clusters, "Clusters in the fleet; 0 for no fleet");
  flags.AddNotNegative("--soak", soak,
                       "Instead, call the estimator for this long while pods change");
  flags.Add("--floor", is_floor, "Only serve the empty handler, on --server-port");
  flags.Add("--server-port", port, "For --floor");
  const auto validate = [&](Problems& problems) {
    if (settings.nodes < 0 || settings.fleet_clusters < 0)
      problems.emplace_back("--nodes and --fleet must not be negative");
    if (settings.seconds <= 0 || settings.starts <= 0)
      problems.emplace_back("--seconds and --starts must be positive");
    for (const std::string& program : {settings.estimator, settings.peer}) {
      if (!program.empty() && access(program.c_str(), X_OK) != 0)
        problems.push_back(program + " is not a program");
    }
  };
  return RunBenchmark(flags, arguments, validate, [&] {
    if (is_floor) return ServeFloor(port);
    const test::TempDir scratch;
    if (settings.folder.empty()) settings.folder = scratch.Path("");
    if (soak > absl::ZeroDuration()) {
      std::cout << Soak(settings, soak);
      return;
    }
    Measure(settings, only);
  });
}

}  // namespace
}  // namespace plimsoll::bench

int main(int argc, char** argv) { return plimsoll::bench::Main({argv + 1, argv + argc}); }
