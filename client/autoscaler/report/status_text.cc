#include "client/autoscaler/report/status_text.h"

#include "support/log.h"

namespace plimsoll::autoscaler {
namespace {

using kube::Json;

Json CountsAsJson(const NodeCounts& counts) {
  return {{"registered",
           {{"total", counts.Registered()},
            {"ready", counts.ready},
            {"notStarted", counts.starting},
            {"beingDeleted", counts.leaving},
            {"unready", {{"total", counts.unready}}}}},
          {"longUnregistered", counts.overdue},
          {"unregistered", counts.unregistered}};
}

const char* HealthWord(bool is_healthy) { return is_healthy ? "Healthy" : "Unhealthy"; }
const char* GrowthWord(bool is_growing) { return is_growing ? "InProgress" : "NoActivity"; }

}  // namespace

std::string StatusTime(absl::Time time) {
  return absl::FormatTime("%Y-%m-%d %H:%M:%E*S +0000 UTC", time, absl::UTCTimeZone());
}

Json StatusText::Condition(const std::string& place, const char* status, const Json& details) {
  const auto& [before, since] = earlier_[place];
  const auto& transition = transitions_[place] = {status, before == status ? since : now_};
  Json condition = {{"status", status}};
  condition.update(details);
  condition["lastProbeTime"] = kube::FormatTimestamp(now_);
  condition["lastTransitionTime"] = kube::FormatTimestamp(transition.second);
  return condition;
}

Json StatusText::ScaleDown(const std::string& place, int32_t candidates) {
  return Condition("scaleDown " + place, candidates > 0 ? "CandidatesPresent" : "NoCandidates",
                   {{"candidates", candidates}});
}

Json StatusText::OfGroup(const GroupState& state, const Shrinkage& shrinkage) {
  const v1::NodeGroup& spec = state.group.spec;
  Json growth = Json::object();
  if (state.backoff) {
    growth["backoffInfo"] = {{"errorCode", state.backoff->reason},
                             {"errorMessage", Printable(state.backoff->message.substr(0, 500))}};
  }
  const auto unneeded = shrinkage.unneeded.find(spec.name());
  return {{"name", spec.name()},
          {"health", Condition("health " + spec.name(), HealthWord(state.is_healthy),
                               {{"nodeCounts", CountsAsJson(state.counts)},
                                {"cloudProviderTarget", spec.target_size()},
                                {"minSize", spec.min_size()},
                                {"maxSize", spec.max_size()}})},
          {"scaleUp", Condition("scaleUp " + spec.name(),
                                state.backoff ? "Backoff" : GrowthWord(state.is_growing), growth)},
          {"scaleDown",
           ScaleDown(spec.name(), unneeded == shrinkage.unneeded.end() ? 0 : unneeded->second)}};
}

std::string StatusText::For(const RoundReport& report) {
  now_ = report.time;
  earlier_ = std::exchange(transitions_, {});
  const Assessment& cluster = report.assessment;
  Json status = {{"time", StatusTime(now_)}, {"autoscalerStatus", "Running"}};
  const absl::string_view message = cluster.halt.empty() ? report.problem.message() : cluster.halt;
  if (!message.empty()) status["message"] = Printable(message);
  const bool is_growing = std::ranges::any_of(cluster.groups, &GroupState::is_growing);
  status["clusterWide"] = {
      {"health", Condition("health ", HealthWord(cluster.halt.empty()),
                           {{"nodeCounts", CountsAsJson(cluster.counts)}})},
      {"scaleUp", Condition("scaleUp ", GrowthWord(is_growing), Json::object())},
      {"scaleDown", ScaleDown("", report.UnneededNodes())}};
  for (const GroupState& state : cluster.groups)
    status["nodeGroups"].push_back(OfGroup(state, report.shrinkage));
  return kube::FormatYaml(status);
}

}  // namespace plimsoll::autoscaler
