// What the server does with the API servers that it follows.
#pragma once

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/registry.h>

#include <atomic>
#include <set>
#include <string>

#include "kube/watch/mirror.h"
#include "kube/watch/state_sink.h"
#include "server/shared_handlers/clusters.h"

namespace plimsoll::server {

// Puts one API server's troubles in the logs, and in metrics whose names start with
// "plimsoll_SOURCE_".
class Feed : public kube::MirrorObserver {
 public:
  // `registry` must outlive this.
  Feed(std::string cluster, const std::string& source, prometheus::Registry& registry);

  bool OnOutcome(Kind kind, const kube::ListWatch::Outcome& outcome) override;

 protected:
  // True the first time.
  bool MarkSynced();

  const std::string cluster_;
  const prometheus::Labels labels_;

 private:
  const std::string source_;
  std::set<Kind> hidden_;
  prometheus::Gauge& synced_;
  prometheus::Family<prometheus::Gauge>& hidden_kinds_;
  prometheus::Family<prometheus::Counter>& lists_;
  prometheus::Family<prometheus::Counter>& errors_;
};

// Publishes a member cluster's snapshots to its callers.
class ClusterFeed final : public Feed {
 public:
  ClusterFeed(const std::string& cluster, Clusters& clusters, prometheus::Registry& registry);

  kube::ObjectSink& sink() { return sink_; }
  void OnCurrent() override;
  bool OnOutcome(Kind kind, const kube::ListWatch::Outcome& outcome) override;
  // After each reading of the cluster's kubeconfig.
  void OnKubeconfig(const absl::Status& status);
  // These give callers a cause for the lack of a snapshot, unless there is one already.
  void NoteIfSilent();
  void NoteSlowness();

 private:
  void SetProblem(std::string problem);

  kube::StateSink sink_;
  Clusters& clusters_;
  bool had_outcome_ = false;
  bool has_problem_ = false;
  absl::Status kubeconfig_status_;
  prometheus::Gauge& kubeconfig_invalid_;
  prometheus::Gauge& nodes_;
  prometheus::Gauge& pods_;
};

// Follows the watch of Karmada's control plane. Calls can do without it, so readiness waits only
// until it has synced or first failed.
class TemplatesFeed final : public Feed {
 public:
  TemplatesFeed(const std::string& cluster, prometheus::Registry& registry)
      : Feed(cluster, "templates", registry) {}

  bool settled() const { return settled_; }
  void OnCurrent() override;
  bool OnOutcome(Kind kind, const kube::ListWatch::Outcome& outcome) override;

 private:
  std::atomic<bool> settled_ = false;
};

}  // namespace plimsoll::server
