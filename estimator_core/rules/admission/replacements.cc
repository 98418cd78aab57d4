#include "estimator_core/rules/admission/replacements.h"

#include <algorithm>
#include <map>

#include "absl/strings/strip.h"
#include "estimator_core/base/errors.h"
#include "estimator_core/rules/admission/admit.h"
#include "estimator_core/rules/admission/quota.h"

namespace plimsoll::internal {
namespace {

const ControllerTemplate* TemplateBehind(const Snapshot& snapshot, const StoredPod& pod) {
  const std::optional<Owner>& owner = pod.spec->controller;
  if (!owner || pod.spec->role != StoredSpec::Role::kOrdinary) return nullptr;
  const std::optional<Kind> kind = FindKind(owner->group, owner->kind);
  const auto* workload =
      kind ? snapshot.workloads.Find(WorkloadKey(*kind, pod.identity->name_space, owner->name))
           : nullptr;
  return workload != nullptr ? (*workload)->pod_template.value.get() : nullptr;
}

bool HasMoreOfAny(const Amounts& these, const Amounts& than) {
  return std::ranges::any_of(
      these, [&](const auto& each) { return each.second > AmountOf(than, each.first); });
}

// Then something that is not modelled has a hand in its pods, and may satisfy admission too.
bool HasMoreThanTemplate(const StoredSpec& old, const AdmittedPod& next) {
  return old.is_sized_by_autoscaler || HasMoreOfAny(old.footprint, next.footprint) ||
         std::ranges::any_of(old.limits, [&](const auto& each) {
           return each.second > next.shape.limits.Get(each.first);
         });
}

bool SelectsOtherNodes(const ControllerTemplate& stated, const NodeConstraints& old) {
  return (stated.affinity && stated.affinity != old.affinity) ||
         !std::ranges::includes(old.node_selector, stated.node_selector);
}

// A class that a running pod names exists, if the snapshot merely has none of its kind.
bool IsAboutUnlistedKind(const Snapshot& snapshot, const Reason& refusal) {
  return (refusal.rule == "priorityClass" && !snapshot.Lists(Kind::kPriorityClass)) ||
         (refusal.rule == "runtimeClass" && !snapshot.Lists(Kind::kRuntimeClass));
}

std::optional<Reason> RefusalOf(const Snapshot& snapshot, const AdmittedPod& next) {
  if (next.refusal && !IsAboutUnlistedKind(snapshot, *next.refusal)) return next.refusal;
  const std::string& name_space = next.profile.name_space;
  for (const auto& quota : snapshot.All<ResourceQuota>().Under(name_space)) {
    // Most quotas have no entry that the pod leaves unset, and this is far quicker to tell.
    const auto has_entry = [&](absl::string_view entry) {
      return quota->hard.Has(entry) ||
             (absl::ConsumePrefix(&entry, "requests.") && quota->hard.Has(entry));
    };
    if (std::ranges::none_of(next.shape.unspecified, has_entry)) continue;
    for (const QuotaRoom& room : QuotaRooms(snapshot, {name_space, {{next.shape}}}, {})) {
      if (!room.refusal.empty()) return ReasonFor(room);
    }
  }
  return std::nullopt;
}

Amounts LargerOfEach(const Amounts& first, const Amounts& second) {
  std::map<std::string, int64_t> larger(first.begin(), first.end());
  for (const auto& [resource, amount] : second)
    larger[resource] = std::max(larger[resource], amount);
  return {larger.begin(), larger.end()};
}

}  // namespace

Replacements::Verdict Replacements::Judge(const StoredPod& pod, const ControllerTemplate& stated) {
  const StoredSpec& old = *pod.spec;
  if (!stated.node_name.empty()) {
    return {.refusal = &reasons_.emplace_back(
                Reason{"nodeName", stated.node_name,
                       "its controller's template names node " + Quoted(stated.node_name)})};
  }
  PodTemplate made{
      .resources = stated.resources, .traits = old.traits, .runtime_class = stated.runtime_class};
  made.traits.priority_class = stated.priority_class;
  const AdmittedPod next = Admit(snapshot_, pod.identity->name_space, std::move(made));
  const std::optional<Reason> refusal = RefusalOf(snapshot_, next);
  const bool is_for_amounts =
      refusal && (refusal->rule == "limitRange" || refusal->rule == "quota");
  if (refusal && !(is_for_amounts && HasMoreThanTemplate(old, next)))
    return {.refusal = &reasons_.emplace_back(*refusal)};

  const bool asks_more = !old.is_sized_by_autoscaler && HasMoreOfAny(next.footprint, old.footprint);
  const bool goes_elsewhere = SelectsOtherNodes(stated, old.constraints);
  if (!refusal && !asks_more && !goes_elsewhere) return {};
  auto spec = std::make_shared<StoredSpec>(old);
  if (refusal)
    spec->not_modelled.emplace_back(
        "whether admission takes the replacements of pods whose templates alone it would refuse");
  if (asks_more) {
    spec->footprint = LargerOfEach(old.footprint, next.footprint);
    spec->not_modelled.emplace_back(
        "pods that request less than their controller's template; replacements are taken to "
        "request the larger amounts");
  }
  if (goes_elsewhere) {
    for (const auto& [key, value] : stated.node_selector)
      spec->constraints.node_selector[key] = value;
    if (stated.affinity) spec->constraints.affinity = stated.affinity;
    spec->not_modelled.emplace_back(
        "pods that select other nodes than their controller's template; replacements are taken to "
        "follow the template");
  }
  return {std::move(spec)};
}

Replacements::Verdict& Replacements::VerdictOn(const StoredPod& pod) {
  const auto [entry, is_new] = verdicts_.try_emplace({pod.spec.get(), pod.identity->name_space});
  const ControllerTemplate* stated = is_new ? TemplateBehind(snapshot_, pod) : nullptr;
  if (stated != nullptr) entry->second = Judge(pod, *stated);
  return entry->second;
}

const StoredPod& Replacements::Of(const StoredPod& pod) {
  const std::shared_ptr<const StoredSpec>& spec = VerdictOn(pod).spec;
  return spec ? copies_.emplace_back(StoredPod{pod.name, spec, pod.identity, pod.times}) : pod;
}

const Reason* Replacements::WhyNone(const StoredPod& pod) { return VerdictOn(pod).refusal; }

const Reason* Replacements::WhyNoneWithinQuotas(const StoredPod& pod) {
  Verdict& verdict = VerdictOn(pod);
  if (verdict.refusal != nullptr) return verdict.refusal;
  if (verdict.refusal_by_quota) return *verdict.refusal_by_quota;
  verdict.refusal_by_quota = nullptr;
  const std::string& name_space = pod.identity->name_space;
  const auto is_overdrawn = [](const auto& quota) {
    return std::ranges::any_of(
        quota->hard, [&](const auto& each) { return quota->used.Get(each.first) > each.second; });
  };
  // Otherwise a pod of the same size fits into what the old one gives back.
  if (!verdict.spec &&
      std::ranges::none_of(snapshot_.All<ResourceQuota>().Under(name_space), is_overdrawn))
    return nullptr;
  const PodSet old = {name_space, {{ShapeOfStored(*pod.spec)}}};
  const PodSet next = {name_space, {{ShapeOfStored(verdict.spec ? *verdict.spec : *pod.spec)}}};
  for (const QuotaRoom& room : QuotaRoomsWithout(snapshot_, next, {}, old)) {
    if (room.sets == 0)
      return *(verdict.refusal_by_quota = &reasons_.emplace_back(ReasonFor(room)));
  }
  return nullptr;
}

}  // namespace plimsoll::internal
