#pragma once

#include <map>
#include <string>
#include <vector>

#include "client/autoscaler/watch/node_view.h"

namespace plimsoll::autoscaler {

// Finds nodes by their provider IDs.
class NodeFinder {
 public:
  explicit NodeFinder(const Nodes& nodes);

  // Those with this whole ID. Azure spells one ID in more than one case.
  Nodes WithId(const std::string& id) const;
  // Those whose ID ends in the same segment, which may or may not be the same machine.
  Nodes Resembling(const std::string& id) const;

  static std::string Comparable(const std::string& id);
  // Nothing stands between its scheme and its last segment, so no zone or site can differ.
  static bool IsBare(const std::string& id);

 private:
  std::map<std::string, Nodes> by_last_segment_;
};

}  // namespace plimsoll::autoscaler
