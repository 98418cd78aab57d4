#include <algorithm>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "estimator_core/packing/sets/methods.h"

namespace plimsoll {
namespace {

// Nodes times parts, which is also the depth of the recursion.
constexpr size_t kMostChoices = 256;

// Chooses a count for each part on each node in turn, and remembers the dead ends.
class Search {
 public:
  Search(const SetProblem& problem, int64_t sets, int64_t& steps_left)
      : parts_(problem.parts),
        free_(problem.free),
        pods_left_(problem.PodsIn(sets)),
        capacity_after_(parts_.size(), std::vector<int64_t>(free_.nodes())),
        steps_left_(steps_left) {
    for (size_t part = 0; part < parts_.size(); ++part) {
      int64_t capacity = parts_[part].capacity;
      for (size_t node = 0; node < free_.nodes(); ++node) {
        capacity_after_[part][node] = capacity -= parts_[part].alone[node];
      }
    }
  }

  bool FromNode(size_t node) {
    if (std::ranges::all_of(pods_left_, [](int64_t left) { return left == 0; })) return true;
    if (node == free_.nodes() || !visited_.emplace(node, pods_left_).second) return false;
    return FromPart(node, 0);
  }

 private:
  bool FromPart(size_t node, size_t part) {
    if (part == parts_.size()) return IsFull(node) && FromNode(node + 1);
    const int64_t most = free_.Fits(parts_[part], node, pods_left_[part]);
    const int64_t fewest = std::max(part + 1 == parts_.size() ? most : 0,
                                    pods_left_[part] - capacity_after_[part][node]);
    for (int64_t count = most; count >= fewest && --steps_left_ >= 0; --count) {
      free_.Place(parts_[part], node, count);
      pods_left_[part] -= count;
      if (FromPart(node, part + 1)) return true;
      pods_left_[part] += count;
      free_.Place(parts_[part], node, -count);
    }
    return false;
  }

  // Leaving room that a waiting pod could use never helps.
  bool IsFull(size_t node) const {
    for (size_t part = 0; part < parts_.size(); ++part) {
      if (free_.Fits(parts_[part], node, pods_left_[part]) > 0) return false;
    }
    return true;
  }

  const std::vector<SetPart>& parts_;
  FreeTable free_;
  std::vector<int64_t> pods_left_;
  std::vector<std::vector<int64_t>> capacity_after_;
  absl::flat_hash_set<std::pair<size_t, std::vector<int64_t>>> visited_;
  int64_t& steps_left_;
};

}  // namespace

bool PacksBySearch(const SetProblem& problem, int64_t sets, int64_t& steps_left) {
  if (problem.free.nodes() * problem.parts.size() > kMostChoices) return false;
  return Search(problem, sets, steps_left).FromNode(0);
}

}  // namespace plimsoll
