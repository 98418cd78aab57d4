// The expander's choice between the options that Cluster Autoscaler offers it.
#pragma once

#include <random>
#include <vector>

#include "absl/status/statusor.h"
#include "estimator_core/base/should_stop.h"
#include "estimator_core/scaling/up/expanders.h"

namespace plimsoll::internal {

// Cluster Autoscaler's own node counts are not trusted: each option's pods are packed again, on new
// nodes of its group alone. Options that place all their pods come before those that place some.
class OptionJudge {
 public:
  // `snapshot` and each group must outlive the judge.
  explicit OptionJudge(const Snapshot& snapshot) : snapshot_(snapshot) {}

  // Fails as PlanScaleUp does.
  absl::Status Add(const scaling::NodeGroup& group, std::vector<StoredPod> pods,
                   ShouldStop should_stop);
  // Those that `chain` likes best. Empty if no option places any pod.
  std::vector<scaling::Option> Best(absl::Span<const scaling::Expander> chain,
                                    std::mt19937_64& random) const {
    return BestOf(whole_.empty() ? partial_ : whole_, chain, random);
  }

 private:
  const Snapshot& snapshot_;
  std::vector<scaling::Option> whole_;
  std::vector<scaling::Option> partial_;
};

}  // namespace plimsoll::internal
