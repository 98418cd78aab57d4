#include <tuple>

#include "estimator_core/rules/admission/steps.h"
#include "estimator_core/rules/missing.h"

namespace plimsoll {

Refusal ApplyPriorityClass(const Snapshot& snapshot, PodTemplate& pod, int32_t& priority) {
  std::string& name = pod.traits.priority_class;
  const PriorityClass* chosen = snapshot.All<PriorityClass>().Find(name);
  if (name.empty()) {
    NoteIfHidden(snapshot, Kind::kPriorityClass, pod.not_modelled);
    // A race can leave several defaults. The lowest then applies.
    snapshot.All<PriorityClass>().ForEach([&](const PriorityClass& each) {
      if (each.is_default && (chosen == nullptr || std::tie(each.value, each.name) <
                                                       std::tie(chosen->value, chosen->name))) {
        chosen = &each;
      }
    });
  }
  if (chosen != nullptr) {
    name = chosen->name;
    priority = chosen->value;
  } else if (name == "system-cluster-critical" || name == "system-node-critical") {
    // Every cluster has these, even if a dump leaves them out.
    priority = name == "system-node-critical" ? 2'000'001'000 : 2'000'000'000;
  } else if (!name.empty()) {
    return Missing(snapshot, Kind::kPriorityClass, "priorityClass", name, pod.not_modelled);
  }
  return std::nullopt;
}

}  // namespace plimsoll
