#include "server/follow/feeds.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "support/daemon/metric_families.h"
#include "support/daemon/set_aside_report.h"
#include "support/log.h"

namespace plimsoll::server {

Feed::Feed(std::string cluster, const std::string& source, prometheus::Registry& registry)
    : cluster_(std::move(cluster)),
      labels_({{"cluster", Printable(cluster_)}}),
      source_(source),
      synced_(
          Gauges(registry, "plimsoll_" + source + "_synced", "1 once the first full sync is done")
              .Add(labels_)),
      hidden_kinds_(Gauges(registry, "plimsoll_" + source + "_resource_hidden",
                           "1 while the API server refuses to list this resource")),
      lists_(
          Counters(registry, "plimsoll_" + source + "_lists_total", "Full lists of this resource")),
      errors_(Counters(registry, "plimsoll_" + source + "_request_errors_total",
                       "Lists and watches of this resource that failed")) {}

bool Feed::MarkSynced() {
  const bool is_first = synced_.Value() == 0;
  synced_.Set(1);
  return is_first;
}

bool Feed::OnOutcome(Kind kind, const kube::ListWatch::Outcome& outcome) {
  const std::string resource(NamesOf(kind).plural);
  prometheus::Labels labels = labels_;
  labels["resource"] = resource;
  const LogField from = {"from", source_};
  errors_.Add(labels).Increment(outcome.problem.ok() ? 0 : 1);
  if (outcome.listed) {
    lists_.Add(labels).Increment();
    hidden_kinds_.Add(labels).Set(0);
    if (hidden_.erase(kind) > 0) {
      Log(Severity::kInfo, "this resource can be read now",
          {{"cluster", cluster_}, from, {"resource", resource}});
    }
  } else if (outcome.hidden) {
    hidden_kinds_.Add(labels).Set(1);
    if (hidden_.insert(kind).second) {
      Log(Severity::kWarning, "cannot read this resource; answers will not take it into account",
          {{"cluster", cluster_},
           from,
           {"resource", resource},
           {"err", outcome.problem.message()}});
    }
  } else {
    kube::LogProblem(outcome, {{"cluster", cluster_}, from, {"resource", resource}});
  }
  return true;
}

ClusterFeed::ClusterFeed(const std::string& cluster, Clusters& clusters,
                         prometheus::Registry& registry)
    : Feed(cluster, "cluster", registry),
      sink_(ReportSetAside(registry, "cluster", labels_)),
      clusters_(clusters),
      kubeconfig_invalid_(Gauges(registry, "plimsoll_cluster_kubeconfig_invalid",
                                 "1 while its file in --clusters-dir cannot be used")
                              .Add(labels_)),
      nodes_(
          Gauges(registry, "plimsoll_cluster_nodes", "Nodes in the current snapshot").Add(labels_)),
      pods_(Gauges(registry, "plimsoll_cluster_bound_pods", "Pods that hold room on a node")
                .Add(labels_)) {}

void ClusterFeed::OnCurrent() {
  const std::shared_ptr<const Snapshot> snapshot = sink_.Publish();
  const size_t nodes = snapshot->nodes->by_name->size();
  nodes_.Set(static_cast<double>(nodes));
  pods_.Set(static_cast<double>(snapshot->bound_pods));
  const bool is_first = MarkSynced();
  clusters_.Publish(cluster_, snapshot);
  if (is_first) {
    Log(Severity::kInfo, "synced",
        {{"cluster", cluster_},
         {"nodes", absl::StrCat(nodes)},
         {"pods", absl::StrCat(snapshot->bound_pods)}});
  }
}

bool ClusterFeed::OnOutcome(Kind kind, const kube::ListWatch::Outcome& outcome) {
  if (!outcome.problem.ok() && !outcome.hidden) {
    SetProblem(absl::StrCat("cannot list ", NamesOf(kind).plural, ": ", outcome.problem.message()));
  } else if (!had_outcome_) {
    SetProblem("");
  }
  had_outcome_ = true;
  return Feed::OnOutcome(kind, outcome);
}

void ClusterFeed::OnKubeconfig(const absl::Status& status) {
  if (std::exchange(kubeconfig_status_, status) == status) return;
  kubeconfig_invalid_.Set(status.ok() ? 0 : 1);
  SetProblem(std::string(status.message()));
  if (status.ok()) return;
  Log(Severity::kWarning, "cannot use this kubeconfig; any earlier one stays in use",
      {{"cluster", cluster_}, {"err", status.message()}});
}

void ClusterFeed::NoteIfSilent() {
  if (!had_outcome_ && !has_problem_) SetProblem("its API server has not answered");
}

void ClusterFeed::NoteSlowness() {
  if (!has_problem_) SetProblem("its lists are slow to arrive");
}

void ClusterFeed::SetProblem(std::string problem) {
  has_problem_ = !problem.empty();
  clusters_.SetProblem(cluster_, std::move(problem));
}

void TemplatesFeed::OnCurrent() {
  if (MarkSynced()) Log(Severity::kInfo, "synced the workload templates");
  settled_ = true;
}

bool TemplatesFeed::OnOutcome(Kind kind, const kube::ListWatch::Outcome& outcome) {
  if (!outcome.problem.ok() && !outcome.hidden) settled_ = true;
  return Feed::OnOutcome(kind, outcome);
}

}  // namespace plimsoll::server
