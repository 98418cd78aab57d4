#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "absl/types/span.h"
#include "estimator_core/base/should_stop.h"
#include "estimator_core/snapshot/snapshot.h"

namespace plimsoll::scaling {

// A node that has been ready for this long has its daemons, and can stand for its group.
inline constexpr absl::Duration kSettleTime = absl::Minutes(1);

struct NodeGroup {
  std::string name;
  int32_t min_size = 0;
  int32_t max_size = 0;
  // Its members are the nodes that match the one or are named in the other.
  std::optional<LabelSelector> node_selector;
  std::vector<std::string> node_names;
  // What a new node looks like. Without it, like a member.
  std::optional<Node> node_template;
  // A ready member comes before the template.
  bool template_is_fallback = false;
  std::optional<double> hourly_price;
  // For the priority expander. Higher is better.
  std::optional<int64_t> priority;
  // The size that its provider has been asked for. By default, the number of its members.
  std::optional<int32_t> target_size;
  // The nodes that will soon be ready. By default those that it lacks to its target size, and
  // members that are still starting, less `overdue`.
  std::optional<int32_t> upcoming;
  // Of the nodes that it lacks, those that are no longer expected.
  int32_t overdue = 0;
  // For how long a new member that cannot take its pods yet counts as starting.
  absl::Duration startup_time = absl::Minutes(15);
  // If not empty, why it must not grow now.
  std::string held_back;
  // In place of a scale-down's own.
  std::optional<double> utilization_threshold;
  std::optional<double> gpu_utilization_threshold;
  std::optional<bool> ignore_daemonsets_utilization;
  // A new node's own devices. With none, or as a fallback, a member's come first.
  std::vector<std::shared_ptr<const internal::ResourceSlice>> resource_slices;
};

struct Member {
  Slot slot = 0;
  const StoredNode* node = nullptr;
};

// The members of each group, in order of slot. INVALID_ARGUMENT if a node is in two.
absl::StatusOr<std::vector<std::vector<Member>>> FindMembers(
    const Snapshot& snapshot, absl::Span<const NodeGroup> groups,
    ShouldStop should_stop = internal::NeverStop);

bool HasTaint(const StoredNode& node, absl::string_view key);

}  // namespace plimsoll::scaling
