// What is read from an object of each custom kind, and from the files that describe kinds.

#include <gmock/gmock.h>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "estimator_core/base/errors.h"
#include "kube/kinds/file_objects.h"
#include "kube/kinds/kueue.h"
#include "kube/kinds/running_pods.h"
#include "kube/kinds/saved_workloads.h"
#include "test/harness/files.h"

namespace plimsoll::test {
namespace {

using kube::CountedWorkload;
using testing::ElementsAre;
using testing::HasSubstr;

class KindsTest : public testing::Test {
 protected:
  // $1 and $2 stand for templates that request so many CPUs.
  static std::string Expanded(const std::string& text) {
    return absl::StrReplaceAll(
        text, {{"$1", "{spec: {containers: [{name: node, resources: {requests: {cpu: 1}}}]}}"},
               {"$2", "{spec: {containers: [{name: node, resources: {requests: {cpu: 2}}}]}}"}});
  }
  static std::string Object(const std::string& type, const std::string& spec,
                            const std::string& annotations = "") {
    const size_t dot = type.find('.');
    return absl::StrCat("---\napiVersion: ", type.substr(dot + 1),
                        "/v1\nkind: ", type.substr(0, dot), "\nmetadata: {name: x, annotations: {",
                        annotations, "}}\nspec: ", spec, "\n");
  }

  void AddToCluster(const std::string& text) {
    ASSERT_TRUE(kube::ForEachManifestIn(Expanded(text), [&](const kube::Manifest& manifest) {
                  cluster_.Add(kube::KeptObject::From(manifest));
                  return absl::OkStatus();
                }).ok());
  }

  // The first custom workload in the text.
  absl::StatusOr<CountedWorkload> Read(const std::string& text) {
    kube::FileObjects objects(table_);
    kube::WorkloadFiles files;
    files.take_first = [&](const kube::Manifest& manifest, kube::Remarks& /*remarks*/) {
      return objects.Take(manifest, files);
    };
    PLIMSOLL_RETURN_IF_ERROR(kube::LoadWorkloads(dir_.Write("in.yaml", Expanded(text)), files));
    remarks_.clear();
    PLIMSOLL_ASSIGN_OR_RETURN(auto entries, objects.Read("default", cluster_, remarks_));
    if (entries.empty()) return absl::NotFoundError(remarks_.empty() ? "" : remarks_[0].text);
    PLIMSOLL_RETURN_IF_ERROR(kube::UseRunningPods(cluster_, entries[0].workload, remarks_));
    kube::ApplyKueueTopology(cluster_, entries[0].workload, remarks_);
    return entries[0].workload;
  }

  // Such as "2 group: leader 1 x 2, worker 3 x 1+500m", with each container's request.
  static std::string Summary(const absl::StatusOr<CountedWorkload>& workload,
                             const std::string& resource = "cpu") {
    if (!workload.ok()) return std::string(workload.status().message());
    std::vector<std::string> parts;
    for (const CountedWorkload::Part& part : workload->parts) {
      std::vector<std::string> requests;
      for (const k8s::Container& each : part.workload.pod_template().spec().containers()) {
        const auto& all = each.resources().requests();
        requests.push_back(all.contains(resource) ? all.at(resource).string() : "0");
      }
      parts.push_back(absl::StrCat(part.role, part.role.empty() ? "" : " ",
                                   part.workload.replicas(), " x ", absl::StrJoin(requests, "+")));
    }
    return absl::StrCat(workload->replicas, " ", workload->unit.empty() ? "pod" : workload->unit,
                        ": ", absl::StrJoin(parts, ", "));
  }

  // For each part, such as "3: zone x 3, rack x 1".
  static std::vector<std::string> GangsOf(const absl::StatusOr<CountedWorkload>& workload) {
    std::vector<std::string> lines;
    for (const CountedWorkload::Part& part : workload.value().parts) {
      lines.push_back(absl::StrCat(
          part.workload.replicas(), ": ",
          absl::StrJoin(part.workload.gangs(), ", ", [](std::string* out, const v1::Gang& gang) {
            absl::StrAppend(out, gang.name().empty() ? "" : "joint ", gang.topology_keys(0), " x ",
                            gang.pods());
          })));
    }
    return lines;
  }

  std::string ErrorInKinds(const std::string& text) const {
    return std::string(kube::KindTable::Load({dir_.Write("kinds.yaml", text)}).status().message());
  }

  TempDir dir_;
  std::shared_ptr<const kube::KindTable> table_ = kube::KindTable::BuiltIn();
  kube::ObjectStore cluster_;
  kube::Remarks remarks_;
};

constexpr const char* kLws = "LeaderWorkerSet.leaderworkerset.x-k8s.io";
constexpr const char* kJobSet = "JobSet.jobset.x-k8s.io";
constexpr const char* kSpark = "SparkApplication.sparkoperator.k8s.io";
constexpr const char* kFlink = "FlinkDeployment.flink.apache.org";
constexpr const char* kPostgres = "Cluster.postgresql.cnpg.io";
constexpr const char* kTrainJob = "TrainJob.trainer.kubeflow.org";

TEST_F(KindsTest, CountsThePodsOfEachKind) {
  const struct {
    const char* type;
    const char* spec;
    const char* want;
  } cases[] = {
      {"Rollout.argoproj.io", "{template: $1}", "1 pod: 1 x 1"},
      {"CloneSet.apps.kruise.io", "{replicas: 010, template: $2}", "8 pod: 1 x 2"},
      {"StatefulSet.apps.kruise.io", "{replicas: 3, template: $1}", "3 pod: 1 x 1"},
      {"DeploymentConfig.apps.openshift.io", "{selector: {a: b}, template: $1}", "0 pod: 1 x 1"},
      {kLws, "{leaderWorkerTemplate: {workerTemplate: $1}}", "1 group: 1 x 1"},
      {kLws, "{replicas: 2, leaderWorkerTemplate: {size: 4, workerTemplate: $1}}",
       "2 group: 4 x 1"},
      {kLws, "{leaderWorkerTemplate: {size: 4, leaderTemplate: $2, workerTemplate: $1}}",
       "1 group: leader 1 x 2, worker 3 x 1"},
      {kJobSet,
       "{replicatedJobs: [{name: a, template: {spec: {template: $2}}}, {name: b, replicas: 3, "
       "template: {spec: {parallelism: 4, completions: 2, template: $1}}}]}",
       "1 JobSet: a 1 x 2, b 6 x 1"},
      {"RayCluster.ray.io",
       "{headGroupSpec: {template: $2}, workerGroupSpecs: ["
       "{groupName: low, minReplicas: 2, numOfHosts: 4, template: $1}, "
       "{groupName: high, replicas: 9, maxReplicas: 5, template: $1}, "
       "{groupName: none, template: $1}, {groupName: idle, replicas: 2, suspend: true, template: "
       "$1}]}",
       "1 RayCluster: head 1 x 2, low 8 x 1, high 5 x 1"},
      {"RayService.ray.io",
       "{rayClusterConfig: {enableInTreeAutoscaling: true, headGroupSpec: {template: $1}}}",
       "1 RayService: head 1 x 1+500m"},
      {"RayJob.ray.io", "{rayClusterSpec: {headGroupSpec: {template: $1}}}",
       "1 RayJob: head 1 x 1, submitter 1 x 500m"},
      {"RayJob.ray.io",
       "{submissionMode: SidecarMode, rayClusterSpec: {headGroupSpec: {template: $1}}}",
       "1 RayJob: head 1 x 1+500m"},
      {"RayJob.ray.io", "{clusterSelector: {a: b}, submitterPodTemplate: $2}",
       "1 RayJob: submitter 1 x 2"},
      {"PyTorchJob.kubeflow.org",
       "{pytorchReplicaSpecs: {Master: {template: $2}, Worker: {replicas: 3, template: $1}}}",
       "1 PyTorchJob: Master 1 x 2, Worker 3 x 1"},
      {"TFJob.kubeflow.org", "{tfReplicaSpecs: {PS: {template: $2}, Worker: {template: $1}}}",
       "1 TFJob: PS 1 x 2, Worker 1 x 1"},
      {"MPIJob.kubeflow.org",
       "{mpiReplicaSpecs: {Launcher: {template: $2}, Worker: {template: $1}}}",
       "1 MPIJob: Launcher 1 x 2"},
      {"Job.batch.volcano.sh",
       "{tasks: [{name: a, template: $2}, {name: b, replicas: 2, template: $1}]}",
       "1 Job: b 2 x 1"},
      {"ScaledJob.keda.sh", "{jobTargetRef: {parallelism: 3, template: $1}}", "0 Job: 3 x 1"},
      {kSpark, "{driver: {cores: 2, coreRequest: 500m}, executor: {instances: 3, cores: 4}}",
       "1 SparkApplication: driver 1 x 500m, executor 3 x 4"},
      {kSpark,
       "{dynamicAllocation: {enabled: true, minExecutors: 5}, sparkConf: {spark.driver.cores: "
       "'2'}}",
       "1 SparkApplication: driver 1 x 2, executor 5 x 1"},
      {kFlink,
       "{job: {parallelism: 5}, flinkConfiguration: {taskmanager.numberOfTaskSlots: '2'}, "
       "podTemplate: $1, taskManager: {resource: {cpu: 0.5}}}",
       "1 FlinkDeployment: jobManager 1 x 1+1, taskManager 3 x 1+0.5"},
      {"Service.serving.knative.dev",
       "{template: {metadata: {annotations: {autoscaling.knative.dev/minScale: '3'}}, spec: "
       "{containerConcurrency: 1, containers: [{image: a}]}}}",
       "3 pod: 1 x 0+25m"},
      {"InferenceService.serving.kserve.io",
       "{predictor: {minReplicas: 2, model: {resources: {requests: {cpu: 3}}}}}",
       "2 pod: predictor 1 x 3"},
      {"InferenceService.serving.kserve.io",
       "{predictor: {sklearn: {storageUri: a}}, transformer: {minReplicas: 2, containers: [{name: "
       "a}]}}",
       "1 InferenceService: predictor 1 x 1, transformer 2 x 1"},
      {kPostgres, "{instances: 3, resources: {requests: {cpu: 2}}, storage: {size: 1Gi}}",
       "3 pod: 1 x 2"},
  };
  for (const auto& c : cases) EXPECT_EQ(Summary(Read(Object(c.type, c.spec))), c.want) << c.spec;
}

TEST_F(KindsTest, ReadsMemoryInJavasUnits) {
  const auto memory = [&](const char* type, const char* spec) {
    return Summary(Read(Object(type, spec)), "memory");
  };
  EXPECT_THAT(memory(kSpark, "{type: Scala, driver: {memory: 512m}, executor: {memory: 10g}}"),
              HasSubstr("driver 1 x 896Mi, executor 1 x 11264Mi"));
  EXPECT_THAT(memory(kSpark,
                     "{type: Python, driver: {memoryOverhead: '100'}, executor: {memory: 10g}, "
                     "sparkConf: {spark.executor.pyspark.memory: 1g}}"),
              HasSubstr("driver 1 x 1124Mi, executor 1 x 15360Mi"));
  EXPECT_THAT(memory(kFlink,
                     "{jobManager: {resource: {memory: 2048m}}, taskManager: {replicas: 2, "
                     "resource: {memory: 4Gi}}}"),
              HasSubstr("jobManager 1 x 2048Mi, taskManager 2 x 4096Mi"));
}

TEST_F(KindsTest, FollowsReferencesToTheFilesAndThenTheCluster) {
  const std::string rollout =
      Object("Rollout.argoproj.io",
             "{replicas: 4, workloadRef: {apiVersion: apps/v1, kind: Deployment, name: x}}");
  const std::string scaled = Object("ScaledObject.keda.sh", "{scaleTargetRef: {name: x}}");
  EXPECT_THAT(Summary(Read(rollout)),
              HasSubstr("line 5: Rollout \"x\": spec.workloadRef: there is no Deployment"));
  EXPECT_EQ(remarks_.at(0).weight, kube::Remark::Weight::kOmission);
  AddToCluster(Object("Deployment.apps", "{replicas: 7, template: $1}"));
  EXPECT_EQ(Summary(Read(rollout)), "4 pod: 1 x 1");
  EXPECT_EQ(Summary(Read(rollout + Object("Deployment.apps", "{template: $2}"))), "4 pod: 1 x 2");
  EXPECT_EQ(Summary(Read(scaled)), "7 pod: 1 x 1");
  EXPECT_EQ(Read(scaled)->steers->max, 100);
}

TEST_F(KindsTest, SizesATrainJobFromItsRuntime) {
  const auto runtime = [](const char* policy, const char* trainer, const char* other) {
    return Object(
        "ClusterTrainingRuntime.trainer.kubeflow.org",
        absl::StrCat(
            "{mlPolicy: ", policy, ", template: {spec: {replicatedJobs: [{name: ", trainer,
            ", template: {metadata: {labels: {trainer.kubeflow.org/trainjob-ancestor-step: "
            "trainer}}, spec: {template: $1}}}, {name: ",
            other, ", template: {spec: {template: $1}}}]}}}"));
  };
  const std::string torch = runtime("{numNodes: 2}", "node", "setup");
  const std::string sized = Object(
      kTrainJob,
      "{runtimeRef: {name: x}, trainer: {numNodes: 4, resourcesPerNode: {requests: {cpu: 8}}}, "
      "runtimePatches: [{trainingRuntimeSpec: {template: {spec: {replicatedJobs: [{name: node, "
      "template: {spec: {template: {spec: {nodeSelector: {pool: gpu}}}}}}]}}}}]}");
  EXPECT_EQ(Summary(Read(Object(kTrainJob, "{runtimeRef: {name: x}}") + torch)),
            "1 TrainJob: node 2 x 1, setup 1 x 1");
  ASSERT_EQ(Summary(Read(sized + torch)), "1 TrainJob: node 4 x 8, setup 1 x 1");
  EXPECT_EQ(Read(sized + torch)->parts[0].workload.pod_template().spec().node_selector().at("pool"),
            "gpu");
  EXPECT_EQ(Summary(Read(sized + runtime("{mpi: {runLauncherAsNode: true}}", "launcher", "node"))),
            "1 TrainJob: launcher 1 x 8, node 3 x 8");
}

TEST_F(KindsTest, FormsTheGangsOfExclusiveTopologies) {
  const auto lws = [&](int size, const std::string& policy) {
    return Read(Object(kLws,
                       absl::StrCat("{leaderWorkerTemplate: {size: ", size, ", subGroupPolicy: {",
                                    policy, "}, workerTemplate: $1}}"),
                       "leaderworkerset.sigs.k8s.io/exclusive-topology: zone, "
                       "leaderworkerset.sigs.k8s.io/subgroup-exclusive-topology: rack"));
  };
  EXPECT_THAT(GangsOf(lws(6, "subGroupSize: 2")),
              ElementsAre("1: joint zone x 1, joint rack x 1", "1: joint zone x 1, joint rack x 1",
                          "4: joint zone x 4, rack x 2"));
  EXPECT_THAT(GangsOf(lws(5, "subGroupSize: 2")),
              ElementsAre("1: joint zone x 1, joint rack x 1", "2: joint zone x 2, joint rack x 2",
                          "2: joint zone x 2, rack x 2"));
  EXPECT_THAT(GangsOf(lws(5, "subGroupSize: 2, subGroupPolicyType: LeaderExcluded")),
              ElementsAre("1: joint zone x 1", "4: joint zone x 4, rack x 2"));
  EXPECT_THAT(Summary(lws(5, "subGroupSize: 3")), HasSubstr("subGroupSize: must divide"));
  EXPECT_THAT(GangsOf(Read(Object(kJobSet,
                                  "{replicatedJobs: [{name: a, replicas: 3, template: {spec: "
                                  "{parallelism: 2, template: $1}}}, "
                                  "{name: b, template: {metadata: {annotations: "
                                  "{alpha.jobset.sigs.k8s.io/exclusive-topology: "
                                  "zone}}, spec: {template: $1}}}]}",
                                  "alpha.jobset.sigs.k8s.io/exclusive-topology: rack"))),
              ElementsAre("6: rack x 2", "1: zone x 1"));
}

TEST_F(KindsTest, GivesKueueWholePodSetsAndTheirLevels) {
  const std::string pods =
      "{metadata: {annotations: {kueue.x-k8s.io/podset-required-topology: rack, "
      "kueue.x-k8s.io/podset-group-name: g}}, spec: {containers: [{name: a}]}}";
  const std::string clones =
      Object("CloneSet.apps.kruise.io", "{replicas: 4, template: " + pods + "}");
  EXPECT_EQ(Summary(Read(clones)), "1 CloneSet: 4 x 0");
  EXPECT_THAT(remarks_.at(0).text, HasSubstr("is taken to be one domain"));
  AddToCluster(Object("Topology.kueue.x-k8s.io",
                      "{levels: [{nodeLabel: block}, {nodeLabel: rack}, {nodeLabel: host}]}"));
  EXPECT_THAT(Read(clones)->parts[0].workload.topology_levels(), ElementsAre("block", "rack"));

  const auto groups =
      Read(Object(kLws, absl::StrCat("{leaderWorkerTemplate: {size: 3, leaderTemplate: ", pods,
                                     ", workerTemplate: ", pods, "}}")))
          ->Times(2);
  ASSERT_EQ(groups->size(), 4);
  const auto group_of = [&](int i) {
    return groups->at(i).pod_template().metadata().annotations().at(
        "kueue.x-k8s.io/podset-group-name");
  };
  EXPECT_EQ(groups->at(3).replicas(), 2);
  EXPECT_EQ(group_of(0), group_of(1));
  EXPECT_NE(group_of(1), group_of(2));
}

TEST_F(KindsTest, PrefersARunningPodToAnEstimate) {
  const std::string cluster =
      Object(kPostgres, "{resources: {requests: {cpu: 1}}, storage: {size: 1Gi}}");
  EXPECT_THAT(Read(cluster)->parts[0].workload.not_modelled(),
              ElementsAre(HasSubstr("an estimate")));
  AddToCluster(R"(
{apiVersion: v1, kind: Pod, metadata: {name: x-1, labels: {cnpg.io/cluster: x, cnpg.io/podRole: instance}},
 spec: {nodeName: a, volumes: [{name: pgdata, persistentVolumeClaim: {claimName: x-1}}],
        containers: [{resources: {requests: {cpu: 1}}}, {resources: {requests: {cpu: 200m}}}]}})");
  ASSERT_EQ(Summary(Read(cluster)), "1 pod: 1 x 1+200m");
  const v1::Workload copy = Read(cluster)->parts[0].workload;
  EXPECT_EQ(copy.pod_template().spec().node_name(), "");
  EXPECT_FALSE(copy.pod_template().spec().volumes(0).inlined().has_persistent_volume_claim());
  EXPECT_EQ(copy.volume_claim_templates_size(), 1);
  EXPECT_EQ(Summary(Read(Object(kPostgres, "{resources: {requests: {cpu: 4}}}"))), "1 pod: 1 x 4")
      << "the file asks for more than runs";
}

TEST_F(KindsTest, RefusesABadObjectWithItsLine) {
  const struct {
    const char* type;
    const char* spec;
    const char* want;
  } cases[] = {
      {"Rollout.argoproj.io", "\n  template: $1\n  replica: 3",
       "in.yaml: line 7: Rollout \"x\": spec.replica: is not read; did you mean replicas?"},
      {"Rollout.argoproj.io", "{replicas: -1, template: $1}",
       "spec.replicas: must be a whole number"},
      {"Rollout.argoproj.io", "{replicas: 1}", "line 5: Rollout \"x\": spec.template: is missing"},
      {"Rollout.argoproj.io", "\n  template:\n    spec:\n      containers: [{resource: {}}]",
       "line 8: Rollout \"x\": in spec.template: spec.containers[0].resource: is no field"},
      {"Rollout.argoproj.io", "{template: {spec: {}}}",
       "spec.template.spec.containers: must not be empty"},
      {kLws, "{leaderWorkerTemplate: {size: 0, workerTemplate: $1}}", "size: must be at least 1"},
      {kJobSet, "{}", "has no pod template where its kind keeps them"},
      {kJobSet, "{replicatedJobs: 3}", "spec.replicatedJobs: must be a list"},
      {kJobSet,
       "{replicatedJobs: [{replicas: 2000, template: {spec: {parallelism: 2000, template: $1}}}]}",
       "asks for 4000000 pods, and the limit is 1000000"},
      {kSpark, "{driver: {memory: lots}}", "spec.driver.memory: must be a size such as 512m"},
      {kPostgres, "{storage: {size: big}}", "in its pods: claims[0]"},
  };
  for (const auto& c : cases) EXPECT_THAT(Summary(Read(Object(c.type, c.spec))), HasSubstr(c.want));
}

TEST_F(KindsTest, ReadsTheFirstFormatOfKindsFiles) {
  table_ = kube::KindTable::Load({SourcePath("test/formats/workload-kinds-1.yaml")}).value();
  EXPECT_EQ(Summary(Read(Object("Site.example.com", "{pod: $1}"))), "2 pod: 1 x 1");
  const auto pipeline =
      Read(Object("Pipeline.example.com",
                  "{plan: {boss: {usual: $2}, retries: {pool: 1}, stages: [{title: Map, width: 9, "
                  "most: 3, pod: "
                  "$1}, {title: reduce, pod: $1}, {title: idle, skip: true, pod: $1}]}}"));
  ASSERT_EQ(Summary(pipeline), "1 Pipeline: boss 1 x 2, Map 6 x 1, reduce 4 x 1");
  EXPECT_EQ(pipeline->parts[1].identity.at("example.com/stage"), "map");
  EXPECT_THAT(pipeline->parts[0].workload.not_modelled(), ElementsAre("the pool for retries"));
  EXPECT_EQ(Summary(Read(Object("Shard.example.com", "{shards: 2, size: {requests: {cpu: 5}}}"))),
            "2 shard: 3 x 5");
  EXPECT_THAT(Summary(Read(Object("Shard.example.com", "{}"))),
              HasSubstr("spec.shards: is missing"));
  for (const char* name : {"st", "site", "Sites.example.com", "sites.v1.example.com"})
    EXPECT_EQ(table_->FindByName(name).value(), table_->Find({"example.com", "Site"})) << name;
  EXPECT_EQ(table_->FindByName("sites.other.com").value(), nullptr);
}

TEST_F(KindsTest, RefusesSlipsInAKindsFile) {
  const std::string head = "apiVersion: plimsoll/v1\nkind: WorkloadKinds\nkinds:\n";
  const std::string site = head + "- group: example.com\n  kind: Site\n";
  const std::string pods = "  pods: [{template: pod}]\n";
  const std::pair<std::string, const char*> cases[] = {
      {site + pods + "  replica: copies",
       "kinds.yaml: line 7: kinds[0].replica: is no key; did you mean replicas?"},
      {site + pods + "  replicas: {path: a, defualt: 1}", "did you mean default?"},
      {site + pods + "  kind: Other", "key \"kind\" appears twice"},
      {site + pods + site.substr(head.size()) + pods, "Site.example.com is described twice"},
      {site, "kinds[0].pods: is missing"},
      {site + "  pods: [{count: 2}]", "needs a template"},
      {site + "  pods: [{template: 'pods[0].template'}]", "must be keys with dots between them"},
      {site + "  pods: [{template: a, labels: {a: '{nmae}'}}]", "may hold only {name}"},
      {head + "- {group: example.com/v1, kind: Site}", "must be an API group without its version"},
      {head + "- {kind: Site}", "kinds[0].group: is missing"},
      {head, "holds no kind"},
      {"apiVersion: plimsoll/v2\nkind: WorkloadKinds", "is the file for a newer Plimsoll?"},
      {"kinds: []", "expected apiVersion: plimsoll/v1 and kind: WorkloadKinds"},
  };
  for (const auto& [text, want] : cases) EXPECT_THAT(ErrorInKinds(text), HasSubstr(want));
}

TEST_F(KindsTest, SavesPodsAndNothingElse) {
  AddToCluster(
      Object(kLws,
             "{replicas: 2, leaderWorkerTemplate: {size: 3, leaderTemplate: $2, workerTemplate: "
             "{spec: {containers: [{name: a, env: [{name: KEY, value: hunter2}]}]}}}}",
             "leaderworkerset.sigs.k8s.io/exclusive-topology: rack"));
  const std::string saved =
      kube::FormatYaml(kube::SaveWorkloads(*table_, cluster_).manifests.at(0));
  EXPECT_THAT(saved, testing::Not(HasSubstr("hunter2")));
  AddToCluster(saved);
  const auto again = kube::ReadSavedWorkload(
      cluster_.Get({"leaderworkerset.x-k8s.io", "LeaderWorkerSet"}, "default", "x").value());
  EXPECT_EQ(Summary(again), "2 group: leader 1 x 2, worker 2 x 0");
  EXPECT_THAT(GangsOf(again), ElementsAre("1: joint rack x 1", "2: joint rack x 2"));
}

}  // namespace
}  // namespace plimsoll::test
