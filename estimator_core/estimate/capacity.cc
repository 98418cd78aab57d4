#include "estimator_core/estimate/capacity.h"

#include <algorithm>
#include <limits>
#include <tuple>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "estimator_core/packing/sets/pack_sets.h"
#include "estimator_core/packing/spreader.h"
#include "estimator_core/rules/admission/device_claims.h"
#include "estimator_core/rules/admission/priority_class.h"
#include "estimator_core/rules/admission/quota.h"
#include "estimator_core/rules/scheduling/device_claims.h"
#include "estimator_core/rules/scheduling/eligible_nodes.h"
#include "estimator_core/trial/trial.h"

namespace plimsoll {
namespace {

// Makes one class of all components with the same requests and node constraints. The classes are
// sorted, so that the order of the components has no effect on the answer.
std::vector<PodClass> DistinctClasses(const Snapshot& snapshot, absl::Span<const PodSet> sets,
                                      ShouldStop should_stop) {
  std::vector<const Component*> components;
  for (const PodSet& set : sets) {
    for (const Component& component : set.components) {
      if (component.replicas > 0) components.push_back(&component);
    }
  }
  const auto identity = [](const Component* component) {
    return std::tie(component->shape.requests, component->shape.constraints);
  };
  std::ranges::sort(components, {}, identity);

  // Most components repeat one of a few sets of constraints, so their nodes are worked out once.
  constexpr size_t kMostRemembered = 8;
  absl::InlinedVector<std::pair<const NodeConstraints*, NodeSet>, kMostRemembered> remembered;
  const auto eligible = [&](const NodeConstraints& constraints) {
    for (const auto& [known, nodes] : remembered) {
      if (*known == constraints) return nodes;
    }
    NodeSet nodes = EligibleNodes(*snapshot.nodes, constraints, should_stop);
    if (remembered.size() < kMostRemembered) remembered.emplace_back(&constraints, nodes);
    return nodes;
  };

  std::vector<PodClass> classes;
  classes.reserve(components.size());
  for (size_t i = 0; i < components.size() && !should_stop(); ++i) {
    if (i > 0 && identity(components[i]) == identity(components[i - 1])) {
      classes.back().replicas += components[i]->replicas;
    } else {
      const PodShape& pod = components[i]->shape;
      classes.push_back(
          {PodFootprint(pod.requests), eligible(pod.constraints), components[i]->replicas});
    }
  }
  return classes;
}

// Places the classes with the fewest places to go first, so that the others do not take their only
// nodes. True if every pod finds a node.
bool PlaceByScarcity(const std::vector<PodClass>& classes,
                     absl::FunctionRef<double(const PodClass&)> places_for, Room& room,
                     ShouldStop should_stop) {
  std::vector<std::pair<double, size_t>> order;
  for (size_t i = 0; i < classes.size() && !should_stop(); ++i)
    order.emplace_back(places_for(classes[i]), i);
  std::ranges::sort(order);
  Spreader spreader(room);
  bool all_fit = true;
  for (const auto& [places, i] : order) {
    if (should_stop()) return false;
    all_fit &= spreader.Place(classes[i]);
  }
  return all_fit;
}

// A PriorityClass that the cluster lacks may be made later with any value. Its pods are given the
// lowest, so that they leave room for every nominated pod.
int32_t LowestPriority(const Snapshot& snapshot, const PodSet& pods) {
  using Limits = std::numeric_limits<int32_t>;
  int32_t lowest = Limits::max();
  for (const auto& [shape, replicas] : pods.components) {
    if (replicas == 0) continue;
    lowest =
        std::min(lowest, PriorityOf(snapshot, shape.traits.priority_class).value_or(Limits::min()));
  }
  return lowest;
}

// Lets a request for an extended resource use the free devices that stand in for it.
void OfferDevices(const Snapshot& snapshot, const PodSet& wanted, Room& room) {
  if (snapshot.All<internal::DeviceClass>().empty()) return;
  std::optional<internal::RuleContext> context;
  for (const Component& component : wanted.components) {
    for (const auto& [resource, amount] : component.shape.requests) {
      if (internal::ClassForExtendedResource(snapshot, resource) == nullptr) continue;
      if (!context) context.emplace(snapshot, snapshot.nodes->All(), std::vector<AdmittedPod>());
      const internal::RuleContext::StandIn* devices = StandInFor(*context, resource);
      // What several nodes reach cannot be counted node by node.
      if (devices != nullptr && !devices->spans_nodes)
        room.Offer(resource, devices->all, devices->free);
    }
  }
}

}  // namespace

// Ordering the classes by a sample of the nodes is quick, and good enough if every pod is then
// placed. If one is not, the order may be to blame, so it is worked out again from all nodes.
void PlaceAssumed(const Snapshot& snapshot, absl::Span<const PodSet> assumed, Room& room,
                  ShouldStop should_stop) {
  const std::vector<PodClass> classes = DistinctClasses(snapshot, assumed, should_stop);
  if (classes.empty()) return;
  const Room before = room;
  const auto roughly = [&](const PodClass& pods) { return before.RoughCount(pods); };
  if (PlaceByScarcity(classes, roughly, room, should_stop)) return;
  room = before;
  const auto exactly = [&](const PodClass& pods) {
    return static_cast<double>(before.Count(pods));
  };
  PlaceByScarcity(classes, exactly, room, should_stop);
}

absl::StatusOr<int32_t> CountSets(const Snapshot& snapshot, const PodSet& wanted,
                                  absl::Span<const PodSet> assumed, ShouldStop should_stop) {
  internal::Trial trial(snapshot, LowestPriority(snapshot, wanted));
  trial.ChangeRoom([&](Room& room) {
    OfferDevices(snapshot, wanted, room);
    PlaceAssumed(snapshot, assumed, room, should_stop);
  });
  const int32_t sets = PackSets(trial.room(), DistinctClasses(snapshot, {&wanted, 1}, should_stop),
                                SetsAllowedByQuotas(snapshot, wanted, assumed), should_stop);
  // Any step above may have been cut short, which could overestimate.
  if (should_stop()) return OutOfTime();
  return sets;
}

}  // namespace plimsoll
