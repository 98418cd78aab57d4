#include "kube/kinds/kinds_file.h"

namespace plimsoll::kube {

// What a path cannot say of a kind is in arithmetic.h.
absl::string_view BuiltInKindsText() {
  return R"yaml(
apiVersion: plimsoll/v1
kind: WorkloadKinds
kinds:
- group: argoproj.io
  kind: Rollout
  names: [rollouts, ro]
  replicas: &one {path: replicas, default: 1}
  pods: [{template: template}]

- group: apps.kruise.io
  kind: CloneSet
  names: [clonesets, clone]
  replicas: *one
  pods: &stateful [{template: template, claimTemplates: volumeClaimTemplates}]

- group: apps.kruise.io
  kind: StatefulSet
  names: [statefulsets, sts, asts]
  replicas: *one
  pods: *stateful
  notModelled: {reserveOrdinals: the ordinals that it skips (reserveOrdinals)}

- group: apps.openshift.io
  kind: DeploymentConfig
  names: [deploymentconfigs, dc]
  replicas: {path: replicas, default: 0}
  pods: [{template: template}]

- group: leaderworkerset.x-k8s.io
  kind: LeaderWorkerSet
  names: [leaderworkersets, lws]
  replicas: *one
  unit: group
  pods:
  - role: leader
    at: leaderWorkerTemplate
    template: [leaderTemplate, workerTemplate]
    claimTemplates: volumeClaimTemplates
    labels:
      leaderworkerset.sigs.k8s.io/name: "{name}"
      leaderworkerset.sigs.k8s.io/worker-index: "0"
  - role: worker
    at: leaderWorkerTemplate
    template: workerTemplate
    claimTemplates: volumeClaimTemplates
    count: {path: size, default: 1, minus: 1}
    labels: {leaderworkerset.sigs.k8s.io/name: "{name}"}

- group: jobset.x-k8s.io
  kind: JobSet
  names: [jobsets, js]
  pods: &jobs
  - each: replicatedJobs
    roleFrom: name
    template: template.spec.template
    count:
    - *one
    - {path: template.spec.parallelism, default: 1, atMost: template.spec.completions}
    labels:
      jobset.sigs.k8s.io/jobset-name: "{name}"
      jobset.sigs.k8s.io/replicatedjob-name: "{role}"
  notModelled: &claims {volumeClaimPolicies: the claims of volumeClaimPolicies}

# These paths are of its runtime.
- group: trainer.kubeflow.org
  kind: TrainJob
  names: trainjobs
  under: spec.template.spec
  pods: *jobs
  notModelled: *claims

- group: ray.io
  kind: RayCluster
  names: rayclusters
  pods: &ray
  - role: head
    template: headGroupSpec.template
    labels: {ray.io/cluster: "{name}", ray.io/node-type: head, ray.io/group: headgroup}
  - each: workerGroupSpecs
    roleFrom: groupName
    template: template
    count:
    - {path: replicas, default: 0, atLeast: minReplicas, atMost: maxReplicas}
    - {path: numOfHosts, default: 1}
    unless: suspend
    labels: {ray.io/cluster: "{name}", ray.io/node-type: worker, ray.io/group: "{role}"}

- {group: ray.io, kind: RayJob, names: rayjobs, under: spec.rayClusterSpec, pods: *ray}

- {group: ray.io, kind: RayService, names: rayservices, under: spec.rayClusterConfig, pods: *ray}

- group: kubeflow.org
  kind: PyTorchJob
  names: pytorchjobs
  scaledRole: Worker
  pods:
  - each: pytorchReplicaSpecs
    template: template
    count: *one
    labels: &training
      training.kubeflow.org/job-name: "{name}"
      training.kubeflow.org/replica-type: "{lowerRole}"

- group: kubeflow.org
  kind: TFJob
  names: tfjobs
  pods: [{each: tfReplicaSpecs, template: template, count: *one, labels: *training}]

- group: kubeflow.org
  kind: MPIJob
  names: mpijobs
  pods:
  - each: mpiReplicaSpecs
    template: template
    count: {path: replicas, default: 1, defaultFor: {Worker: 0}}
    labels:
      training.kubeflow.org/job-name: "{name}"
      training.kubeflow.org/job-role: "{lowerRole}"

- group: batch.volcano.sh
  kind: Job
  names: [jobs, vcjob, vj]
  pods:
  - each: tasks
    roleFrom: name
    template: template
    count: {path: replicas, default: 0}
    labels: {volcano.sh/job-name: "{name}", volcano.sh/task-spec: "{role}"}
    notModelled: {partitionPolicy: Volcano's partitionPolicy}
  notModelled:
    networkTopology: Volcano's networkTopology
    volumes: the volumes that Volcano adds to each pod

- group: keda.sh
  kind: ScaledJob
  names: [scaledjobs, sj]
  replicas: &keda {path: minReplicaCount, default: 0, atMost: maxReplicaCount}
  unit: Job
  pods:
  - at: jobTargetRef
    template: template
    count: {path: parallelism, default: 1, atMost: completions}
    labels: {scaledjob.keda.sh/name: "{name}"}

# Its pods are those of its target.
- group: keda.sh
  kind: ScaledObject
  names: [scaledobjects, so]
  replicas: *keda
  pods: [{template: template}]

- group: sparkoperator.k8s.io
  kind: SparkApplication
  names: [sparkapplications, sparkapp]
  estimate: Spark's own configuration
  pods:
  - role: driver
    labels: &spark {sparkoperator.k8s.io/app-name: "{name}", spark-role: "{role}"}
  - {role: executor, count: {path: executor.instances, default: 1}, labels: *spark}
  notModelled: {batchScheduler: another scheduler (batchScheduler)}

- group: flink.apache.org
  kind: FlinkDeployment
  names: [flinkdeployments, flinkdep]
  estimate: the Flink operator's defaults
  pods:
  - role: jobManager
    count: {path: jobManager.replicas, default: 1}
    labels: &flink {app: "{name}", component: "{lowerRole}"}
  - {role: taskManager, count: {path: taskManager.replicas, default: 0}, labels: *flink}

- group: serving.knative.dev
  kind: Service
  names: [services, kservice, ksvc]
  replicas: 1
  estimate: Knative's default requests and the size of its proxy
  pods: [{template: template, labels: {serving.knative.dev/service: "{name}"}}]

- group: serving.kserve.io
  kind: InferenceService
  names: [inferenceservices, isvc]
  estimate: what KServe and the ServingRuntime add
  pods:
  - role: predictor
    at: predictor
    count: &least {path: minReplicas, default: 1}
    labels: &kserve {serving.kserve.io/inferenceservice: "{name}", component: "{role}"}
  - {role: transformer, at: transformer, count: *least, labels: *kserve}
  - {role: explainer, at: explainer, count: *least, labels: *kserve}

- group: postgresql.cnpg.io
  kind: Cluster
  names: clusters
  replicas: {path: instances, default: 1}
  estimate: the containers that CloudNativePG's plugins add
  pods:
  - resources: resources
    labels: {cnpg.io/cluster: "{name}", cnpg.io/podRole: instance}
)yaml";
}

}  // namespace plimsoll::kube
