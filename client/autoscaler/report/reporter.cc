#include "client/autoscaler/report/reporter.h"

#include <utility>

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "kube/write/events.h"
#include "support/log.h"

namespace plimsoll::autoscaler {
namespace {

// For one order or one round. Each takes two requests, which the loop waits for.
constexpr int kMostPodEvents = 20;

const char* KindOf(const Departure& departure) {
  if (!departure.node().condition.ready) return "unready";
  return departure.is_empty ? "empty" : "underutilized";
}

}  // namespace

std::string WhyUnplaced(const v1::PlanScaleUpResponse::Unplaced& pods) {
  std::map<std::string, int> groups_by_reason;
  for (const auto& group : pods.groups()) ++groups_by_reason[group.reason().message()];
  if (groups_by_reason.empty()) return pods.reason().message();
  return absl::StrJoin(groups_by_reason, "; ", [](std::string* out, const auto& each) {
    absl::StrAppend(out, each.second, each.second == 1 ? " node group" : " node groups",
                    " limited by ", each.first);
  });
}

Reporter::Reporter(kube::JsonApi* api, const ReportOptions& options, Metrics& metrics)
    : api_(api),
      writes_status_(options.writes_status && api != nullptr),
      metrics_(metrics),
      status_{"v1", "ConfigMap", options.name_space, options.status_name} {}

void Reporter::Record(const kube::ObjectReference& about, bool is_warning, const char* reason,
                      absl::string_view message) {
  constexpr size_t kLongest = 1000;
  // Under Cluster Autoscaler's name, by which people and tools select them.
  if (api_ != nullptr) {
    kube::RecordEvent(
        *api_, about,
        {"cluster-autoscaler", is_warning, reason, Printable(message.substr(0, kLongest))});
  }
}

void Reporter::RecordOnPod(const std::string& pod, const char* reason, absl::string_view message) {
  if (api_ == nullptr) return;
  const std::pair<std::string, std::string> parts = absl::StrSplit(pod, '/');
  // `kubectl describe` shows only events with the pod's uid.
  const absl::StatusOr<kube::ApiJson> object =
      api_->Get(kube::ObjectPath("v1", parts.first, "pods", parts.second));
  if (!object.ok()) return;
  Record({"v1", "Pod", parts.first, parts.second, kube::TextAt(*object, {"metadata", "uid"})},
         /*is_warning=*/false, reason, message);
}

void Reporter::OnError(const char* who, absl::string_view what, const absl::Status& why) {
  metrics_.errors.Add({{"type", who}}).Increment();
  Log(Severity::kWarning, what, {{"err", why.message()}});
}

void Reporter::OnWarnings(const std::string& topic, const std::vector<std::string>& warnings) {
  const std::set<std::string> before =
      std::exchange(warnings_[topic], {warnings.begin(), warnings.end()});
  for (const std::string& warning : warnings_[topic]) {
    if (!before.contains(warning)) Log(Severity::kWarning, topic, {{"what", warning}});
  }
}

void Reporter::OnActivity(const char* step, absl::Time now) {
  metrics_.last_activity.Add({{"activity", step}})
      .Set(static_cast<double>(absl::ToUnixSeconds(now)));
}

void Reporter::OnRound(const RoundReport& report) {
  metrics_.SetRound(report);
  if (const absl::Status status = WriteStatus(report); !status.ok())
    OnError("apiCallError", "cannot write the status ConfigMap", status);
  const std::string& halt = report.assessment.halt;
  if (std::exchange(was_halted_, !halt.empty()) == !halt.empty()) return;
  if (halt.empty()) return Log(Severity::kInfo, "scaling again");
  Log(Severity::kWarning, "halting", {{"why", halt}});
  Record(status_, /*is_warning=*/true, "ClusterUnhealthy", "Scaling has halted: " + halt);
}

absl::Status Reporter::WriteStatus(const RoundReport& report) {
  if (!writes_status_) return absl::OkStatus();
  const std::string text = status_text_.For(report);
  const auto fill = [&](kube::ApiJson& object) {
    status_.uid = kube::TextAt(object, {"metadata", "uid"});
    object["metadata"]["annotations"]["cluster-autoscaler.kubernetes.io/last-updated"] =
        StatusTime(report.time);
    object["data"]["status"] = text;
    return absl::OkStatus();
  };
  const std::string all = kube::CollectionPath("v1", status_.name_space, "configmaps");
  absl::Status status = api_->Edit(all + "/" + kube::PathSegment(status_.name), fill);
  if (!absl::IsNotFound(status)) return status;
  kube::ApiJson object = {{"metadata", {{"name", status_.name}}}};
  fill(object).IgnoreError();
  return api_->Create(all, object).status();
}

void Reporter::OnOrdered(const Group& group, const v1::PlanScaleUpResponse::Increase& increase) {
  const int32_t from = group.spec.target_size();
  const std::string sizes = absl::StrCat(from, "->", from + increase.nodes());
  metrics_.scaled_up.Increment(increase.nodes());
  Log(Severity::kInfo, "ordered nodes",
      {{"group", group.name()}, {"size", sizes}, {"pods", absl::StrCat(increase.pods())}});
  const std::string message =
      absl::StrCat(group.name(), " grows ", sizes, " (max: ", group.spec.max_size(), ")");
  Record(status_, /*is_warning=*/false, "ScaledUpGroup", message);
  for (int i = 0; i < std::min(increase.pod_names_size(), kMostPodEvents); ++i)
    RecordOnPod(increase.pod_names(i), "TriggeredScaleUp", message);
}

void Reporter::OnGrowthFailed(const Group& group, const GrowthFailure& failure) {
  metrics_.failed_scale_ups.Add({{"reason", failure.reason}}).Increment();
  Log(Severity::kWarning, "backing off a group that cannot grow",
      {{"group", group.name()}, {"err", failure.message}});
  Record(status_, /*is_warning=*/true,
         failure.reason == "timeout" ? "ScaleUpTimedOut" : "FailedToScaleUpGroup",
         absl::StrCat(group.name(), " cannot grow: ", failure.message));
}

void Reporter::OnUnplaced(const v1::PlanScaleUpResponse& plan) {
  const std::set<std::string> before = std::exchange(told_unplaced_, {});
  int left = kMostPodEvents;
  for (const v1::PlanScaleUpResponse::Unplaced& pods : plan.unplaced()) {
    const std::string why = WhyUnplaced(pods);
    for (const std::string& name : pods.pod_names()) {
      const std::string pod = absl::StrCat(pods.namespace_(), "/", name);
      std::string key = absl::StrCat(pod, " ", why);
      if (!before.contains(key)) {
        if (left-- <= 0) continue;
        Log(Severity::kInfo, "no new node would help a pod", {{"pod", pod}, {"why", why}});
        RecordOnPod(pod, "NotTriggerScaleUp", "No new node would help: " + why);
      }
      told_unplaced_.insert(std::move(key));
    }
  }
}

void Reporter::OnUnregisteredDeleted(const Group& group, const Instance& instance) {
  metrics_.unregistered_removed.Increment();
  Log(Severity::kInfo, "deleted an instance that never registered",
      {{"group", group.name()}, {"instance", instance.id}});
  Record(status_, /*is_warning=*/false, "DeleteUnregistered",
         absl::StrCat("Deleted ", instance.id, " of ", group.name(), ", which never registered"));
}

void Reporter::OnOrderCancelled(const Group& group, int32_t nodes) {
  Log(Severity::kInfo, "cancelled an order that was never filled",
      {{"group", group.name()}, {"nodes", absl::StrCat(nodes)}});
}

void Reporter::OnRemovalStarted(const Departure& departure) {
  Log(Severity::kInfo, "removing a node",
      {{"group", departure.group.name()},
       {"node", departure.node().name()},
       {"as", KindOf(departure)}});
  Record(departure.node().Reference(), /*is_warning=*/false, "ScaleDown", "Tainted for removal");
}

void Reporter::OnEvicted(const kube::ObjectReference& pod) {
  metrics_.evicted.Add({{"eviction_result", "succeeded"}}).Increment();
  Record(pod, /*is_warning=*/false, "ScaleDown", "Evicted, since its node is being removed");
}

void Reporter::OnEvictionFailed() {
  metrics_.evicted.Add({{"eviction_result", "failed"}}).Increment();
}

void Reporter::OnRemoved(const Departure& departure) {
  metrics_.scaled_down.Add({{"reason", KindOf(departure)}}).Increment();
  Log(Severity::kInfo, "removed a node",
      {{"group", departure.group.name()}, {"node", departure.node().name()}});
  Record(status_, /*is_warning=*/false, departure.is_empty ? "ScaleDownEmpty" : "ScaleDown",
         absl::StrCat("Removed node ", departure.node().name(), " of ", departure.group.name()));
}

void Reporter::OnRemovalFailed(const NodeView& node, const absl::Status& why) {
  Log(Severity::kWarning, "keeping a node that was being removed",
      {{"node", node.name()}, {"err", why.message()}});
  Record(node.Reference(), /*is_warning=*/true, "ScaleDownFailed", why.message());
}

}  // namespace plimsoll::autoscaler
