#include "estimator_core/provisioning/provision.h"

#include <gmock/gmock.h>

#include "estimator_core/scaling/consolidate/consolidate.h"
#include "test/harness/builders.h"
#include "test/harness/property.h"
#include "test/unit/scaling/reference.h"

namespace plimsoll::test {
namespace {

using internal::Provision;
using internal::ProvisioningRequest;
using State = ProvisioningRequest::State;

// Each set is a count and what its pods request.
ProvisioningRequest RequestFor(const std::string& name,
                               const std::vector<std::pair<int64_t, std::string>>& sets,
                               State state = State::kWaiting) {
  ProvisioningRequest request{"default", name, {}, state};
  for (const auto& [count, requests] : sets)
    request.pod_sets.push_back(
        {"default", {.resources = {.containers = {{"main", Resources(requests)}}}}, count});
  return request;
}

Pod Consuming(const std::string& request, const std::string& node, const std::string& requests) {
  Pod pod = PodOn(node, absl::StrCat(request, "-", node), requests);
  pod.spec.provisioning_request = request;
  if (node.empty()) pod.unschedulable_since = absl::UnixEpoch();
  return pod;
}

// For each request, "fits" or the rule that it is limited by.
std::vector<std::string> VerdictsOn(const std::vector<ClusterObject>& objects,
                                    const std::vector<ProvisioningRequest>& requests) {
  std::vector<std::string> verdicts;
  const internal::ProvisionAnswer answer =
      Provision(*SnapshotOf(objects), requests, internal::NeverStop).value();
  verdicts.reserve(requests.size());
  for (const auto& verdict : answer.verdicts)
    verdicts.push_back(verdict.limited_by ? verdict.limited_by->rule : "fits");
  return verdicts;
}

TEST(Provision, BacktracksWhereFirstFitFails) {
  const auto snapshot = SnapshotOf({NodeWith("a", "cpu=6"), NodeWith("b", "cpu=4")});
  const auto answer =
      Provision(*snapshot, {RequestFor("job", {{1, "cpu=4"}, {2, "cpu=3"}})}, internal::NeverStop);
  EXPECT_EQ(answer->verdicts.at(0).limited_by, std::nullopt);
  EXPECT_TRUE(answer->verdicts[0].is_tight);
}

TEST(Provision, LeavesTheRoomThatTheSchedulerWouldUse) {
  const std::vector<ClusterObject> nodes = {NodeWith("a", "cpu=4"), NodeWith("b", "cpu=4")};
  // The small pods would be spread, and leave no node whole.
  EXPECT_THAT(
      VerdictsOn(nodes, {RequestFor("small", {{2, "cpu=1"}}), RequestFor("large", {{1, "cpu=4"}})}),
      testing::ElementsAre("fits", "resource"));
  EXPECT_THAT(
      VerdictsOn({nodes[0], Consuming("", "", "cpu=3")}, {RequestFor("job", {{1, "cpu=2"}})}),
      testing::ElementsAre("resource"));
}

TEST(Provision, KeepsTheRoomOfAHoldThatSpreadingAnotherWouldDisplace) {
  EXPECT_THAT(VerdictsOn({NodeWith("a", "cpu=4"), NodeWith("b", "cpu=4"), PodOn("a", "x", "cpu=1")},
                         {RequestFor("small", {{1, "cpu=2"}}, State::kGranted),
                          RequestFor("large", {{1, "cpu=4"}}, State::kGranted),
                          RequestFor("new", {{1, "cpu=3"}})}),
              testing::ElementsAre("fits", "fits", "resource"));
}

TEST(Provision, CountsNoPodTwice) {
  const std::vector<ClusterObject> objects = {
      NodeWith("a", "cpu=8"), Consuming("held", "a", "cpu=3"), Consuming("held", "", "cpu=1")};
  const ProvisioningRequest held =
      RequestFor("held", {{2, "cpu=1"}, {1, "cpu=3"}}, State::kGranted);
  EXPECT_THAT(VerdictsOn(objects, {RequestFor("more", {{4, "cpu=1"}}),
                                   RequestFor("rest", {{3, "cpu=1"}}), held}),
              testing::ElementsAre("resource", "fits", "fits"));
}

TEST(Provision, AnOverdueRequestKeepsOnlyNodesThatItWillGet) {
  const std::vector<ClusterObject> objects = {NodeWith("a", "cpu=4"), NodeWith("b", "cpu=2"),
                                              Consuming("running", "a", "cpu=1")};
  const auto verdicts = [&](const char* requests, State state) {
    return VerdictsOn(objects, {RequestFor("large", {{1, requests}}, state),
                                RequestFor("x", {{1, "cpu=2"}}), RequestFor("y", {{1, "cpu=2"}})});
  };
  EXPECT_THAT(verdicts("cpu=4", State::kWaiting), testing::ElementsAre("resource", "fits", "fits"));
  EXPECT_THAT(verdicts("cpu=4", State::kOverdue),
              testing::ElementsAre("resource", "fits", "olderRequest"));
  EXPECT_THAT(verdicts("cpu=5", State::kOverdue), testing::ElementsAre("resource", "fits", "fits"));
}

// Random nodes and pods, and the requests that were granted on them, with their pods bound where
// their room is held.
struct HeldCluster {
  HeldCluster() {
    for (int64_t i = Between(2, 6); i > 0; --i)
      cluster.nodes.push_back(AnyNode(absl::StrCat("n", i), "g"));
    for (int app = 0; app < 2; ++app)
      BindAtRandom(AnyWorkload(app, OneOf({1, 3}), cluster), cluster);
    snapshot = cluster.SnapshotWith({});
    std::vector<ProvisioningRequest> requests;
    for (int64_t i = Between(1, 6); i > 0; --i) {
      requests.push_back(
          RequestFor(absl::StrCat(i), {{Between(1, 3), absl::StrCat("cpu=", Between(1, 3))}}));
      if (Maybe())
        requests.back().pod_sets.push_back(
            RequestFor("", {{Between(1, 2), "cpu=500m"}}).pod_sets[0]);
    }
    const auto verdicts = Provision(*snapshot, requests, internal::NeverStop).value().verdicts;
    std::vector<ProvisioningRequest> granted;
    for (size_t i = 0; i < requests.size(); ++i) {
      if (!verdicts[i].limited_by) granted.emplace_back(requests[i]).state = State::kGranted;
    }
    held = std::make_shared<internal::HeldRoom>(
        Provision(*snapshot, granted, internal::NeverStop).value().held);
    RC_ASSERT(held->short_of_room == std::string());
    for (const internal::HeldRoom::Pods& pods : held->pods) {
      for (const auto& [slot, count] : pods.on_nodes)
        Bind(pods.pod, (*snapshot->stored_nodes.Find(slot))->name, count);
    }
  }

  void Bind(const AdmittedPod& admitted, const std::string& node, int64_t count) {
    for (; count > 0; --count) {
      Pod pod = PodOn("", absl::StrCat("held", cluster.pods.size()), "cpu=1");
      pod.requests = admitted.shape.requests;
      RC_ASSERT(cluster.Objection(pod, node) == std::string());
      cluster.Bind(pod, node);
    }
  }
  // Each move is a stored pod and the name of its new node.
  void Drain(const std::vector<std::string>& nodes,
             const std::vector<std::pair<const StoredPod*, std::string>>& moves) {
    const std::vector<Pod> before = cluster.pods;
    for (const std::string& name : nodes) {
      std::erase_if(cluster.pods, [&](const Pod& pod) { return pod.node == name; });
      std::ranges::find(cluster.nodes, name, &Node::name)
          ->taints.push_back({scaling::kToBeDeletedTaint});
    }
    for (const auto& [stored, to] : moves) {
      const Pod& pod = *std::ranges::find(before, stored->name, &Pod::name);
      RC_ASSERT(cluster.Objection(pod, to) == std::string());
      cluster.Bind(pod, to);
    }
    RC_ASSERT(cluster.pods.size() == before.size());
  }
  scaling::ScaleDownQuestion Rules() const {
    return {.groups = {{.name = "g", .node_selector = LabelSelector(), .hourly_price = 1}},
            .utilization_threshold = 1,
            .held = held};
  }

  Reference cluster;
  std::shared_ptr<const Snapshot> snapshot;
  std::shared_ptr<internal::HeldRoom> held;
};

PROPERTY(Provision, AllThatIsGrantedFitsTogetherAlsoAfterAScaleDown) {
  HeldCluster world;
  const scaling::ScaleDownQuestion question = world.Rules();
  const auto plan = PlanScaleDown(*world.snapshot, question, internal::NeverStop).value();
  for (const auto& removal : plan.removals) {
    std::vector<std::pair<const StoredPod*, std::string>> moves;
    moves.reserve(removal.moves.size());
    for (const auto& [pod, to] : removal.moves) moves.emplace_back(pod, to->name);
    world.Drain({removal.node->name}, moves);
  }
}

PROPERTY(Provision, AllThatIsGrantedFitsAfterAConsolidation) {
  HeldCluster world;
  const internal::ConsolidationQuestion question{.rules = world.Rules()};
  const auto plan = Consolidate(*world.snapshot, question, internal::NeverStop).value();
  for (const auto& step : plan.steps) {
    std::vector<std::string> nodes(step.drained.size());
    std::ranges::transform(step.drained, nodes.begin(),
                           [&](size_t node) { return plan.nodes[node].name; });
    std::vector<std::pair<const StoredPod*, std::string>> moves;
    moves.reserve(step.moves.size());
    for (const auto& move : step.moves) moves.emplace_back(move.pod, plan.nodes[move.to].name);
    world.Drain(nodes, moves);
    std::erase_if(world.cluster.nodes,
                  [&](const Node& node) { return std::ranges::count(nodes, node.name) > 0; });
  }
}

}  // namespace
}  // namespace plimsoll::test
