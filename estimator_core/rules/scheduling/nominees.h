#pragma once

#include <cstdint>
#include <vector>

#include "estimator_core/snapshot/snapshot.h"

namespace plimsoll {

struct Nominee {
  const NominatedPod* pod;
  Slot slot;
};

// The nominated pods that a pod of this priority has to leave room for.
std::vector<Nominee> NomineesAhead(const Snapshot& snapshot, int32_t priority);

}  // namespace plimsoll
