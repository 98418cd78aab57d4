// KubeRay's kinds. The sizes are those of the containers that its operator adds.
#include "kube/kinds/arithmetic.h"
#include "kube/kinds/pod_edits.h"

namespace plimsoll::kube {
namespace {

void AddSubmitter(CountedWorkload::Part& part) {
  SetResources(
      {{"cpu", "500m"}, {"memory", "200Mi"}}, {{"cpu", "1"}, {"memory", "1Gi"}},
      ContainerNamed("ray-job-submitter", *part.workload.mutable_pod_template()->mutable_spec()));
}

}  // namespace

void ReadRayCluster(ObjectReader& reader) {
  reader.ReadParts();
  const Field scales = reader.Follow(reader.base(), "enableInTreeAutoscaling");
  if (reader.out.parts.empty() || !reader.Truth(scales)) return;
  k8s::Container& autoscaler = ContainerNamed(
      "autoscaler", *reader.out.parts[0].workload.mutable_pod_template()->mutable_spec());
  const Amounts usual = {{"cpu", "500m"}, {"memory", "512Mi"}};
  SetResources(usual, usual, autoscaler);
  reader.Into(reader.base()["autoscalerOptions.resources"], *autoscaler.mutable_resources());
  reader.Tell(Remark::Weight::kNote, scales,
              "its workers are counted at their replicas, and may grow to their maxReplicas");
}

void ReadRayJob(ObjectReader& reader) {
  const Field selector = reader.spec()["clusterSelector"];
  reader.may_have_no_pods = !reader.Entries(selector).empty();
  if (reader.may_have_no_pods) {
    reader.Tell(Remark::Weight::kNote, selector,
                "it uses a cluster that runs, which is not counted");
  } else {
    ReadRayCluster(reader);
  }
  const Field stated = reader.Follow(reader.spec(), "submissionMode");
  const std::string mode = reader.Text(stated);
  if (mode == "SidecarMode") {
    if (!reader.out.parts.empty()) AddSubmitter(reader.out.parts[0]);
  } else if (mode.empty() || mode == "K8sJobMode") {
    CountedWorkload::Part& submitter = reader.out.parts.emplace_back();
    submitter.role = "submitter";
    submitter.workload.set_replicas(1);
    const Field own = reader.Follow(reader.spec(), "submitterPodTemplate");
    own.is_set() ? reader.ReadTemplate(own, submitter) : AddSubmitter(submitter);
  } else if (mode != "HTTPMode" && mode != "InteractiveMode") {
    reader.Fail(stated, "is not one of K8sJobMode, HTTPMode, InteractiveMode, SidecarMode");
  }
}

}  // namespace plimsoll::kube
