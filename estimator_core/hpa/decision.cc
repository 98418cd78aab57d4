#include "estimator_core/hpa/decision.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "absl/strings/str_cat.h"
#include "estimator_core/base/errors.h"
#include "estimator_core/resources/saturating.h"

namespace plimsoll::hpa {
namespace {

using Policy = ScalingRules::Policy;

// In the order of Metric::Source.
constexpr std::array kFailures = {"FailedGetResourceMetric", "FailedGetContainerResourceMetric",
                                  "FailedGetPodsMetric", "FailedGetObjectMetric",
                                  "FailedGetExternalMetric"};

// The furthest that one step may go.
struct StepLimit {
  int32_t replicas;
  std::string cause;
};

StepLimit LimitOf(const Policy& policy, int32_t current, bool is_up) {
  const double change = is_up ? policy.value : -policy.value;
  const double exact = policy.is_percent ? current * (1 + change / 100) : current + change;
  return {ClampToCount(absl::int128(is_up ? std::ceil(exact) : std::trunc(exact))),
          absl::StrCat("behavior.", is_up ? "scaleUp" : "scaleDown", " allows ", policy.value,
                       policy.is_percent ? "%" : " pods", " at a time")};
}

StepLimit LimitOf(const std::optional<Behavior>& behavior, int32_t current, bool is_up) {
  if (!behavior) {
    return {is_up ? std::max(ClampToCount(int64_t{2} * current), 4) : 0,
            "with no behavior, a step goes to twice the replicas or to 4"};
  }
  const ScalingRules& rules = is_up ? behavior->up : behavior->down;
  if (rules.select == ScalingRules::Select::kDisabled)
    return {current, absl::StrCat("behavior.", is_up ? "scaleUp" : "scaleDown", " is Disabled")};
  std::vector<Policy> policies = rules.policies;
  if (policies.empty()) {
    policies = {{.is_percent = true, .value = 100}};
    if (is_up) policies.push_back({.value = 4});
  }
  std::vector<StepLimit> limits;
  limits.reserve(policies.size());
  for (const Policy& policy : policies) limits.push_back(LimitOf(policy, current, is_up));
  const auto [lowest, highest] = std::ranges::minmax(limits, {}, &StepLimit::replicas);
  return is_up == (rules.select == ScalingRules::Select::kMax) ? highest : lowest;
}

// Unset if the controller would not act on them.
std::optional<int32_t> Combine(const Autoscaler& autoscaler, Decision& decision) {
  const std::vector<Proposal>& proposals = decision.proposals;
  const Proposal& largest = *std::ranges::max_element(proposals, {}, &Proposal::replicas);
  const auto failed = std::ranges::find(proposals, std::optional<int32_t>(), &Proposal::replicas);
  if (failed != proposals.end() && largest.replicas < decision.current) {
    const Metric& metric = autoscaler.metrics[failed - proposals.begin()];
    decision.reason = kFailures.at(static_cast<size_t>(metric.source));
    decision.steps.emplace_back(largest.replicas ? "While any metric fails, it does not scale down"
                                                 : "With no metric that works, nothing changes");
    return std::nullopt;
  }
  decision.reason = "ValidMetricFound";
  if (proposals.size() > 1)
    decision.steps.push_back(
        absl::StrCat("The largest proposal wins: ", *largest.replicas, ", for ", largest.metric));
  return largest.replicas;
}

void Limit(const Autoscaler& autoscaler, int32_t proposal, const Settings& settings,
           Decision& decision) {
  decision.recommended = std::clamp(proposal, autoscaler.min_replicas, autoscaler.max_replicas);
  if (decision.recommended != proposal) {
    decision.steps.push_back(
        absl::StrCat(proposal > decision.recommended ? "maxReplicas" : "minReplicas",
                     " makes that ", decision.recommended));
  }
  if (decision.recommended == decision.current) return;

  const bool is_up = decision.recommended > decision.current;
  const StepLimit limit = LimitOf(autoscaler.behavior, decision.current, is_up);
  decision.desired = is_up ? std::min(decision.recommended, limit.replicas)
                           : std::max(decision.recommended, limit.replicas);
  if (decision.current == 0) decision.desired = std::max(decision.desired, autoscaler.min_replicas);
  if (decision.desired != decision.recommended)
    decision.steps.push_back(
        absl::StrCat("This step stops at ", decision.desired, ": ", limit.cause));
  if (decision.desired == decision.current) return;

  const Behavior behavior = autoscaler.behavior.value_or(Behavior());
  decision.stabilization = is_up ? behavior.up.window.value_or(absl::ZeroDuration())
                                 : behavior.down.window.value_or(settings.downscale_stabilization);
  if (decision.stabilization > absl::ZeroDuration()) {
    decision.steps.push_back(
        absl::StrCat("The stabilization window may hold this back: the controller takes its ",
                     is_up ? "lowest" : "highest", " proposal of the last ",
                     absl::FormatDuration(decision.stabilization)));
  }
}

Decision Unmeasured(int32_t current, int32_t desired, const char* reason, std::string why) {
  return {.current = current,
          .desired = desired,
          .recommended = desired,
          .reason = reason,
          .steps = {std::move(why)}};
}

// Only an Object or External metric has a value with no pod.
bool WakesFromZero(const Autoscaler& autoscaler) {
  return autoscaler.scaled_to_zero &&
         (autoscaler.min_replicas > 0 ||
          std::ranges::any_of(autoscaler.metrics, [](const Metric& each) {
            return each.source == Metric::Source::kObject ||
                   each.source == Metric::Source::kExternal;
          }));
}

}  // namespace

Decision Decide(const Autoscaler& autoscaler, Pods pods, const std::string& rival,
                const Settings& settings) {
  if (!autoscaler.target.ok()) {
    return Unmeasured(
        autoscaler.last_seen_replicas, autoscaler.last_seen_replicas, "FailedGetScale",
        absl::StrCat("The target cannot be read: ", autoscaler.target.status().message()));
  }
  const int32_t current = autoscaler.target->replicas;
  if (autoscaler.metrics.empty()) {
    return Unmeasured(current, current, "DecidedByKeda",
                      "There is no autoscaler, and so no metric");
  }
  if (current == 0 && !WakesFromZero(autoscaler))
    return Unmeasured(0, 0, "ScalingDisabled", "A target with 0 replicas turns the autoscaler off");
  if (current > autoscaler.max_replicas)
    return Unmeasured(current, autoscaler.max_replicas, "TooManyReplicas",
                      "It is above maxReplicas, so no metric is read");
  if (current > 0 && current < autoscaler.min_replicas)
    return Unmeasured(current, autoscaler.min_replicas, "TooFewReplicas",
                      "It is below minReplicas, so no metric is read");
  if (!rival.empty()) {
    return Unmeasured(
        current, current, "AmbiguousSelector",
        absl::StrCat("The autoscaler ", Quoted(rival), " selects its pods too, which stops both"));
  }

  const Behavior behavior = autoscaler.behavior.value_or(Behavior());
  const Situation situation{*autoscaler.target, pods, settings,
                            behavior.down.tolerance.value_or(settings.tolerance),
                            behavior.up.tolerance.value_or(settings.tolerance)};
  Decision decision{.current = current, .desired = current, .recommended = current};
  for (const Metric& metric : autoscaler.metrics)
    decision.proposals.push_back(Propose(metric, situation));
  if (const std::optional<int32_t> proposal = Combine(autoscaler, decision))
    Limit(autoscaler, *proposal, settings, decision);
  return decision;
}

}  // namespace plimsoll::hpa
