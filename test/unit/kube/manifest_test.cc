#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "kube/files/snapshot_file.h"
#include "kube/files/workload_file.h"
#include "test/harness/builders.h"
#include "test/harness/files.h"
#include "test/harness/matchers.h"

namespace plimsoll::test {
namespace {

constexpr const char* kNode =
    "apiVersion: v1\nkind: Node\nmetadata: {name: n}\nstatus:\n  allocatable: {cpu: 4, pods: "
    "110}\n";

absl::StatusOr<int> CpusFreeIn(const std::string& dump) {
  const TempDir dir;
  const auto snapshot = kube::LoadSnapshotFile(dir.Write("dump.yaml", dump), kAllKinds);
  if (!snapshot.ok()) return snapshot.status();
  return Replicas(**snapshot, "cpu=1");
}

absl::StatusOr<std::vector<kube::WorkloadManifest>> Load(const std::string& path) {
  kube::WorkloadFiles files;
  absl::Status status = kube::LoadWorkloads(path, files);
  if (!status.ok()) return status;
  return files.workloads;
}

std::string Utf16(const std::string& ascii) {
  std::string wide = "\xFF\xFE";
  for (const char c : ascii) wide += {c, '\0'};
  return wide;
}

TEST(SnapshotFile, ReadsADumpHoweverItWasSaved) {
  const std::string json_node =
      R"({"metadata":{"name":"n"},"status":{"allocatable":{"cpu":"4","pods":110}})";
  const std::string dumps[] = {
      kNode,
      absl::StrReplaceAll(kNode, {{"\n", "\r\n"}}),
      absl::StrCat("\xEF\xBB\xBF", kNode),
      Utf16(kNode),

      absl::StrReplaceAll(kNode, {{"cpu: 4", "cpu: 5, cpu: 4"}}),
      absl::StrCat(kNode,
                   "---\n{apiVersion: a.io/v1, kind: Menu, items: [a, b], spec: {a: 1, a: 2}}"),
      absl::StrCat("---\n# nothing\n---\napiVersion: v1\nkind: Service\n---\n", kNode, "---\n"),
      absl::StrCat(kNode, "---\n", kNode),
      absl::StrCat(kNode, "spec:\n  taints:\n"),
      absl::StrReplaceAll(kNode, {{"allocatable", "capacity"}}),
      absl::StrCat(kNode, "---\napiVersion: longhorn.io/v1\nkind: Node\nstatus: 5\n"),
      absl::StrCat(R"({"apiVersion":"v1","items":[)", json_node,
                   R"(,"apiVersion":"v1","kind":"Node"}],"kind":"List"})"),
      absl::StrCat("{\n\t\"kind\": \"NodeList\",\n\t\"apiVersion\": \"v1\",\n\t\"items\": [",
                   json_node, "}]}"),
      absl::StrCat(
          "apiVersion: v1\nkind: List\nitems:\n- {apiVersion: v1, kind: NodeList, items: [",
          json_node, "}]}"),
      R"(
apiVersion: v1
kind: List
items:
- &node {apiVersion: v1, kind: Node, metadata: {name: a}, status: {capacity: &size {cpu: 1, pods: 9}}}
- <<: *node
  metadata: {name: b}
  status: {capacity: {<<: [*size], cpu: 3}}
)",
  };
  for (const std::string& dump : dumps) EXPECT_THAT(CpusFreeIn(dump), Gives(4)) << dump;
}

TEST(SnapshotFile, AWrittenPodGetsItsRequestsFromItsLimits) {
  EXPECT_THAT(CpusFreeIn(absl::StrCat(kNode, R"(---
{apiVersion: v1, kind: Pod, metadata: {name: p},
 spec: {nodeName: n, containers: [{resources: {limits: {cpu: 3}}}]}})")),
              Gives(1));
}

TEST(SnapshotFile, NamesTheLineAndTheCause) {
  const struct {
    std::string dump;
    const char* want;
  } cases[] = {
      {"", "dump.yaml: holds no Kubernetes object"},
      {"{apiVersion: v1, kind: List, metadata: {annotations: {plimsoll/format: '2'}}}",
       "a newer Plimsoll"},

      {"{apiVersion: v1, kind: ResourceQuota, metadata: {name: q}, spec: {hard: {pods: 1}}}",
       "status: is missing"},
      {"NAME STATUS\nn1 Ready\n", "line 1: expected a Kubernetes object"},
      {"apiVersion: v1\nitems:\n- {apiVersion: v1, kind: Node, metadata: {name: n}}\n",
       "is the file whole?"},
      {"{apiVersion: v1, kind: PodList, metadata: {continue: abc}, items: []}", "first page"},
      {absl::StrCat(kNode, kNode),
       "line 6: key \"apiVersion\" appears twice; is a --- line missing?"},
      {absl::StrReplaceAll(kNode, {{"cpu: 4", "memory: 2GB"}}),
       "line 5: status.allocatable.memory: \"2GB\" is not a quantity"},
      {absl::StrReplaceAll(kNode, {{"cpu: 4", "cpu: -4"}}),
       "status.allocatable[\"cpu\"]: must not be negative"},
      {absl::StrReplaceAll(kNode, {{"name: n", ""}}), "metadata.name: is missing"},
      {absl::StrCat(kNode, "spec: {taints: none}"), "line 6: spec.taints: must be a list"},
      {absl::StrCat(kNode, "spec: {unschedulable: maybe}"), "must be true or false"},
      {absl::StrCat(kNode, "spec: {taints: [{key: a, effect: Never}]}"),
       "line 6: Node \"n\": spec.taints[0].effect: \"Never\""},
      {absl::StrCat(kNode, "spec: {{ .Values.spec }}"), "not yet rendered"},
      {"a: [1,\n", "line 2: did not find expected"},
      {"a: &a [*a]", "no anchor \"a\""},
      {std::string("\x1f\x8b\x08\0", 4), "gzip file's name must end in .gz"},
      {std::string(200, '['), "nested more than 100 levels"},
  };
  for (const auto& c : cases) EXPECT_THAT(CpusFreeIn(c.dump), IsInvalid(c.want)) << c.dump;
  EXPECT_THAT(kube::LoadSnapshotFile("/no/such/file", kAllKinds),
              Fails(absl::StatusCode::kNotFound, "/no/such/file"));
}

TEST(SnapshotFile, RefusesAliasesThatExpandWithoutBound) {
  std::string wide = "a0: &a0 x\n";
  std::string deep = wide;
  for (int i = 1; i < 200; ++i) {
    absl::StrAppend(&wide, "a", i, ": &a", i, " [*a", i - 1, ", *a", i - 1, "]\n");
    absl::StrAppend(&deep, "a", i, ": &a", i, " [*a", i - 1, "]\n");
  }
  EXPECT_THAT(CpusFreeIn(wide), IsInvalid("with its aliases expanded"));
  EXPECT_THAT(CpusFreeIn(deep), IsInvalid("nested more than"));
}

TEST(WorkloadFile, FindsThePodTemplateOfEachKind) {
  const TempDir dir;
  const auto workloads = Load(dir.Write("all.yaml", R"(
apiVersion: v1
kind: List
items:
- {apiVersion: v1, kind: Pod, spec: &pod {containers: [{name: app}]}}
- {apiVersion: v1, kind: ConfigMap}
- {apiVersion: apps/v1, kind: Deployment, spec: &spec {template: {spec: *pod}}}
- {apiVersion: apps/v1, kind: ReplicaSet, spec: *spec}
- {apiVersion: apps/v1, kind: StatefulSet, spec: *spec}
- {apiVersion: batch/v1, kind: Job, spec: *spec}
- {apiVersion: batch/v1, kind: CronJob, spec: {jobTemplate: {spec: *spec}}}
)"));
  ASSERT_THAT(workloads, Gives(testing::SizeIs(6)));
  for (const kube::WorkloadManifest& workload : *workloads) {
    EXPECT_EQ(workload.workload.pod_template().spec().containers(0).name(), "app")
        << NamesOf(workload.kind).kind;
  }
  EXPECT_THAT(Load(dir.Write("node.yaml", kNode)), Gives(testing::IsEmpty()));
}

constexpr const char* kDeployment = R"(apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  selector: {matchLabels: {app: web}}
  template:
    spec:
      hostname: web
      someFutureField: 1
      volumes: [{name: a, hostPath: {path: /}}, {name: b, emptyDir: {}}]
      tolerations:
      - {key: a, operator: Exists, tolerationSeconds: 1}
      containers:
      - name: app
        volumeMounts: []
        resources:
          requests:
            memory: 2Gi
)";

TEST(WorkloadFile, ASlipThatWouldChangeTheCountIsAnErrorWithItsLine) {
  const TempDir dir;
  const auto load = [&](const std::string& from, const std::string& to) {
    return Load(dir.Write("web.yaml", absl::StrReplaceAll(kDeployment, {{from, to}})));
  };
  EXPECT_THAT(load("", ""), Gives(testing::SizeIs(1)));
  const struct {
    const char* from;
    const char* to;
    const char* want;
  } cases[] = {
      {"resources:", "resource:",
       "web.yaml: line 17: spec.template.spec.containers[0].resource: is no field; did you mean "
       "resources?"},
      {"requests:", "Requests:",
       "line 18: spec.template.spec.containers[0].resources.Requests: is no field; did you mean "
       "requests?"},
      {"          requests:", "        requests:",
       "line 18: spec.template.spec.containers[0].requests: does not belong here"},
      {"            memory:", "          memory:",
       "line 19: spec.template.spec.containers[0].resources.memory: does not belong"},
      {"memory:", "Memory:",
       "line 19: Deployment \"web\": "
       "spec.template.spec.containers[0].resources.requests[\"Memory\"]"},
      {"2Gi", "2GB",
       "line 19: spec.template.spec.containers[0].resources.requests.memory: \"2GB\" is not a "
       "quantity such as 250m, 2 or 1.5Gi; did you mean 2G or 2Gi?"},
      {"hostname: web", "node_selector: {a: b}", "did you mean nodeSelector?"},
      {"hostname: web", "affinity: {keepApart: {}}", "affinity.keepApart: is no field here"},
      {"hostname: web", "podAntiAffinity: {}", "does not belong here"},
      {"  selector: {", "  nodeSelector: {", "line 6: spec.nodeSelector: does not belong here"},
      {"  name: web\nspec", "  namesapce: shop\nspec", "did you mean namespace?"},
      {"volumeMounts: []", "securityContext: {resources: {}}",
       "line 16: spec.template.spec.containers[0].securityContext.resources: does not belong"},
      {"volumeMounts: []", "env: [{name: A, limits: {}}]", "env[0].limits: does not belong"},
      {"volumeMounts: []", "restartPolicy: always", "restartPolicy: \"always\" is not one of"},
      {"hostname: web", "priorityClass: gold", "did you mean priorityClassName?"},
      {"kind: Deployment", "kind: Deployment\nreplicas: 3", "line 3: replicas: does not belong"},
      {"hostname: web", "resources: {limits: {a.io/gpu: 1}}", "other resources go in a container"},
      {"Exists", "exists",
       "line 13: Deployment \"web\": spec.template.spec.tolerations[0].operator"},
      {"kind: Deployment", "kind: deployment",
       "did you mean kind: Deployment with apiVersion: apps/v1?"},
      {"apps/v1", "extensions/v1beta1", "did you mean kind: Deployment with apiVersion: apps/v1?"},
  };
  for (const auto& c : cases) EXPECT_THAT(load(c.from, c.to), IsInvalid(c.want)) << c.to;
}

TEST(WorkloadFile, ADirectoryGivesItsManifestsInOrder) {
  const TempDir dir;
  dir.Write("b.yml", kDeployment);
  dir.Write("a.yaml", absl::StrReplaceAll(kDeployment, {{"name: web", "name: api"}}));
  dir.Write("empty.yaml", "# not enabled\n");
  dir.Write("README.md", "Not a manifest");
  const auto manifests = Load(dir.Path(""));
  ASSERT_THAT(manifests, Gives(testing::SizeIs(2)));
  EXPECT_EQ(manifests->front().workload.name(), "api");
}

}  // namespace
}  // namespace plimsoll::test
