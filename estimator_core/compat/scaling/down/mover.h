#pragma once

#include "estimator_core/scaling/board/board.h"
#include "estimator_core/search/drainer.h"

namespace plimsoll::scaling {

// See internal::Drainer.
class Mover : public internal::Drainer {
 public:
  Mover(Board& board, std::vector<Slot> staying, std::vector<Slot> in_doubt)
      : Drainer(board, std::move(staying), std::move(in_doubt)) {}
};

}  // namespace plimsoll::scaling
