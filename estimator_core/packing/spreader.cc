#include "estimator_core/packing/spreader.h"

#include <algorithm>
#include <cmath>

#include "estimator_core/packing/placer.h"

namespace plimsoll {
namespace {

// Pods go many at once while each node still has this many turns to come.
constexpr int64_t kTurns = 4;
// These few go one by one in any case.
constexpr int64_t kFewReplicas = 256;

int64_t NodesWithRoom(const PodClass& pods, const Room& room) {
  std::vector<int32_t> fits;
  room.Count(pods, &fits);
  return std::ssize(fits) - std::ranges::count(fits, 0);
}

}  // namespace

Spreader::Spreader(Room& room)
    : room_(room),
      pod_slots_(room.Editable(kPods)),
      with_pod_slots_(room.slots()),
      best_in_block_((room.slots() / kSlotsPerBlock / kRatingsAtOnce + 1) * kRatingsAtOnce,
                     kNoRoom),
      ratings_(room.slots()) {
  for (size_t i = 0; i < scored_.size(); ++i) {
    scored_[i] = {ColumnsOf(kScoredResources[i]), std::vector<float>(room.slots())};
    std::ranges::transform(
        room.Allocatable(kScoredResources[i]), scored_[i].share.begin(),
        [](int64_t all) { return static_cast<float>(std::max<int64_t>(all, 1)); });
    if (scored_[i].free.exact.empty()) continue;
    for (float& share : scored_[i].share) share = 1 / share;
  }
  with_pod_slots_.InsertIf(pod_slots_.size(), [&](Slot slot) { return pod_slots_[slot] > 0; });
}

Spreader::Columns Spreader::ColumnsOf(absl::string_view resource) {
  Columns columns{room_.Editable(resource), std::vector<float>(room_.slots())};
  std::ranges::transform(columns.exact, columns.rough.begin(),
                         [](int64_t free) { return static_cast<float>(free); });
  return columns;
}

RoughPod Spreader::Roughly(const PodClass& pods, absl::InlinedVector<Columns*, 4>& changed) {
  RoughPod pod{.nodes = pods.eligible};
  pod.nodes.KeepOnly(with_pod_slots_);
  for (size_t i = 0; i < scored_.size(); ++i)
    pod.scored[i] = {scored_[i].free.rough.data(), 0, scored_[i].share.data()};
  for (const auto& [resource, amount] : pods.footprint) {
    const size_t i =
        std::ranges::find(kScoredResources, absl::string_view(resource)) - kScoredResources.begin();
    if (i < scored_.size()) {
      pod.scored[i].amount = static_cast<float>(amount);
      changed.push_back(&scored_[i].free);
    } else if (resource != kPods) {
      Columns& columns = others_[resource];
      if (columns.rough.empty()) columns = ColumnsOf(resource);
      pod.others.push_back({columns.rough.data(), static_cast<float>(amount)});
      changed.push_back(&columns);
    }
  }
  return pod;
}

bool Spreader::Place(const PodClass& pods) {
  Placer placer(pods.footprint, room_);
  if (!placer.is_offered()) return false;
  absl::InlinedVector<Columns*, 4> changed;
  const RoughPod pod = Roughly(pods, changed);
  RateBlocks(pod, best_in_block_.data());
  is_rated_.assign(best_in_block_.size(), false);
  int64_t nodes_left = pods.replicas <= kFewReplicas ? kFewReplicas : NodesWithRoom(pods, room_);

  for (int64_t left = pods.replicas; left > 0;) {
    const size_t block = FindBest(best_in_block_);
    if (best_in_block_[block] == kNoRoom) return false;
    const absl::Span<float> ratings(&ratings_[block * kSlotsPerBlock], kSlotsPerBlock);
    if (!is_rated_[block]) RateNodes(pod, block, ratings.data());
    is_rated_[block] = true;
    const auto slot = static_cast<Slot>(block * kSlotsPerBlock + FindBest(ratings));

    const int64_t turns = kTurns * std::max<int64_t>(nodes_left, 1);
    const int64_t count =
        left < 2 * turns ? int64_t{placer.HasRoom(slot)} : placer.Fits(slot, left / turns);
    placer.Place(slot, count);
    left -= count;
    for (Columns* columns : changed)
      columns->rough[slot] = static_cast<float>(columns->exact[slot]);
    if (pod_slots_[slot] == 0) with_pod_slots_.Erase(slot);

    if (placer.HasRoom(slot)) {
      // A little less, so that of two equally empty nodes the one with fewer of these pods wins.
      ratings_[slot] = std::nextafter(
          std::min(ratings_[slot], static_cast<float>(placer.EmptinessAfter(slot))), kNoRoom);
    } else {
      ratings_[slot] = kNoRoom;
      --nodes_left;
    }
    best_in_block_[block] = ratings[FindBest(ratings)];
  }
  return true;
}

}  // namespace plimsoll
