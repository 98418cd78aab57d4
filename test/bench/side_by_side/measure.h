#pragma once

#include <optional>
#include <string>
#include <vector>

#include "test/bench/side_by_side/contender.h"
#include "test/bench/side_by_side/live_cluster.h"

namespace plimsoll::bench {

struct Settings {
  int nodes = 5'000;
  // Where the clusters' files are kept.
  std::string folder;
  std::string estimator;
  std::string peer;
  // For each measure of each server.
  double seconds = 10;
  int starts = 5;
  int fleet_clusters = 100;
};

// What one server did. A measure that does not apply to it stays empty.
struct Figures {
  Samples start;
  Samples plain;
  Samples affinity;
  Samples assumed;
  Samples fit;
  Samples sets;
  Samples beside_plans;
  Samples under_churn;
  double churn_reached = 0;
  double calls_per_second = 0;
  Samples event_to_answer;
  double peak_mebibytes = 0;
  std::optional<double> peak_with_plans;
  // To the same requests for every estimator. The first of the replica counts is also asked for as
  // soon as it has started.
  int32_t first_answer = 0;
  std::vector<int32_t> replica_counts;
  std::vector<int32_t> set_counts;
};

struct Comparison {
  Figures ours;
  std::optional<Figures> peer;
  // The empty handler's. Its `start` is a bare download of the lists.
  Figures floor;
  int64_t list_bytes = 0;
  size_t pods = 0;
};

// Only one estimator runs at a time.
Comparison Compare(const Settings& settings);

struct FleetFigures {
  int nodes = 100;
  size_t pods = 0;
  int clusters = 0;
  double seconds_to_all_answers = 0;
  double peak_mebibytes = 0;
  int64_t threads = 0;
  int64_t threads_for_one = 0;
};

// Calls of every kind without pause while pods change, until `length` is over. Returns a Markdown
// table with ten stretches of that time. A call that fails is an exception.
std::string Soak(const Settings& settings, absl::Duration length);

// Every cluster of the fleet is the same API server, which the estimator follows once for each.
FleetFigures MeasureFleet(const Settings& settings);

}  // namespace plimsoll::bench
