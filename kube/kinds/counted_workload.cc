#include "kube/kinds/counted_workload.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "estimator_core/base/errors.h"
#include "kube/convert/request_limits.h"
#include "kube/convert/workloads.h"

namespace plimsoll::kube {

CountedWorkload CountedWorkload::From(Kind kind, v1::Workload workload) {
  const KindNames& names = NamesOf(kind);
  CountedWorkload counted{.type = {std::string(names.group), std::string(names.kind)},
                          .name_space = workload.namespace_(),
                          .name = workload.name(),
                          .replicas = workload.replicas()};
  workload.set_replicas(1);
  counted.parts.push_back({.workload = std::move(workload)});
  return counted;
}

absl::StatusOr<std::vector<v1::Workload>> CountedWorkload::Times(int64_t units) const {
  // Kueue's annotations are about all the replicas of a workload, so each unit needs its own.
  const bool is_one_by_one = !unit.empty() && std::ranges::any_of(parts, [](const Part& each) {
    return HasPodSetAnnotations(each.workload);
  });
  const int64_t copies = is_one_by_one ? units : 1;
  if (copies * std::ssize(parts) > static_cast<int64_t>(kMaxPlannedWorkloads)) {
    return absl::InvalidArgumentError(absl::StrCat(Title(), " has ", copies * std::ssize(parts),
                                                   " pod sets, and the limit is ",
                                                   kMaxPlannedWorkloads));
  }
  std::vector<v1::Workload> workloads;
  for (int64_t copy = 0; copy < copies; ++copy) {
    const std::string scope = absl::StrCat(type.kind, "/", name_space, "/", name, "/", copy, "/");
    for (const Part& part : parts) {
      v1::Workload& workload = workloads.emplace_back(part.workload);
      const int64_t pods = workload.replicas() * (units / copies);
      if (pods > INT32_MAX)
        return absl::InvalidArgumentError(absl::StrCat(Title(), " has too many pods: ", pods));
      workload.set_replicas(static_cast<int32_t>(pods));
      // A name joins the pods of one copy only.
      for (v1::Gang& gang : *workload.mutable_gangs()) {
        if (!gang.name().empty()) gang.set_name(scope + gang.name());
      }
      auto& annotations =
          *workload.mutable_pod_template()->mutable_metadata()->mutable_annotations();
      const auto group = annotations.find(absl::StrCat(kPodSetPrefix, "group-name"));
      if (unit.empty() || group == annotations.end()) continue;
      // The estimator joins the pod sets that agree on both.
      group->second.insert(0, scope);
      workload.set_name(name);
    }
  }
  return workloads;
}

std::string CountedWorkload::Title() const { return absl::StrCat(type.kind, " ", Quoted(name)); }

void CountedWorkload::MakeWhole() {
  for (Part& part : parts) part.workload.set_replicas(part.workload.replicas() * replicas);
  replicas = 1;
  unit = type.kind;
  is_whole = true;
}

}  // namespace plimsoll::kube
