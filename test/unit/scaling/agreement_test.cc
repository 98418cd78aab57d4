// Fit, Karmada's sets and the scale-up plan answer from one engine, and so must agree.

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "estimator_core/estimate/capacity.h"
#include "estimator_core/rules/admission/admit.h"
#include "estimator_core/scaling/up/scale_up.h"
#include "test/harness/builders.h"
#include "test/harness/property.h"
#include "test/unit/scaling/reference.h"

namespace plimsoll::test {
namespace {

// A cluster with pods, nominees and attach limits, and a set of workloads to ask about.
class Asking {
 public:
  explicit Asking(int64_t workload_count) {
    for (int64_t i = Between(1, 6); i > 0; --i) {
      const Node& node = cluster.nodes.emplace_back(AnyNode(absl::StrCat("n", i), "none"));
      if (Maybe()) cluster.attach_limits[node.name] = static_cast<int32_t>(Between(0, 4));
    }
    for (int app = 0; app < 4; ++app)
      BindAtRandom(AnyWorkload(app, OneOf({0, 0, 1, 2}), cluster), cluster);
    AddAnyNominees(cluster, {-5, 0, 10});
    for (int app = 0; app < workload_count; ++app) AddWorkload(app);
    group_.node_template = AnyNode("template", "new");
    TakeSnapshot();
  }

  void TakeSnapshot() {
    snapshot = cluster.SnapshotWith(
        {PriorityClass{"high", 10}, PriorityClass{"level", 0},
         StorageClass{.name = "disks", .provisioner = kDriver, .waits_for_pod = true}});
  }

  FitAnswer Fit() const {
    return plimsoll::Fit(*snapshot, {.workloads = workloads}, internal::NeverStop).value();
  }

  // The plan points into `question`.
  scaling::ScaleUpPlan PlanFor(int64_t sets) {
    question_ = {.groups = {group_}, .workloads = workloads};
    for (FitWorkload& each : question_.workloads) each.replicas *= sets;
    return PlanScaleUp(*snapshot, question_, internal::NeverStop).value();
  }

  // Requires: the plan adds no node.
  void CarryOut(const scaling::ScaleUpPlan& plan) {
    for (const scaling::ScaleUpPlan::Step& step : plan.steps) {
      const size_t workload = plan.pods[step.pods].workload;
      for (int64_t i = 0; i < step.count; ++i) {
        Pod pod = samples_[workload];
        if (!workloads[workload].pod.own_claims.empty())
          pod.profile.claims.push_back(absl::StrCat("own-", cluster.pods.size()));
        RC_ASSERT(cluster.Objection(pod, step.node->name) == std::string());
        cluster.Bind(pod, step.node->name);
      }
    }
  }

  Reference cluster;
  std::vector<FitWorkload> workloads;
  std::shared_ptr<const Snapshot> snapshot;

 private:
  void AddWorkload(int app) {
    Pod& pod = samples_.emplace_back(AnyWorkload(app, 1, cluster)[0]);
    pod.priority = OneOf({0, 0, 10});
    if (Between(0, 3) == 0) pod.profile.claims.emplace_back(kClaimOfMany);
    PodTemplate spec{.resources = {.containers = {{"main", pod.requests}}},
                     .constraints = pod.spec.constraints,
                     .traits = {.priority_class = pod.priority == 0 ? "level" : "high"},
                     .labels = pod.profile.labels.Unpacked(),
                     .affinity = pod.spec.affinity,
                     .anti_affinity = pod.profile.anti_affinity,
                     .spread = pod.spec.spread,
                     .host_ports = pod.profile.host_ports,
                     .shared_claims = pod.profile.claims};
    if (Between(0, 3) == 0) spec.own_claims = {{.name = "own", .storage_class = "disks"}};
    workloads.push_back({"default", std::move(spec), app == 0 ? OneOf({1, 1, 2}) : Between(1, 3)});
  }

  std::vector<Pod> samples_;
  scaling::NodeGroup group_{.name = "new", .max_size = 20};
  scaling::ScaleUpQuestion question_;
};

int64_t Unplaced(const scaling::ScaleUpPlan& plan) {
  int64_t pods = 0;
  for (const scaling::ScaleUpPlan::Pods& each : plan.pods) pods += each.unplaced;
  return pods;
}

PROPERTY(Agreement, APlanForWhatFitsAddsNoNodeAndOneForMoreCannotDoWithout) {
  for (int round = 0; round < 6; ++round) {
    Asking world(OneOf({1, 1, 2, 3}));
    const FitAnswer answer = world.Fit();
    if (answer.exact) {
      const scaling::ScaleUpPlan more = world.PlanFor(answer.sets + 1);
      RC_ASSERT(!more.increases.empty() || Unplaced(more) > 0);
    }
    if (answer.sets == 0) continue;
    const scaling::ScaleUpPlan plan = world.PlanFor(answer.sets);
    RC_ASSERT(plan.increases.empty());
    RC_ASSERT(Unplaced(plan) == 0);
    world.CarryOut(plan);
  }
}

PROPERTY(Agreement, SetsOfPlainWorkloadsAreCountedAsKarmadasSets) {
  for (int round = 0; round < 4; ++round) {
    Asking world(Between(2, 4));
    // Karmada's request has no labels, so it cannot tell whether a pod's anti-affinity is about it.
    for (Pod& pod : world.cluster.pods) pod.profile.anti_affinity.clear();
    world.TakeSnapshot();
    PodSet set{"default"};
    for (FitWorkload& each : world.workloads) {
      each.pod = {each.pod.resources, each.pod.constraints, each.pod.traits};
      set.components.push_back({Admit(*world.snapshot, "default", each.pod).shape, each.replicas});
    }
    std::ranges::reverse(set.components);
    RC_ASSERT(world.Fit().sets == Sets(*world.snapshot, set));
  }
}

}  // namespace
}  // namespace plimsoll::test
