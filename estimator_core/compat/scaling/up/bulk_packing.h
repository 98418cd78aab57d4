#pragma once

#include "estimator_core/scaling/board/board.h"
#include "estimator_core/search/bulk_packing.h"

namespace plimsoll::scaling {

// See internal::BulkPacking.
class BulkPacking : public internal::BulkPacking {
 public:
  using internal::BulkPacking::BulkPacking;

  int64_t Place(const Batch& batch, int64_t wanted, int64_t most_per_node) {
    return internal::BulkPacking::Place(batch.needs, wanted, most_per_node);
  }
};

}  // namespace plimsoll::scaling
