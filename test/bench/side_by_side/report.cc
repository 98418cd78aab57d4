#include "test/bench/side_by_side/report.h"

#include <cmath>
#include <functional>
#include <numeric>
#include <thread>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"

namespace plimsoll::bench {
namespace {

using Value = std::optional<double>;

std::string Number(double value) {
  return value >= 100 ? absl::StrFormat("%.0f", value) : absl::StrFormat("%.3g", value);
}

std::string Duration(double seconds) {
  if (seconds >= 1) return Number(seconds) + " s";
  return seconds >= 1e-3 ? Number(seconds * 1e3) + " ms" : Number(seconds * 1e6) + " µs";
}

std::string Mebibytes(double value) { return Number(value) + " MiB"; }

struct Row {
  const char* name;
  std::function<Value(const Figures&)> value;
  std::string (*format)(double) = Duration;
  // The floor has no such measure, so the row is compared with its plain call.
  bool against_plain_floor = false;
  bool more_is_better = false;
};

auto Percentile(Samples Figures::* samples, double percent) {
  return [=](const Figures& figures) {
    return (figures.*samples).empty() ? Value() : (figures.*samples).Percentile(percent);
  };
}

std::string Line(const Row& row, const Comparison& result) {
  const double ours = *row.value(result.ours);
  const Value peer = result.peer ? row.value(*result.peer) : Value();
  const Value floor =
      row.against_plain_floor ? result.floor.plain.Percentile(50) : row.value(result.floor);
  const auto shown = [&](Value value) { return value ? row.format(*value) : ""; };
  const auto times = [&](Value worse, Value better) {
    if (!worse || !better) return std::string();
    return Number(row.more_is_better ? *better / *worse : *worse / *better) + "×";
  };
  return absl::StrCat("| ", row.name, " | ", shown(ours), " | ", shown(peer), " | ", shown(floor),
                      " | ", times(peer, ours), " | ", times(ours, floor), " | |\n");
}

template <typename Compare>
int64_t CountPairs(const std::vector<int32_t>& ours, const std::vector<int32_t>& peers,
                   Compare holds) {
  return std::inner_product(ours.begin(), ours.end(), peers.begin(), int64_t{0}, std::plus(),
                            holds);
}

std::string Agreement(const Figures& ours, const Figures& peer) {
  return absl::StrFormat(
      "The peer met %.0f changes a second, over %d calls.\n"
      "Replica counts equal the peer's for %d of %d requests. "
      "Just after starting, Plimsoll answered %d and the peer %d, where they later answered %d and "
      "%d.\n"
      "Of %d requests for sets, Plimsoll found more for %d and fewer for %d. "
      "For the timed one it found %d, and the peer %d.\n",
      peer.churn_reached, peer.under_churn.size(),
      CountPairs(ours.replica_counts, peer.replica_counts, std::equal_to()),
      ours.replica_counts.size(), ours.first_answer, peer.first_answer, ours.replica_counts.front(),
      peer.replica_counts.front(), ours.set_counts.size(),
      CountPairs(ours.set_counts, peer.set_counts, std::greater()),
      CountPairs(ours.set_counts, peer.set_counts, std::less()), ours.set_counts.front(),
      peer.set_counts.front());
}

std::string Line(const DumpFigure& row) {
  return absl::StrCat("| ", row.name, " | ", Duration(row.seconds), " | | ",
                      row.floor ? Duration(*row.floor) : "", " | | ",
                      row.floor ? Number(row.seconds / *row.floor) + "×" : "", " | ",
                      Number(row.seconds / row.seconds_at_a_tenth), "× |\n");
}

std::string LinesOf(const Comparison& result) {
  const std::vector<Row> rows = {
      {"MaxAvailableReplicas, p50", Percentile(&Figures::plain, 50)},
      {"With node affinity, p50", Percentile(&Figures::affinity, 50)},
      {"MaxAvailableReplicas, p99", Percentile(&Figures::plain, 99)},
      {"Beside 32 callers of plans, p50", Percentile(&Figures::beside_plans, 50), Duration, true},
      {"Under churn, p99", Percentile(&Figures::under_churn, 99)},
      {.name = "Calls a second, 16 callers",
       .value = &Figures::calls_per_second,
       .format = Number,
       .more_is_better = true},
      {"MaxAvailableComponentSets, p50", Percentile(&Figures::sets, 50)},
      {"100 assumed workloads, p50", Percentile(&Figures::assumed, 50), Duration, true},
      {"Fit with anti-affinity and spread, p50", Percentile(&Figures::fit, 50), Duration, true},
      {"Peak memory", &Figures::peak_mebibytes, Mebibytes},
      {"Peak memory with those plans", &Figures::peak_with_plans, Mebibytes},
      {"Start to first answer, median", Percentile(&Figures::start, 50)},
      {"Event to answer, p99", Percentile(&Figures::event_to_answer, 99), Duration, true},
  };
  std::string text;
  for (const Row& row : rows) text += Line(row, result);
  return text;
}

}  // namespace

std::string ReportOn(const Settings& settings, const std::optional<Comparison>& live,
                     const std::vector<DumpFigure>& from_dump) {
  std::string text = absl::StrFormat(
      "%d nodes, on %d cores.\n\n"
      "| | Plimsoll | Peer | Floor | Better than the peer | Times the floor | Times that at a "
      "tenth of the size |\n"
      "|---|---|---|---|---|---|---|\n%s",
      settings.nodes, std::thread::hardware_concurrency(), live ? LinesOf(*live) : "");
  for (const DumpFigure& row : from_dump) text += Line(row);
  text += "\n";
  for (const DumpFigure& row : from_dump) absl::StrAppend(&text, row.name, ": ", row.said, "\n");
  if (!live) return text;
  absl::StrAppendFormat(&text,
                        "There are %d pods, and the lists are %.0f MB.\n"
                        "Under churn Plimsoll met %.0f changes a second, and the floor %.0f.\n",
                        live->pods, static_cast<double>(live->list_bytes) / 1e6,
                        live->ours.churn_reached, live->floor.churn_reached);
  return live->peer ? text + Agreement(live->ours, *live->peer) : text;
}

std::string ReportOn(const FleetFigures& fleet) {
  return absl::StrFormat(
      "%d clusters of %d nodes and %d pods: all answer after %s, peak memory is %s, and there are "
      "%d threads (%d for one cluster).\n",
      fleet.clusters, fleet.nodes, fleet.pods, Duration(fleet.seconds_to_all_answers),
      Mebibytes(fleet.peak_mebibytes), fleet.threads, fleet.threads_for_one);
}

}  // namespace plimsoll::bench
