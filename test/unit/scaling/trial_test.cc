// A trial against the reference, through random changes and rollbacks.

#include "estimator_core/trial/trial.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "estimator_core/resources/saturating.h"
#include "test/harness/builders.h"
#include "test/harness/property.h"
#include "test/unit/scaling/reference.h"

namespace plimsoll::test {
namespace {

using internal::Trial;

// The same cluster as a trial and as the reference. Each change is made to both.
class Twins {
 public:
  // All that a rollback must restore.
  struct State {
    Reference cluster;
    // Pods that have been evicted and not placed again.
    std::vector<Pod> waiting;
    std::map<std::string, Slot> open_nodes;
    // Of the pods that are where the snapshot has them, by name.
    std::map<std::string, internal::PodId> ids;
  };

  Twins() : template_(AnyNode("template", "new")) {
    Reference& cluster = state.cluster;
    for (int64_t i = Between(2, 5); i > 0; --i)
      cluster.nodes.push_back(AnyNode(absl::StrCat("n", i), "none"));
    for (int app = 0; app < 4; ++app)
      BindAtRandom(AnyWorkload(app, OneOf({1, 2, 4}), cluster), cluster);
    // A kubelet may hold more than the node has.
    if (Maybe()) cluster.Bind(PodOn("", "large", "cpu=5"), "n1");
    AddAnyNominees(cluster, {0});
    snapshot_ = cluster.SnapshotWith({});

    internal::PodList list;
    for (const auto& [name, slot] : *snapshot_->nodes->by_name) {
      state.open_nodes[name] = slot;
      for (const StoredPod& pod : snapshot_->PodsOn(slot)) groups_[pod.name] = list.Add(pod);
    }
    const StoredNode node = StoredOf(template_);
    trial.emplace(*snapshot_, std::move(list).Sort(*snapshot_, /*are_bound=*/true),
                  Trial::Options{.templates = {{node, node.allocatable}}, .evicts = true},
                  internal::NeverStop);
    for (const auto& [name, slot] : state.open_nodes) {
      std::vector<size_t> groups;
      for (const StoredPod& pod : snapshot_->PodsOn(slot)) groups.push_back(groups_[pod.name]);
      internal::PodId id = trial->TrackPods(slot, groups);
      for (const StoredPod& pod : snapshot_->PodsOn(slot)) state.ids[pod.name] = id++;
    }
  }

  void ChangeAtRandom() {
    const int64_t choice = Between(0, 9);
    if (choice < 4) {
      Evict();
    } else if (choice < 7) {
      Place();
    } else if (choice < 8) {
      AddNode();
    } else {
      TakeNodeAway(/*remove=*/choice == 8);
    }
  }

  void Compare() {
    for (const Pod& pod : state.waiting) {
      for (const auto& [node, slot] : state.open_nodes) {
        RC_ASSERT(trial->WhyNot(ClassOf(pod), slot).has_value() ==
                  !state.cluster.Objection(pod, node).empty());
      }
    }
  }

  // The count by arithmetic, where there is one, against placing pods until no node takes another.
  void CompareCount(const Pod& pod) {
    const internal::ClassId id = ClassOf(pod);
    const auto candidates = trial->CandidatesFor({{id, 1}}, internal::NeverStop);
    const std::optional<Filling> counted = trial->Count(candidates[0], kMaxCount);
    const Trial::Checkpoint checkpoint(*trial);
    int32_t placed = 0;
    for (std::optional<std::string> node; counted; ++placed) {
      node = AnyNodeFor(pod);
      if (!node) break;
      trial->Place(id, state.open_nodes.at(*node), 1);
    }
    RC_ASSERT(!counted || counted->sets == placed);
  }

  State state;
  std::optional<Trial> trial;

 private:
  internal::ClassId ClassOf(const Pod& pod) const { return trial->ClassOf(groups_.at(pod.name)); }

  std::optional<std::string> AnyNodeFor(const Pod& pod) {
    std::vector<std::string> nodes;
    for (const auto& [name, slot] : state.open_nodes) {
      if (!trial->WhyNot(ClassOf(pod), slot)) nodes.push_back(name);
    }
    if (nodes.empty()) return std::nullopt;
    return nodes[Between(0, std::ssize(nodes) - 1)];
  }

  void Unbind(const std::string& name) {
    std::vector<Pod>& pods = state.cluster.pods;
    const auto pod = std::ranges::find(pods, name, &Pod::name);
    state.ids.erase(name);
    state.waiting.push_back(*pod);
    pods.erase(pod);
  }

  void Evict() {
    if (state.ids.empty()) return;
    const auto [name, id] = *std::next(state.ids.begin(), Between(0, std::ssize(state.ids) - 1));
    trial->Evict(id);
    Unbind(name);
  }

  void Place() {
    if (state.waiting.empty()) return;
    const std::optional<std::string> node = AnyNodeFor(state.waiting.back());
    if (!node) return;
    trial->Place(ClassOf(state.waiting.back()), state.open_nodes.at(*node), 1);
    state.cluster.Bind(state.waiting.back(), *node);
    state.waiting.pop_back();
  }

  void AddNode() {
    const Slot slot = trial->AddNode(0);
    Node& node = state.cluster.nodes.emplace_back(template_);
    node.name = node.labels[kHost] = absl::StrCat("new", slot);
    state.open_nodes[node.name] = slot;
  }

  void TakeNodeAway(bool remove) {
    if (state.open_nodes.empty()) return;
    const auto [name, slot] =
        *std::next(state.open_nodes.begin(), Between(0, std::ssize(state.open_nodes) - 1));
    std::vector<std::string> pods;
    for (const Pod& pod : state.cluster.pods) {
      if (pod.node != name) continue;
      if (!state.ids.contains(pod.name)) return;
      pods.push_back(pod.name);
    }
    state.open_nodes.erase(name);
    const auto node = std::ranges::find(state.cluster.nodes, name, &Node::name);
    if (!remove) {
      trial->Close(slot, node->taints.emplace_back(Taint{"leaving"}));
      return;
    }
    trial->RemoveNode(slot);
    state.cluster.nodes.erase(node);
    for (const std::string& pod : pods) Unbind(pod);
  }

  Node template_;
  std::shared_ptr<const Snapshot> snapshot_;
  std::map<std::string, size_t> groups_;
};

void ChangeAndCompare(Twins& twins, int depth) {
  for (int step = 0; step < 6; ++step) {
    twins.ChangeAtRandom();
    twins.Compare();
    if (depth == 2 || Between(0, 4) > 0) continue;
    const Twins::State before = twins.state;
    {
      Trial::Checkpoint checkpoint(*twins.trial);
      ChangeAndCompare(twins, depth + 1);
      if (Between(0, 2) == 0) {
        checkpoint.Keep();
      } else {
        twins.state = before;
      }
    }
    twins.Compare();
  }
}

PROPERTY(Trial, AllowsWhatTheReferenceAllowsAfterAnyChangesAndRollbacks) {
  Twins twins;
  ChangeAndCompare(twins, 0);
  for (const Pod& pod : twins.state.waiting) twins.CompareCount(pod);
  {
    const Trial::Checkpoint checkpoint(*twins.trial);
    twins.trial->ChangeRoom([](Room& room) { std::ranges::fill(room.Editable(kPods), 0); });
    twins.trial->AddNode(0);
  }
  twins.Compare();
}

}  // namespace
}  // namespace plimsoll::test
