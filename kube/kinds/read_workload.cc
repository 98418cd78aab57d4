#include "kube/kinds/read_workload.h"

#include <algorithm>
#include <array>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "estimator_core/base/errors.h"
#include "kube/convert/pod_template.h"
#include "kube/convert/request_limits.h"
#include "kube/kinds/arithmetic.h"
#include "kube/kinds/saved_workloads.h"

namespace plimsoll::kube {
namespace {

struct Arithmetic {
  absl::string_view kind;
  void (*read)(ObjectReader&);
};

constexpr auto kArithmetic = std::to_array<Arithmetic>({
    {"Rollout.argoproj.io", ReadArgoRollout},
    {"LeaderWorkerSet.leaderworkerset.x-k8s.io", ReadLeaderWorkerSet},
    {"JobSet.jobset.x-k8s.io", ReadJobSet},
    {"TrainJob.trainer.kubeflow.org", ReadTrainJob},
    {"RayCluster.ray.io", ReadRayCluster},
    {"RayService.ray.io", ReadRayCluster},
    {"RayJob.ray.io", ReadRayJob},
    {"Job.batch.volcano.sh", ReadVolcanoJob},
    {"ScaledJob.keda.sh", ReadScaledJob},
    {"ScaledObject.keda.sh", ReadScaledObject},
    {"SparkApplication.sparkoperator.k8s.io", ReadSparkApplication},
    {"FlinkDeployment.flink.apache.org", ReadFlinkDeployment},
    {"Service.serving.knative.dev", ReadKnativeService},
    {"InferenceService.serving.kserve.io", ReadInferenceService},
    {"Cluster.postgresql.cnpg.io", ReadPostgresCluster},
});

// Drops the parts with no pods, names the others, and checks them as they have become.
void FinishParts(ObjectReader& reader) {
  CountedWorkload& out = reader.out;
  if (out.parts.empty() && !out.is_proxy() && !reader.may_have_no_pods)
    reader.Fail(reader.spec(), "has no pod template where its kind keeps them");
  std::erase_if(out.parts, [](const auto& each) { return each.workload.replicas() == 0; });
  int64_t pods = 0;
  for (CountedWorkload::Part& part : out.parts) {
    v1::Workload& workload = part.workload;
    pods += workload.replicas();
    workload.set_namespace_(out.name_space);
    if (workload.name().empty())
      workload.set_name(out.parts.size() == 1 ? out.name : absl::StrCat(out.name, "/", part.role));
    // A gang's name joins the pods of one object only.
    for (v1::Gang& gang : *workload.mutable_gangs()) {
      if (!gang.name().empty())
        gang.set_name(absl::StrCat(out.name_space, "/", out.name, " ", gang.name()));
    }
    for (const std::string& what : reader.not_modelled) workload.add_not_modelled(what);
    if (workload.pod_template().spec().containers().empty() && !out.estimate.empty()) continue;
    PodTemplate converted;
    absl::Status status = ConvertPodTemplate(workload.pod_template(), converted);
    status.Update(ConvertClaimTemplates("claims", workload, converted));
    if (!status.ok())
      reader.Fail(reader.spec(), absl::StrCat("in its ", part.role, part.role.empty() ? "" : " ",
                                              "pods: ", status.message()));
  }
  reader.Limited(reader.spec(), pods);
}

}  // namespace

absl::StatusOr<CountedWorkload> ReadCustomWorkload(const KeptObject& object, const KindTable& table,
                                                   ObjectSource& others, Remarks& remarks) {
  if (object.is_saved) return ReadSavedWorkload(object);
  const KindEntry* entry = table.Find(object.type);
  if (entry == nullptr) {
    return absl::FailedPreconditionError(absl::StrCat(
        "the kind ", FullNameOf(object.type), " is unknown; --workload-kinds can describe it"));
  }
  ObjectReader reader(object, *entry, table, others);
  const std::string kind = FullNameOf(object.type);
  const auto* own = std::ranges::find(kArithmetic, absl::string_view(kind), &Arithmetic::kind);
  if (entry->is_built_in && own != kArithmetic.end()) {
    own->read(reader);
  } else {
    reader.ReadParts();
  }
  if (reader.status().ok()) FinishParts(reader);
  const std::string source = object.file.empty() ? "" : object.file + ": ";
  if (!reader.status().ok())
    return absl::Status(reader.status().code(), absl::StrCat(source, reader.status().message()));
  for (const Remark& remark : reader.remarks()) {
    const std::string text = source + remark.text;
    // Two parts may be from one template.
    if (std::ranges::count(remarks, text, &Remark::text) == 0)
      remarks.push_back({remark.weight, text});
  }
  return std::move(reader.out);
}

}  // namespace plimsoll::kube
