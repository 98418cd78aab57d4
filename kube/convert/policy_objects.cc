#include "kube/convert/policy_objects.h"

#include "absl/strings/match.h"
#include "kube/convert/metadata.h"
#include "kube/convert/node_constraints.h"
#include "kube/convert/resources.h"
#include "kube/convert/selectors.h"

namespace plimsoll::kube {
namespace {

QuotaScope ScopeNamed(absl::string_view name) {
  // In the order of the enum, whose last value stands for any other name.
  constexpr std::array<absl::string_view, static_cast<size_t>(QuotaScope::kOther)> kNames = {
      "Terminating",   "NotTerminating", "BestEffort",
      "NotBestEffort", "PriorityClass",  "CrossNamespacePodAffinity"};
  return static_cast<QuotaScope>(std::ranges::find(kNames, name) - kNames.begin());
}

absl::Status AddItem(const k8s::LimitRange::Item& item, std::vector<LimitRange::Item>& out) {
  constexpr std::array<absl::string_view, 3> kTargets = {"Container", "Pod",
                                                         "PersistentVolumeClaim"};
  LimitRange::Item added;
  // The API server admits types of other domains, and applies none.
  if (absl::StrContains(item.type(), '/')) return absl::OkStatus();
  PLIMSOLL_RETURN_IF_ERROR(ConvertName("type", item.type(), kTargets, added.target));
  PLIMSOLL_RETURN_IF_ERROR(ConvertResources("min", item.min(), added.min));
  PLIMSOLL_RETURN_IF_ERROR(ConvertResources("max", item.max(), added.max));
  PLIMSOLL_RETURN_IF_ERROR(ConvertResources("default", item.default_limit(), added.default_limits));
  PLIMSOLL_RETURN_IF_ERROR(
      ConvertResources("defaultRequest", item.default_request(), added.default_requests));
  PLIMSOLL_RETURN_IF_ERROR(
      ConvertResources("maxLimitRequestRatio", item.max_limit_request_ratio(), added.max_ratio));
  // The API server has done this already, but a written file may lack it.
  added.default_limits.FillFrom(added.max);
  added.default_requests.FillFrom(added.default_limits);
  added.default_requests.FillFrom(added.min);
  out.push_back(std::move(added));
  return absl::OkStatus();
}

}  // namespace

absl::Status Convert(const k8s::ResourceQuota& quota, ResourceQuota& out) {
  out.name_space = NamespaceOf(quota.metadata());
  out.name = quota.metadata().name();
  // A stored one lacks it only for a moment, in which admission does not enforce it either.
  if (quota.metadata().uid().empty() && quota.status().hard().empty() &&
      !quota.spec().hard().empty()) {
    return FieldError("status",
                      "is missing; a quota needs status.hard and status.used to say what is left");
  }
  for (const std::string& scope : quota.spec().scopes()) {
    out.scopes.push_back({.scope = ScopeNamed(scope)});
  }
  PLIMSOLL_RETURN_IF_ERROR(
      ForEachItem("spec.scopeSelector.matchExpressions",
                  quota.spec().scope_selector().match_expressions(), [&](const auto& each) {
                    out.scopes.push_back({.scope = ScopeNamed(each.scope_name()),
                                          .values = {each.values().begin(), each.values().end()}});
                    return ConvertOperator(each.operator_(), out.scopes.back().op);
                  }));
  PLIMSOLL_RETURN_IF_ERROR(ConvertResources("status.hard", quota.status().hard(), out.hard));
  return ConvertResources("status.used", quota.status().used(), out.used);
}

absl::Status Convert(const k8s::LimitRange& range, LimitRange& out) {
  out.name_space = NamespaceOf(range.metadata());
  out.name = range.metadata().name();
  return ForEachItem("spec.limits", range.spec().limits(),
                     [&](const auto& item) { return AddItem(item, out.items); });
}

absl::Status Convert(const k8s::RuntimeClass& runtime, RuntimeClass& out) {
  out.name = runtime.metadata().name();
  const k8s::RuntimeClass::Scheduling& scheduling = runtime.scheduling();
  out.node_selector.insert(scheduling.node_selector().begin(), scheduling.node_selector().end());
  PLIMSOLL_RETURN_IF_ERROR(
      ConvertResources("overhead.podFixed", runtime.overhead().pod_fixed(), out.overhead));
  return ForEachItem("scheduling.tolerations", scheduling.tolerations(),
                     [&](const auto& each) { return ConvertToleration(each, out.tolerations); });
}

absl::Status Convert(const k8s::PriorityClass& priority, PriorityClass& out) {
  out = {priority.metadata().name(), priority.value(), priority.global_default(),
         priority.preemption_policy() != "Never"};
  return absl::OkStatus();
}

absl::Status Convert(const k8s::AnyObject& name_space, Namespace& out) {
  const k8s::ObjectMeta& metadata = name_space.metadata();
  Labels labels(metadata.labels().begin(), metadata.labels().end());
  labels["kubernetes.io/metadata.name"] = metadata.name();
  out = {metadata.name(), PackedLabels(labels), metadata.has_deletion_timestamp()};
  return absl::OkStatus();
}

}  // namespace plimsoll::kube
