#include "estimator_core/rules/admission/priority_class.h"

#include <tuple>

#include "estimator_core/rules/admission/steps.h"
#include "estimator_core/rules/missing.h"

namespace plimsoll {

// A race can leave several defaults. The lowest then applies.
std::string DefaultPriorityClass(const Snapshot& snapshot) {
  const PriorityClass* chosen = nullptr;
  snapshot.All<PriorityClass>().ForEach([&](const PriorityClass& each) {
    if (each.is_default && (chosen == nullptr || std::tie(each.value, each.name) <
                                                     std::tie(chosen->value, chosen->name))) {
      chosen = &each;
    }
  });
  return chosen != nullptr ? chosen->name : "";
}

std::optional<int32_t> PriorityOf(const Snapshot& snapshot, const std::string& priority_class) {
  if (priority_class.empty()) return 0;
  if (const auto* known = snapshot.All<PriorityClass>().Find(priority_class)) return known->value;
  // Every cluster has these, even if a dump leaves them out.
  if (priority_class == "system-cluster-critical") return 2'000'000'000;
  if (priority_class == "system-node-critical") return 2'000'001'000;
  return std::nullopt;
}

Refusal ApplyPriorityClass(const Snapshot& snapshot, PodTemplate& pod, int32_t& priority) {
  std::string& name = pod.traits.priority_class;
  if (name.empty()) {
    NoteIfHidden(snapshot, Kind::kPriorityClass, pod.not_modelled);
    internal::NoteSetAside(snapshot, Kind::kPriorityClass, "", "", pod.not_modelled);
    name = DefaultPriorityClass(snapshot);
  }
  const std::optional<int32_t> known = PriorityOf(snapshot, name);
  if (!known)
    return Missing(snapshot, Kind::kPriorityClass, "priorityClass", name, pod.not_modelled);
  priority = *known;
  const auto* its_class = snapshot.All<PriorityClass>().Find(name);
  const bool class_preempts = its_class == nullptr || its_class->preempts;
  pod.preempts &= class_preempts;
  if (name.empty() && snapshot.Hides(Kind::kPriorityClass)) return std::nullopt;
  const auto contradicts = [&](absl::string_view field) {
    return Reason{
        "priorityClass", name,
        absl::StrCat("the API server would refuse the pod: it sets a ", field,
                     name.empty() ? " and has no PriorityClass that gives it"
                                  : " that is not that of PriorityClass " + Quoted(name))};
  };
  if (pod.stated_priority.value_or(priority) != priority) return contradicts("priority");
  if (pod.stated_preempts.value_or(class_preempts) != class_preempts)
    return contradicts("preemptionPolicy");
  return std::nullopt;
}

}  // namespace plimsoll
