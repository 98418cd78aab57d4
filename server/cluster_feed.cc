#include "server/cluster_feed.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "support/log.h"

namespace plimsoll::server {
namespace {

prometheus::Family<prometheus::Gauge>& Gauges(prometheus::Registry& registry, const char* name,
                                              const char* help) {
  return prometheus::BuildGauge().Name(name).Help(help).Register(registry);
}

prometheus::Family<prometheus::Counter>& Counters(prometheus::Registry& registry, const char* name,
                                                  const char* help) {
  return prometheus::BuildCounter().Name(name).Help(help).Register(registry);
}

}  // namespace

ClusterFeed::ClusterFeed(std::string name, SnapshotCell& cell, prometheus::Registry& registry)
    : name_(std::move(name)),
      cell_(cell),
      synced_(Gauges(registry, "plimsoll_cluster_synced", "1 once the first full sync is done")
                  .Add({{"cluster", name_}})),
      nodes_(Gauges(registry, "plimsoll_cluster_nodes", "Nodes in the current snapshot")
                 .Add({{"cluster", name_}})),
      pods_(Gauges(registry, "plimsoll_cluster_bound_pods", "Pods that hold room on a node")
                .Add({{"cluster", name_}})),
      hidden_kinds_(Gauges(registry, "plimsoll_cluster_resource_hidden",
                           "1 while the API server refuses to list this resource")),
      lists_(Counters(registry, "plimsoll_cluster_lists_total", "Full lists of this resource")),
      errors_(Counters(registry, "plimsoll_cluster_request_errors_total",
                       "Lists and watches of this resource that failed")) {}

void ClusterFeed::OnSnapshot(std::shared_ptr<const Snapshot> snapshot) {
  const size_t nodes = snapshot->nodes->by_name->size();
  const int64_t pods = snapshot->bound_pods;
  const bool is_first = synced_.Value() == 0;
  nodes_.Set(static_cast<double>(nodes));
  pods_.Set(static_cast<double>(pods));
  synced_.Set(1);
  cell_.Set(std::move(snapshot));
  if (is_first) {
    Log(Severity::kInfo, "synced",
        {{"cluster", name_}, {"nodes", absl::StrCat(nodes)}, {"pods", absl::StrCat(pods)}});
  }
}

void ClusterFeed::OnOutcome(Kind kind, const kube::ListWatch::Outcome& outcome) {
  const absl::string_view resource = NamesOf(kind).plural;
  errors_.Add(LabelsFor(kind)).Increment(outcome.problem.ok() ? 0 : 1);
  if (outcome.listed) {
    lists_.Add(LabelsFor(kind)).Increment();
    hidden_kinds_.Add(LabelsFor(kind)).Set(0);
    if (hidden_.erase(kind) > 0) {
      Log(Severity::kInfo, "this resource can be read now",
          {{"cluster", name_}, {"resource", resource}});
    }
  } else if (outcome.hidden) {
    hidden_kinds_.Add(LabelsFor(kind)).Set(1);
    if (hidden_.insert(kind).second) {
      Log(Severity::kWarning, "cannot read this resource; answers will not take it into account",
          {{"cluster", name_}, {"resource", resource}, {"err", outcome.problem.message()}});
    }
  } else if (!outcome.problem.ok()) {
    Log(absl::IsOutOfRange(outcome.problem) ? Severity::kInfo : Severity::kWarning,
        "a request to the API server failed",
        {{"cluster", name_},
         {"resource", resource},
         {"err", outcome.problem.message()},
         {"retryIn", absl::FormatDuration(absl::Trunc(outcome.wait, absl::Milliseconds(1)))}});
  }
}

prometheus::Labels ClusterFeed::LabelsFor(Kind kind) const {
  return {{"cluster", name_}, {"resource", std::string(NamesOf(kind).plural)}};
}

}  // namespace plimsoll::server
