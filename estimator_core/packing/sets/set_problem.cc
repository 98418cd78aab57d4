#include "estimator_core/packing/sets/set_problem.h"

#include <string>

#include "estimator_core/resources/saturating.h"

namespace plimsoll {
namespace {

size_t IndexOf(const std::string& resource, std::vector<std::string>& resources) {
  const auto known = std::ranges::find(resources, resource);
  if (known != resources.end()) return known - resources.begin();
  resources.push_back(resource);
  return resources.size() - 1;
}

// As if pods could be cut up between nodes.
int64_t BoundByTotals(const SetProblem& problem) {
  std::vector<absl::int128> per_set(problem.free.resources());
  for (const SetPart& part : problem.parts) {
    for (const auto& [resource, amount] : part.needs) {
      per_set[resource] += absl::int128(amount) * part.per_set;
    }
  }
  int32_t bound = kMaxCount;
  for (size_t resource = 0; resource < per_set.size(); ++resource) {
    absl::int128 total = 0;
    for (size_t node = 0; node < problem.free.nodes(); ++node) {
      total += problem.free.At(node, resource);
    }
    bound = std::min(bound, ClampToCount(total / per_set[resource]));
  }
  return bound;
}

}  // namespace

std::vector<int64_t> SetProblem::PodsIn(int64_t sets) const {
  std::vector<int64_t> pods;
  pods.reserve(parts.size());
  for (const SetPart& part : parts) pods.push_back(part.per_set * sets);
  return pods;
}

SetProblem MakeSetProblem(const Room& room, absl::Span<const PodClass> classes) {
  SetProblem problem{.upper_bound = kMaxCount};
  std::vector<std::string> resources;
  for (const PodClass& pods : classes) {
    SetPart& part = problem.parts.emplace_back();
    part.position = problem.parts.size() - 1;
    part.per_set = pods.replicas;
    part.capacity = room.Count(pods, &part.alone);
    problem.upper_bound = std::min(problem.upper_bound, part.capacity / part.per_set);
    if (problem.upper_bound == 0) return {};
    for (const auto& [resource, amount] : pods.footprint) {
      part.needs.push_back({IndexOf(resource, resources), amount});
    }
  }
  std::ranges::sort(problem.parts, {}, &SetPart::capacity);

  std::vector<Slot>& usable = problem.slots;
  for (Slot slot = 0; slot < problem.parts.front().alone.size(); ++slot) {
    if (std::ranges::any_of(problem.parts,
                            [&](const auto& part) { return part.alone[slot] > 0; })) {
      usable.push_back(slot);
    }
  }
  for (SetPart& part : problem.parts) {
    for (size_t node = 0; node < usable.size(); ++node) part.alone[node] = part.alone[usable[node]];
    part.alone.resize(usable.size());
  }
  problem.free = FreeTable(usable.size(), resources.size());
  for (size_t resource = 0; resource < resources.size(); ++resource) {
    const absl::Span<const int64_t> column = room.Free(resources[resource]);
    for (size_t node = 0; node < usable.size(); ++node) {
      problem.free.At(node, resource) = column[usable[node]];
    }
  }
  problem.upper_bound = std::min(problem.upper_bound, BoundByTotals(problem));
  return problem;
}

}  // namespace plimsoll
