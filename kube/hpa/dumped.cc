#include "kube/hpa/dumped.h"

#include <set>

#include "estimator_core/base/errors.h"
#include "estimator_core/hpa/selection.h"
#include "kube/files/snapshot_file.h"
#include "kube/hpa/custom_targets.h"
#include "kube/hpa/inputs.h"

namespace plimsoll::internal {
namespace {

// Most pods and ReplicaSets have nothing to do with any autoscaler.
void DropWhatNoneScales(kube::HpaObjects& objects) {
  kube::HpaObjects all = objects;
  kube::ReadKeptObjects("", all);
  const hpa::Inputs inputs = kube::InputsFrom(std::move(all), "");
  const std::vector<hpa::Selection> selections = SelectPods(inputs.autoscalers, inputs.pods);
  std::set<kube::HpaObjects::Key> pods;
  std::set<kube::HpaObjects::Key> targets;
  for (size_t i = 0; i < selections.size(); ++i) {
    const hpa::Autoscaler& autoscaler = inputs.autoscalers[i];
    targets.emplace(autoscaler.name_space, autoscaler.target_name);
    for (const hpa::ScaledPod* pod : selections[i].pods)
      pods.emplace(autoscaler.name_space, pod->name);
  }
  std::erase_if(objects.pods, [&](const auto& pod) {
    return !pods.contains(pod.first) && !objects.usage.contains(pod.first);
  });
  std::erase_if(objects.targets, [&](const auto& target) {
    const auto& [name_space, group, kind, name] = target.first;
    return kind == "ReplicaSet" && !targets.contains({name_space, "ReplicaSet/" + name});
  });
}

}  // namespace

absl::StatusOr<kube::HpaObjects> DumpedHpas::Get(ShouldStop should_stop) {
  std::unique_lock lock(mutex_, std::defer_lock);
  while (!lock.try_lock_for(std::chrono::milliseconds(20))) {
    if (should_stop()) return OutOfTime();
  }
  if (!kept_) {
    if (!kube::CanBeReadAgain(paths_))
      return absl::FailedPreconditionError(
          "autoscalers are read from --snapshot when first asked about, so it must be a file");
    kube::HpaObjects objects;
    PLIMSOLL_RETURN_IF_ERROR(kube::ForEachInDump(
        paths_, [&](const std::string& /*file*/, const kube::Manifest& manifest) {
          return should_stop() ? OutOfTime() : objects.Add(manifest);
        }));
    DropWhatNoneScales(objects);
    kept_ = std::move(objects);
  }
  lock.unlock();
  return *kept_;
}

}  // namespace plimsoll::internal
