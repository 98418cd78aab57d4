// What the autoscaler needs of a cloud.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/autoscaler/watch/node_view.h"
#include "proto/plimsoll/v1/scaling.pb.h"

namespace plimsoll::autoscaler {

// A machine, which may not be a node yet.
struct Instance {
  // Stays the same for its whole life.
  std::string id;
  // Null until it registers.
  NodePointer node;
  bool is_being_deleted = false;
  bool can_be_deleted = true;
  // If not empty, why it could not be made.
  std::string failure;
  // It is being deleted, and while that lasts its group makes no other in its place.
  bool holds_place = false;
  // It takes a place in its group, but is neither a node of ours nor on its way to become one.
  bool is_left_alone = false;
  // A Delete that was cut short has left something on it for Spare to undo.
  bool is_marked = false;
};

struct Group {
  // With its name, its bounds, its target size, and what is known of a new node.
  v1::NodeGroup spec;
  std::vector<Instance> instances;
  // If not empty, why it must not change at all.
  std::string frozen;
  bool may_shrink = true;
  // Every deletion that has taken hold shows in `is_being_deleted` at once, so none need be noted.
  bool shows_deletions = false;
  // In place of the flags'.
  std::optional<absl::Duration> unneeded_time;
  std::optional<absl::Duration> unready_time;
  std::optional<absl::Duration> provision_time;

  const std::string& name() const { return spec.name(); }
  bool CanShrink() const { return may_shrink && frozen.empty(); }
};

// For one thread. Each change is to a group from a recent List.
class Provider {
 public:
  struct Listing {
    std::vector<Group> groups;
    std::vector<std::string> warnings;
    // Groups that cannot be read. Each has a warning.
    size_t set_aside = 0;
  };

  virtual ~Provider() = default;

  // The target sizes include every change made through this provider.
  virtual absl::StatusOr<Listing> List(const Nodes& nodes, absl::Time now) = 0;
  // Changes the target size and deletes no instance. ABORTED if that size is no longer the group's.
  virtual absl::Status Resize(const Group& group, int32_t change) = 0;
  // Also lowers the target size, but never below the minimum. After UNAVAILABLE it may have taken
  // hold all the same.
  virtual absl::Status Delete(const Group& group, const Instance& instance) = 0;
  // Undoes what a Delete that was cut short may have left.
  virtual absl::Status Spare(const Group& /*group*/, const Instance& /*instance*/) {
    return absl::OkStatus();
  }
};

inline absl::Status TargetHasChanged() {
  return absl::AbortedError("its target size has changed meanwhile");
}
inline absl::Status AtMinimumSize() {
  return absl::FailedPreconditionError("its node group is at its minimum size");
}

}  // namespace plimsoll::autoscaler
