#pragma once

#include <map>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "estimator_core/base/should_stop.h"
#include "estimator_core/packing/domain_rule.h"
#include "estimator_core/rules/admission/admit.h"
#include "estimator_core/rules/scheduling/nominees.h"
#include "estimator_core/snapshot/snapshot.h"

namespace plimsoll {

// What the scheduling rules see for one question: the cluster, and the classes of new pods.
class Scene {
 public:
  using PodTest = absl::FunctionRef<bool(const PodProfile&)>;

  // Only `present` nodes exist, and only their pods. `snapshot` must outlive the scene.
  Scene(const Snapshot& snapshot, NodeSet present, std::vector<AdmittedPod> new_pods);

  const Snapshot& snapshot() const { return snapshot_; }
  const NodeIndex& index() const { return *snapshot_.nodes; }
  const NodeSet& present() const { return present_; }
  const std::vector<AdmittedPod>& new_pods() const { return new_pods_; }
  // Their positions.
  const std::vector<size_t>& new_pods_with_anti_affinity() const { return with_anti_affinity_; }

  // Has the rules give up once `should_stop` says so. What they leave is then of no use. It must
  // last until the next call, or be null.
  void StopWhen(const ShouldStop* should_stop) { should_stop_ = should_stop; }
  // For each step of a loop whose length a caller sets.
  bool HasStopped() const { return should_stop_ != nullptr && (*should_stop_)(); }
  NodeSet NodesMatching(const NodeConstraints& constraints) const;

  // Those on present nodes.
  std::vector<Nominee> NomineesAhead(int32_t priority) const;

  // These stay valid as long as the scene.
  const Topology& ByLabel(const std::string& key);
  const Topology& ByNode();
  const Topology& AsOne();

  // Adds a group's pods to the rule's counts.
  void Count(const PodGroup& group, DomainRule& rule) const;
  // Marks the classes of new pods that pass `test` as counted by the rule.
  void CountNewPods(PodTest test, DomainRule& rule) const;

  // Whether `term`, written in a pod of namespace `home`, is about `pod`.
  bool Matches(const PodAffinityTerm& term, const std::string& home, const PodProfile& pod);
  // Whether `selector` matches the labels, unless the scene has stopped.
  bool Selects(const LabelSelector& selector, const PackedLabels& labels);
  void ForEachGroupMatching(const PodAffinityTerm& term, const std::string& home,
                            absl::FunctionRef<void(const PodGroup&)> visit);

  std::vector<std::string>& not_modelled() { return not_modelled_; }
  // Those and the new pods' own, sorted, each once.
  std::vector<std::string> AllNotModelled() const;

  // Bound pods of the new pods' classes will be taken off their nodes, so each rule that counts
  // them must name their class.
  bool moves_bound_pods = false;

 private:
  bool MayMatch();
  bool Covers(const PodAffinityTerm& term, const std::string& home, const std::string& name_space);
  Topology Numbered(absl::FunctionRef<int32_t(Slot)> domain_of, int32_t domains) const;

  const Snapshot& snapshot_;
  NodeSet present_;
  std::vector<AdmittedPod> new_pods_;
  std::vector<size_t> with_anti_affinity_;
  std::map<std::string, Topology> by_label_;
  Topology by_node_;
  Topology as_one_;
  bool noted_namespaces_ = false;
  const ShouldStop* should_stop_ = nullptr;
  uint32_t matches_ = 0;
  bool stopped_matching_ = false;
  std::vector<std::string> not_modelled_;
};

// What the rules make of one class of new pods.
struct Conditions {
  struct Barrier {
    Reason reason;
    NodeSet nodes;
  };
  // Nodes that it can never use.
  std::vector<Barrier> barriers;
  std::vector<DomainRule> rules;
  // Its own volumes, by CSI driver.
  std::map<std::string, int64_t> attachments;
  // Set if it can use no node at all.
  std::optional<Reason> impossible;
  // A rule here is not kube-scheduler's, which would place pods that then cannot start.
  bool stricter_than_scheduler = false;

  void Bar(Reason reason, NodeSet nodes) {
    barriers.push_back({std::move(reason), std::move(nodes)});
  }
  void KeepTo(Reason reason, const NodeSet& allowed, const Scene& scene) {
    NodeSet others = scene.present();
    others.Remove(allowed);
    Bar(std::move(reason), std::move(others));
  }
};

}  // namespace plimsoll
