#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "estimator_core/packing/rate_nodes.h"
#include "estimator_core/packing/room.h"

namespace plimsoll {

// Places pods on the nodes that they leave with the largest share of CPU and memory free, as
// kube-scheduler prefers by default. Packing them tightly instead would promise large gaps that the
// scheduler is about to break up.
class Spreader {
 public:
  // Nothing else may change `room` while this is in use.
  explicit Spreader(Room& room);

  // Places as many of `pods.replicas` as fit, and says whether all did. Cost follows nodes, not
  // replicas.
  bool Place(const PodClass& pods);

 private:
  // One resource's free amounts, exact and as floats.
  struct Columns {
    absl::Span<const int64_t> exact;
    std::vector<float> rough;
  };
  struct Scored {
    Columns free;
    std::vector<float> share;
  };

  Columns ColumnsOf(absl::string_view resource);
  // Adds the columns that the pods change to `changed`.
  RoughPod Roughly(const PodClass& pods, absl::InlinedVector<Columns*, 4>& changed);

  Room& room_;
  std::array<Scored, 2> scored_;
  std::map<std::string, Columns> others_;
  // Every pod needs a slot, and a bit is quicker to test than a float.
  absl::Span<const int64_t> pod_slots_;
  NodeSet with_pod_slots_;
  // A block's ratings are worked out when it is first the best.
  std::vector<float> best_in_block_;
  std::vector<float> ratings_;
  std::vector<bool> is_rated_;
};

}  // namespace plimsoll
