#include "estimator_core/scaling/up/best_options.h"

#include <utility>

#include "estimator_core/base/errors.h"
#include "estimator_core/scaling/up/scale_up.h"

namespace plimsoll::internal {

absl::Status OptionJudge::Add(const scaling::NodeGroup& group, std::vector<StoredPod> pods,
                              ShouldStop should_stop) {
  const scaling::ScaleUpQuestion question{
      .groups = {group}, .pods = std::move(pods), .uses_existing_nodes = false};
  PLIMSOLL_ASSIGN_OR_RETURN(const scaling::ScaleUpPlan plan,
                            PlanScaleUp(snapshot_, question, should_stop));
  if (plan.increases.empty()) return absl::OkStatus();
  scaling::Option packed = plan.increases[0];
  packed.group = &group;
  (std::cmp_equal(packed.pods, question.pods.size()) ? whole_ : partial_).push_back(packed);
  return absl::OkStatus();
}

}  // namespace plimsoll::internal
