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
  status: {capacity: {cpu: 3, <<: [*size]}}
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
       "line 1: Node \"n\": spec.taints[0].effect: \"Never\""},
      {absl::StrCat(kNode, "spec: {{ .Values.spec }}"), "not yet rendered"},
      {"a: [1,\n", "line 2: did not find expected"},
      {"a: &a [*a]", "no anchor \"a\""},
      {std::string("\x1f\x8b\x08\0", 4), "is this a YAML or JSON text file?"},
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
  const auto workloads = kube::LoadWorkloadFile(dir.Write("all.yaml", R"(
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
    EXPECT_EQ(workload.pod_template.spec().containers(0).name(), "app") << workload.kind;
  }
  EXPECT_THAT(kube::LoadWorkloadFile(dir.Write("node.yaml", kNode)),
              IsInvalid("holds no Pod, Deployment"));
}

}  // namespace
}  // namespace plimsoll::test
