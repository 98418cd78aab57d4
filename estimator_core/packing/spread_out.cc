#include "estimator_core/packing/spread_out.h"

#include <algorithm>
#include <tuple>
#include <vector>

namespace plimsoll {
namespace {

struct Candidate {
  // The free shares of CPU and memory, added, once the next pod is here.
  double emptiness = 0;
  // What each pod takes off `emptiness`.
  double step = 0;
  Slot slot = 0;
  int32_t fits = 0;
  int32_t placed = 0;
};

// Among equally empty nodes the one with fewer of these pods wins, then the lower slot.
bool Worse(const Candidate& a, const Candidate& b) {
  return std::tie(a.emptiness, b.placed, b.slot) < std::tie(b.emptiness, a.placed, a.slot);
}

std::vector<Candidate> Candidates(const PodClass& pods, const Room& room) {
  std::vector<int32_t> fits;
  room.Count(pods, &fits);
  std::vector<Candidate> candidates;
  candidates.reserve(fits.size());
  for (Slot slot = 0; slot < fits.size(); ++slot) {
    if (fits[slot] > 0) candidates.push_back({.slot = slot, .fits = fits[slot]});
  }
  for (const absl::string_view resource : {kCpu, kMemory}) {
    const absl::Span<const int64_t> allocatable = room.Allocatable(resource);
    if (allocatable.empty()) continue;
    const absl::Span<const int64_t> free = room.Free(resource);
    const int64_t amount = AmountOf(pods.footprint, resource);
    for (Candidate& node : candidates) {
      const double share = 1 / static_cast<double>(std::max<int64_t>(allocatable[node.slot], 1));
      node.emptiness += static_cast<double>(free[node.slot] - amount) * share;
      node.step += static_cast<double>(amount) * share;
    }
  }
  return candidates;
}

}  // namespace

void SpreadOut(const PodClass& pods, Room& room) {
  std::vector<Candidate> nodes = Candidates(pods, room);
  if (pods.replicas < std::ssize(nodes)) {
    // Only the best node for each replica can get any.
    std::ranges::partial_sort(nodes, nodes.begin() + pods.replicas,
                              [](const Candidate& a, const Candidate& b) { return Worse(b, a); });
    nodes.resize(pods.replicas);
  }
  std::ranges::make_heap(nodes, Worse);
  for (int64_t left = pods.replicas; left > 0 && !nodes.empty();) {
    std::ranges::pop_heap(nodes, Worse);
    Candidate& best = nodes.back();
    // Many at once while each node still has several turns to come.
    constexpr int64_t kTurns = 4;
    const auto count = static_cast<int32_t>(
        std::clamp<int64_t>(left / (kTurns * std::ssize(nodes)), 1, best.fits - best.placed));
    room.Place(pods, best.slot, count);
    left -= count;
    best.placed += count;
    best.emptiness -= best.step * count;
    if (best.placed == best.fits) {
      nodes.pop_back();
    } else {
      std::ranges::push_heap(nodes, Worse);
    }
  }
}

}  // namespace plimsoll
