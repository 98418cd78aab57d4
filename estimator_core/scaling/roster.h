#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "estimator_core/scaling/node_group.h"
#include "estimator_core/scaling/node_taints.h"

namespace plimsoll::internal {

// By its conditions, and with no startup taint.
bool IsReady(const StoredNode& node, const TaintKeys& taints);

// What a group's members say of its next node, and which of them are still starting. Both plans go
// by it, so that neither removes a node that the other waits for.
class Roster {
 public:
  // The references must outlive it.
  Roster(const Snapshot& snapshot, const scaling::NodeGroup& group,
         const std::vector<scaling::Member>& members, const TaintKeys& taints, absl::Time now);

  // The member that is most like the others, or null if there is none.
  const scaling::Member* model() const { return model_; }
  // What most of the soundest members have, under the model's name. Unset if the group's own
  // template comes first, or if it has no member.
  const std::optional<StoredNode>& common() const { return common_; }

  // It is young, and cannot take the pods that its group's nodes take.
  bool IsStarting(const scaling::Member& member) const;

 private:
  // How much a member can tell of the next one, the least first.
  enum class Fitness : uint8_t { kWithoutGpus, kLeaving, kUnready, kNew, kSettled, kProven };

  Fitness FitnessOf(const scaling::Member& member) const;
  bool IsYoung(const StoredNode& node) const;
  bool LacksGpus(const StoredNode& node) const;
  bool LacksSlices(const StoredNode& node) const;
  bool HasWork(const scaling::Member& member) const;
  bool FallsShortOf(const StoredNode& expected, const StoredNode& node) const;

  const Snapshot& snapshot_;
  const TaintKeys& taints_;
  const absl::Time now_;
  const absl::Duration startup_time_;
  std::optional<StoredNode> template_;
  bool template_has_gpus_ = false;
  bool a_member_has_gpus_ = false;
  // The device drivers that the group's template has, and those that any member has.
  std::set<std::string> drivers_of_template_;
  std::set<std::string> drivers_of_members_;
  const scaling::Member* model_ = nullptr;
  std::optional<StoredNode> common_;
};

}  // namespace plimsoll::internal
