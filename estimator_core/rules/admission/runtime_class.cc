#include "estimator_core/rules/admission/steps.h"
#include "estimator_core/rules/missing.h"

namespace plimsoll {

Refusal ApplyRuntimeClass(const Snapshot& snapshot, PodTemplate& pod) {
  const std::string& name = pod.runtime_class;
  const auto refuse = [&](absl::string_view why) {
    return Reason{"runtimeClass", name, std::string(why)};
  };
  const RuntimeClass* runtime = snapshot.All<RuntimeClass>().Find(name);
  if (!name.empty() && runtime == nullptr) {
    return Missing(snapshot, Kind::kRuntimeClass, "runtimeClass", name, pod.not_modelled);
  }
  ResourceList& overhead = pod.resources.overhead;
  if (!overhead.empty() && (runtime == nullptr || overhead != runtime->overhead)) {
    return refuse("the pod sets an overhead that is not its RuntimeClass's");
  }
  if (runtime == nullptr) return std::nullopt;

  overhead = runtime->overhead;
  for (const auto& [key, value] : runtime->node_selector) {
    if (pod.constraints.node_selector.emplace(key, value).first->second != value) {
      return refuse(absl::StrCat("RuntimeClass ", Quoted(name),
                                 " and the pod select different values of ", Quoted(key)));
    }
  }
  pod.constraints.tolerations.insert(pod.constraints.tolerations.end(),
                                     runtime->tolerations.begin(), runtime->tolerations.end());
  return std::nullopt;
}

}  // namespace plimsoll
