// Names the objects that could not be read, in the answers that they could change.
#pragma once

#include <string>
#include <vector>

#include "estimator_core/snapshot/snapshot.h"

namespace plimsoll::internal {

// Notes those of `kind` in `name_space` with this `name`. An empty name stands for any, and so does
// an empty namespace beside it. True if there is one.
bool NoteSetAside(const Snapshot& snapshot, Kind kind, const std::string& name_space,
                  const std::string& name, std::vector<std::string>& not_modelled);

// Notes the nodes, and the pods that could matter on one of `nodes`.
void NoteSetAsideOn(const Snapshot& snapshot, const NodeSet& nodes,
                    std::vector<std::string>& not_modelled);

}  // namespace plimsoll::internal
