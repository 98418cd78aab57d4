#pragma once

#include <map>
#include <string>
#include <vector>

#include "absl/container/node_hash_map.h"
#include "absl/functional/function_ref.h"
#include "estimator_core/base/should_stop.h"
#include "estimator_core/constraints/constraints.h"
#include "estimator_core/rules/admission/admit.h"
#include "estimator_core/rules/scheduling/nominees.h"
#include "estimator_core/snapshot/snapshot.h"

namespace plimsoll::internal {

class DeviceLedger;

// What the scheduling rules can look at for one question: the cluster, and one pod for each class
// that the question places or evicts. It also collects what the rules could not model.
class RuleContext {
 public:
  using PodTest = absl::FunctionRef<bool(const PodProfile&)>;
  // A resource that nodes do not list, such as the attach slots of a CSI driver.
  struct Supply {
    // Says that it has run out.
    Reason shortage;
    // By slot. Empty if it has no limit on any node.
    Column free;
  };

  // Only the `present` nodes exist, and only their pods. `snapshot` must outlive the context.
  RuleContext(const Snapshot& snapshot, NodeSet present, std::vector<AdmittedPod> new_pods);
  // Makes the rules judge a node that does not exist yet. Such nodes take the slots after the
  // snapshot's. `like` names a node whose CSINode stands for its own, or is empty. Call this before
  // any rule runs. `slices` have its own devices.
  void AddTemplate(const StoredNode& node, const std::string& like,
                   std::vector<std::shared_ptr<const ResourceSlice>> slices = {});

  const Snapshot& snapshot() const { return snapshot_; }
  // These two include the templates.
  const NodeIndex& index() const { return *index_; }
  const NodeSet& present() const { return present_; }
  // The slot of each template, and the node that it is like.
  const std::vector<std::pair<Slot, std::string>>& templates() const { return templates_; }
  const std::vector<AdmittedPod>& new_pods() const { return new_pods_; }
  // Positions in `new_pods`: of those in the namespace, and of those whose anti-affinity has this
  // ReachOfAntiAffinity.
  const std::vector<size_t>& NewPodsIn(const std::string& name_space) {
    return by_namespace_[name_space];
  }
  const std::vector<size_t>& NewPodsWithAntiAffinity(const std::string& reach) {
    return by_reach_[reach];
  }

  // Has the rules give up once `should_stop` says so. What they leave is then of no use. It must
  // last until the next call, or be null.
  void StopWhen(const ShouldStop* should_stop) { should_stop_ = should_stop; }
  // A rule asks this at each step of a loop whose length a caller sets.
  bool HasStopped() const { return should_stop_ != nullptr && (*should_stop_)(); }

  NodeSet NodesMatching(const NodeConstraints& constraints) const;
  // The node of that name, or none.
  NodeSet NodeNamed(const std::string& name) const;
  // The nominated pods on present nodes that a pod of this priority must leave room for.
  std::vector<Nominee> NomineesAhead(int32_t priority) const;

  // Topologies with a domain for each value of a label, for each node, and for the whole cluster.
  // They stay valid as long as the context.
  const Topology& ByLabel(const std::string& key);
  const Topology& ByNode();
  const Topology& AsOne();

  // Adds a group of bound pods to the rule's counts.
  void Count(const PodGroup& group, DomainRule& rule) const;
  // Has the rule count the new pods that pass `test`, as they are placed and evicted.
  void CountNewPods(PodTest test, DomainRule& rule) const;
  // The same, but quicker, for a test that only pods of this namespace pass.
  void CountNewPodsIn(const std::string& name_space, PodTest test, DomainRule& rule);

  // Whether `term`, written in a pod of namespace `home`, is about `pod`.
  bool Matches(const PodAffinityTerm& term, const std::string& home, const PodProfile& pod);
  // Whether `selector` matches the labels. False once the context has stopped.
  bool Selects(const LabelSelector& selector, const PackedLabels& labels);
  void ForEachGroupMatching(const PodAffinityTerm& term, const std::string& home,
                            absl::FunctionRef<void(const PodGroup&)> visit);

  // Makes `resource` one that constraints can use; `work_out` runs the first time only. False if
  // the resource has no limit, so that there is no need to use it.
  bool Provide(const std::string& resource, absl::FunctionRef<Supply()> work_out);
  const std::map<std::string, Supply>& supplies() const { return supplies_; }

  // Nodes that a rule needs for many pods; `work_out` runs the first time that `name` is asked for.
  const NodeSet& Remembered(const std::string& name, absl::FunctionRef<NodeSet()> work_out);

  // The first call makes it.
  DeviceLedger& devices();

  // By extended resource: the devices that stand in for it on the nodes that do not list it.
  struct StandIn {
    Column all;
    Column free;
    bool spans_nodes = false;
    bool is_in_room = false;
  };
  std::map<std::string, StandIn>& stand_ins() { return stand_ins_; }

  std::vector<std::string>& not_modelled() { return not_modelled_; }
  // Those and the new pods' own, sorted, each once.
  std::vector<std::string> AllNotModelled() const;

  // Bound pods of the new pods' classes may be evicted. Each rule that counts them must then mark
  // their class as counted, even where it would otherwise have no need to.
  bool moves_bound_pods = false;
  // A claim that does not exist will be made later, so it is noted and does not stop the pod.
  bool claims_may_follow = false;
  // Supplies leave room for the nominated pods of this priority and above.
  int32_t lowest_priority = INT32_MIN;
  // The question keeps each gang within a domain, so gangs need not be noted as not modelled.
  bool places_gangs = false;

 private:
  bool MayMatch();
  bool Covers(const PodAffinityTerm& term, const std::string& home, const std::string& name_space);
  Topology Numbered(absl::FunctionRef<int32_t(Slot)> domain_of, int32_t domains) const;

  const Snapshot& snapshot_;
  CopyOnWrite<NodeIndex> index_;
  NodeSet present_;
  std::vector<std::pair<Slot, std::string>> templates_;
  std::vector<std::pair<Amounts, std::vector<std::shared_ptr<const ResourceSlice>>>>
      devices_of_templates_;
  std::shared_ptr<DeviceLedger> devices_;
  std::map<std::string, StandIn> stand_ins_;
  std::vector<AdmittedPod> new_pods_;
  absl::node_hash_map<std::string, std::vector<size_t>> by_namespace_;
  absl::node_hash_map<std::string, std::vector<size_t>> by_reach_;
  std::map<std::string, Topology> by_label_;
  Topology by_node_;
  Topology as_one_;
  std::map<std::string, Supply> supplies_;
  std::map<std::string, NodeSet> remembered_;
  bool noted_namespaces_ = false;
  const ShouldStop* should_stop_ = nullptr;
  uint32_t matches_ = 0;
  bool stopped_matching_ = false;
  std::vector<std::string> not_modelled_;
};

}  // namespace plimsoll::internal
