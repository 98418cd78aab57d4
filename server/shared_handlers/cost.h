// What the handlers of priced plans have in common.
#pragma once

#include <cmath>
#include <map>
#include <string>

#include "absl/time/clock.h"
#include "estimator_core/base/errors.h"
#include "estimator_core/base/time_limit.h"
#include "estimator_core/scaling/down/scale_down.h"
#include "estimator_core/scaling/prices.h"
#include "kube/convert/request_limits.h"
#include "kube/scaling/price_list.h"
#include "proto/plimsoll/v1/scaling.pb.h"

namespace plimsoll::internal {

// AssignPrices, with the prices of a request.
inline absl::StatusOr<Prices> AssignPricesIn(const Snapshot& snapshot, const PriceList& prices,
                                             bool needs_all,
                                             std::vector<scaling::NodeGroup>& groups,
                                             ShouldStop should_stop) {
  PLIMSOLL_RETURN_IF_ERROR(kube::CheckLimit("prices", prices.size(), kMaxPrices));
  for (const auto& [type, price] : prices) {
    if (!IsPrice(price))
      return kube::FieldError("prices", Quoted(type) + " must have " + kRangeOfPrices);
  }
  return AssignPrices(snapshot, {prices.begin(), prices.end()}, needs_all, groups, should_stop);
}

// It starts now. `seconds` is a request's, and 0 for `by_default`.
inline absl::StatusOr<TimeUsed> TimeLimitOf(double seconds, absl::Duration by_default) {
  constexpr double kLongest = 100;
  if (!(seconds >= 0) || seconds > kLongest)
    return kube::FieldError("time_limit_seconds", absl::StrCat("must be from 0 to ", kLongest));
  return [start = absl::Now(), limit = seconds > 0 ? absl::Seconds(seconds) : by_default] {
    return absl::FDivDuration(absl::Now() - start, limit);
  };
}

// Prices have few digits, and a sum of them should not show the error of adding in binary.
inline double TidyCost(double cost) { return cost < 1e6 ? std::round(cost * 1e9) / 1e9 : cost; }

absl::StatusOr<scaling::ScaleDownQuestion> ConvertRules(const v1::PlanScaleDownRequest& request,
                                                        absl::Time now);
void FillVerdict(const scaling::ScaleDownPlan::Verdict& verdict,
                 v1::PlanScaleDownResponse::Node& out);

}  // namespace plimsoll::internal
