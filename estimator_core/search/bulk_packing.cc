#include "estimator_core/search/bulk_packing.h"

namespace plimsoll::internal {

BulkPacking::BulkPacking(const Trial& trial, Slot template_slot, int32_t most_nodes,
                         const std::vector<int64_t>& least)
    : least_(least), width_(kRoom + trial.columns()), runs_({most_nodes, 1}) {
  for (size_t column = 0; column < trial.columns(); ++column)
    runs_.push_back(trial.Free(column, template_slot));
}

int64_t BulkPacking::Place(absl::Span<const Trial::Need> needs, int64_t wanted,
                           int64_t most_per_node) {
  int64_t left = wanted;
  for (size_t at = 0; at < runs_.size() && left > 0;) {
    const int64_t* room = &runs_[at + kRoom];
    if (std::ranges::any_of(
            needs, [&](const Trial::Need& need) { return room[need.column] < need.amount; })) {
      at += width_;
      continue;
    }
    int64_t each = std::min(left, most_per_node);
    for (const Trial::Need& need : needs) {
      if (each > 1) each = std::min(each, room[need.column] / need.amount);
    }
    const int64_t nodes = std::min(runs_[at + kNodes], left / each);
    at = Fill(at, nodes, needs, each);
    left -= nodes * each;
  }
  return wanted - left;
}

size_t BulkPacking::Fill(size_t at, int64_t nodes, absl::Span<const Trial::Need> needs,
                         int64_t each) {
  const auto start = [&] { return runs_.begin() + static_cast<ptrdiff_t>(at); };
  const auto width = static_cast<ptrdiff_t>(width_);
  absl::InlinedVector<int64_t, 8> filled(start(), start() + width);
  if (std::exchange(filled[kIsUnused], 0) != 0) nodes_ += static_cast<int32_t>(nodes);
  filled[kNodes] = nodes;
  for (const Trial::Need& need : needs) filled[kRoom + need.column] -= need.amount * each;
  const bool has_use =
      std::equal(least_.begin(), least_.end(), filled.begin() + kRoom, std::less_equal());

  runs_[at + kNodes] -= nodes;
  if (runs_[at + kNodes] > 0) {
    if (has_use) runs_.insert(start(), filled.begin(), filled.end());
  } else if (has_use) {
    std::ranges::copy(filled, start());
  } else {
    runs_.erase(start(), start() + width);
  }
  return has_use ? at + width_ : at;
}

}  // namespace plimsoll::internal
