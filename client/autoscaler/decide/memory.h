// What one round passes on to the next. A new leader starts without it, and is only slower for
// that.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "client/autoscaler/decide/policy.h"
#include "proto/k8s/core.pb.h"

namespace plimsoll::autoscaler {

// Why a group could not grow.
struct GrowthFailure {
  // "cloudProviderError" or "timeout".
  std::string reason;
  std::string message;
};

class GroupBackoff {
 public:
  // A failure during a backoff is part of the same trouble, and does not double it.
  void Fail(GrowthFailure failure, const Policy& policy, absl::Time now) {
    if (now >= failed_at_ + policy.backoff_reset) {
      length_ = policy.initial_backoff;
    } else if (!Holds(now)) {
      length_ = std::min(length_ * 2, policy.max_backoff);
    }
    failed_at_ = now;
    failure_ = std::move(failure);
  }

  bool Holds(absl::Time now) const { return now < failed_at_ + length_; }
  const GrowthFailure& failure() const { return failure_; }

 private:
  absl::Time failed_at_ = absl::InfinitePast();
  absl::Duration length_;
  GrowthFailure failure_;
};

// Something that is expected within --max-node-provision-time.
struct Wait {
  absl::Time since;
  bool has_failed = false;
};

struct GroupMemory {
  // For all that the group lacks. It starts over with each order, and each node that turns ready.
  std::optional<Wait> wait;
  int32_t ready = 0;
  // By instance.
  std::map<std::string, Wait> unregistered;
  std::map<std::string, absl::Time> deleted_at;
  // Since when it has had both more instances than its target size, and unexplained taints.
  std::optional<absl::Time> in_doubt_since;
  GroupBackoff backoff;

  absl::Time grown_at = absl::InfinitePast();
  absl::Time shrunk_at = absl::InfinitePast();
  absl::Time shrink_failed_at = absl::InfinitePast();

  // A real node tells more than the provider's template does, while that stays the same.
  std::optional<k8s::Node> last_member;
  k8s::Node template_then;
  // For a round in which the provider gives none.
  std::optional<k8s::Node> last_template;

  void NoteOrder(absl::Time now) {
    wait = Wait{now};
    grown_at = now;
  }
};

struct ConsolidationMemory {
  // The one that is under way.
  struct Step {
    // The names of the nodes that are still to be drained.
    std::vector<std::string> to_drain;
    // By group: the target size that its order came to.
    std::map<std::string, int32_t> targets;
    absl::Time since;
    // Since when no plan has confirmed it.
    std::optional<absl::Time> doubted_since;
  };

  std::optional<Step> step;
  // Since when every round has found the cluster calm, or since the last plan if that is later.
  std::optional<absl::Time> calm_since;
  // What the nodes cost before the last step, and how many steps in a row have not lowered that.
  std::optional<double> cost_before;
  int setbacks = 0;
  absl::Time not_before = absl::InfinitePast();
};

struct Memory {
  std::map<std::string, GroupMemory> groups;
  // By a node's uid.
  std::map<std::string, absl::Time> unneeded_since;
  std::map<std::string, absl::Time> removal_failed_at;
  // Since when every plan has had pending pods that fit on existing nodes.
  std::optional<absl::Time> room_awaited_since;
  // Since when every round has had a node to put back into service.
  std::optional<absl::Time> restoring_since;
  ConsolidationMemory consolidation;
};

}  // namespace plimsoll::autoscaler
