#include "estimator_core/snapshot/cluster_state.h"

#include <malloc.h>

#include <algorithm>
#include <map>

#include "absl/strings/str_cat.h"
#include "test/harness/builders.h"
#include "test/harness/property.h"

namespace plimsoll::test {
namespace {

TEST(ClusterState, OnlyBoundUnfinishedPodsHoldRoom) {
  Pod terminating = PodOn("n", "terminating", "cpu=1");
  terminating.profile.terminating = true;
  Pod finished = PodOn("n", "finished", "cpu=2");
  finished.finished = true;
  EXPECT_EQ(Replicas(*SnapshotOf({NodeWith("n", "cpu=8"), terminating, finished,
                                  PodOn("", "unbound", "cpu=4")}),
                     "cpu=1"),
            7);
}

TEST(ClusterState, RoomComesBackAfterASumThatOverflows) {
  ClusterState state;
  state.Put(NodeWith("n", "memory=4"));
  state.Put(PodOn("n", "small", "memory=1"));
  for (const char* name : {"a", "b", "c"}) state.Put(PodOn("n", name, "memory=8Ei"));
  EXPECT_EQ(Replicas(*state.Publish(), "memory=1"), 0);
  for (const char* name : {"a", "b", "c"}) state.Erase(Kind::kPod, "default", name);
  EXPECT_EQ(Replicas(*state.Publish(), "memory=1"), 3);
}

TEST(ClusterState, AListShowsOnlyOnceItIsWhole) {
  ClusterState state;
  state.Put(NodeWith("old", "cpu=1"));
  state.AddToList(NodeWith("abandoned", "cpu=2"));
  state.StartList(Kind::kNode);
  state.AddToList(NodeWith("new", "cpu=4"));
  EXPECT_EQ(Replicas(*state.Publish(), "cpu=1"), 1);
  state.FinishList(Kind::kNode);
  EXPECT_EQ(Replicas(*state.Publish(), "cpu=1"), 4);
}

TEST(ClusterState, AListEndsWithItsLastWordOnEachPodWhetherFirstOrLater) {
  ClusterState state;
  state.AddToList(NodeWith("n", "cpu=100"));
  state.FinishList(Kind::kNode);
  for (const char* list : {"first", "later"}) {
    state.AddToList(PodOn("n", "abandoned", "cpu=1"));
    state.StartList(Kind::kPod);
    state.AddToList(PodOn("n", "twice", "cpu=2"));
    state.AddToList(PodOn("n", "twice", "cpu=4"));
    state.AddToList(PodOn("n", list, "cpu=8"));
    state.FinishList(Kind::kPod);
    EXPECT_EQ(Replicas(*state.Publish(), "cpu=1"), 88) << list;
  }
}

TEST(ClusterState, MemoryStaysFlatWhilePodsWithFreshNamesAndLabelsComeAndGo) {
  constexpr int kLive = 500;
  ClusterState state;
  int next = 0;
  const auto heap_after = [&](int replacements) {
    for (const int end = next + replacements; next < end; ++next) {
      const std::string name = absl::StrCat("pod-", next);
      Pod pod = PodOn(absl::StrCat("node-", next / 10), name, absl::StrCat("memory=", next + 1));
      pod.profile = {.name_space = absl::StrCat("team-", next / 100),
                     .labels = PackedLabels({{"name", name}}),
                     .anti_affinity = {{.topology_key = name}},
                     .claims = {name}};
      state.Put(pod);
      state.Erase(Kind::kPod, absl::StrCat("team-", (next - kLive) / 100),
                  absl::StrCat("pod-", next - kLive));
      if (next % 20 == 0) state.Publish();
    }
    return static_cast<int64_t>(mallinfo2().uordblks + mallinfo2().hblkhd);
  };
  const int64_t empty = heap_after(0);
  const int64_t full = heap_after(4 * kLive);
  if (full == 0) GTEST_SKIP() << "a sanitizer has replaced the allocator that mallinfo2 reports on";
  EXPECT_LT(heap_after(60 * kLive) - full, (full - empty) / 5);
  EXPECT_EQ(state.Publish()->bound_pods, kLive);
}

PROPERTY(PackedLabels, HaveTheBitsOfEverySelectorThatTheyMatch) {
  Labels labels;
  LabelSelector selector;
  for (const char* key : {"a", "b", "c"}) {
    if (Between(0, 3) > 0) labels[key] = OneOf({"", "x"});
    if (Maybe()) continue;
    selector.push_back(
        {key,
         OneOf({SelectorOperator::kIn, SelectorOperator::kIn, SelectorOperator::kNotIn}),
         {OneOf({"", "x"})}});
    if (Between(0, 3) == 0) selector.back().values.emplace_back("x");
  }
  const PackedLabels packed(labels);
  RC_ASSERT(!packed.Match(selector) || (BitsRequiredBy(selector) & ~packed.Bits()) == 0);
}

TEST(ClusterState, SnapshotsShareWhatDidNotChange) {
  ClusterState state;
  state.Put(NodeWith("n", "cpu=4 memory=4"));
  const auto before = state.Publish();
  state.Put(PodOn("n", "p", "cpu=1"));
  state.Put(NodeWith("n", "cpu=4 memory=4"));
  const auto after = state.Publish();
  EXPECT_EQ(&*before->nodes, &*after->nodes);
  EXPECT_EQ(&*before->resources.at("memory").free, &*after->resources.at("memory").free);
  EXPECT_NE(&*before->resources.at("cpu").free, &*after->resources.at("cpu").free);
}

TEST(ClusterState, KeepsNothingOfADeletedNode) {
  ClusterState state;
  Node node = NodeWith("n", "a.io/gpu=1", {{"pool", "gpu"}});
  node.taints = {{"gpu"}};
  state.Put(node);
  state.Erase(Kind::kNode, "", "n");
  const auto snapshot = state.Publish();
  EXPECT_TRUE(snapshot->resources.empty());
  EXPECT_TRUE(snapshot->nodes->by_label.empty());
  EXPECT_TRUE(snapshot->nodes->by_taint.empty());
}

TEST(Interner, FreesAValueWithItsLastUser) {
  Interner<std::string> interner;
  Interned<std::string> first = interner.Intern("a");
  Interned<std::string> second = interner.Intern("a");
  EXPECT_TRUE(first == second);
  first = {};
  EXPECT_EQ(interner.size(), 1U);
  second = {};
  EXPECT_EQ(interner.size(), 0U);
}

// The plain reference.
struct Model {
  std::map<std::string, Node> nodes;
  std::map<std::string, Pod> pods;

  int64_t Replicas(const std::string& requests, const Labels& selector) const {
    int64_t total = 0;
    for (const auto& [name, node] : nodes) {
      if (node.cordoned || !node.taints.empty() || !std::ranges::includes(node.labels, selector))
        continue;
      ResourceList held;
      for (const auto& [pod_name, pod] : pods) {
        if (pod.node != name || pod.finished) continue;
        held.Add(pod.requests);
        held.Add(Resources("pods=1"));
      }
      absl::int128 count = 1000;
      for (const auto& [resource, amount] : Resources(requests + " pods=1")) {
        count = std::min(count, (node.allocatable.Get(resource) - held.Get(resource)).millis() /
                                    amount.millis());
      }
      total += std::max<int64_t>(0, static_cast<int64_t>(count));
    }
    return total;
  }
};

std::string AnyAmounts(int most) {
  return absl::StrCat("cpu=", Between(0, most), Maybe() ? " a.io/gpu=2" : "");
}

void ChangeSomething(Model& model, ClusterState& state) {
  // Few names collide often; many fill more than one block.
  const std::string node_name = absl::StrCat("n", Between(0, OneOf({3, 300})));
  const std::string pod_name = absl::StrCat("p", Between(0, 20));
  const int64_t choice = Between(0, 10);
  if (choice < 5) {
    Node node = NodeWith(node_name, absl::StrCat("pods=", Between(0, 6), " ", AnyAmounts(8)));
    if (Maybe()) node.labels["zone"] = OneOf({"a", "b"});
    if (Between(0, 5) == 0) node.taints = {{"busy"}};
    node.cordoned = Between(0, 5) == 0;
    state.Put(model.nodes[node_name] = node);
  } else if (choice < 8) {
    Pod pod = PodOn(node_name, pod_name, AnyAmounts(3));
    pod.finished = Between(0, 5) == 0;
    state.Put(model.pods[pod_name] = pod);
  } else if (choice == 8) {
    model.nodes.erase(node_name);
    state.Erase(Kind::kNode, "", node_name);
  } else if (choice == 9) {
    model.pods.erase(pod_name);
    state.Erase(Kind::kPod, "default", pod_name);
  } else {
    model.nodes.erase(node_name);
    model.pods.erase(pod_name);
    for (const auto& [name, node] : model.nodes) state.AddToList(node);
    for (const auto& [name, pod] : model.pods) state.AddToList(pod);
    state.FinishList(Kind::kPod);
    state.FinishList(Kind::kNode);
  }
}

PROPERTY(ClusterState, EverySnapshotStaysEqualToItsMoment) {
  Model model;
  ClusterState state;
  std::vector<std::pair<Model, std::shared_ptr<const Snapshot>>> moments;
  for (int64_t step = Between(1, 400); step > 0; --step) {
    ChangeSomething(model, state);
    if (step % 40 == 1) moments.emplace_back(model, state.Publish());
  }
  for (const auto& [then, snapshot] : moments) {
    for (const char* requests : {"", "cpu=1500m", "cpu=1 a.io/gpu=1"}) {
      for (const Labels& selector : {Labels{}, Labels{{"zone", "a"}}}) {
        RC_ASSERT(Replicas(*snapshot, requests, {selector}) == then.Replicas(requests, selector));
      }
    }
  }
}

}  // namespace
}  // namespace plimsoll::test
