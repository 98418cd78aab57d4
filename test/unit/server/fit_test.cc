// What the differential test cannot show: reasons, sets, what-ifs and what is not modelled.

#include "server/shared_handlers/fit.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include "kube/convert/selectors.h"
#include "kube/files/snapshot_file.h"
#include "kube/files/workload_file.h"
#include "test/harness/files.h"
#include "test/harness/matchers.h"

namespace plimsoll::test {
namespace {

using testing::HasSubstr;

// Zone a has nodes of 4 and 2 CPUs, and zone b one of 3.
constexpr const char* kNodes = R"(
- {apiVersion: v1, kind: Node, metadata: {name: a1, labels: {host: a1, zone: a}}, status: {capacity: {cpu: 4, pods: 9}}}
- {apiVersion: v1, kind: Node, metadata: {name: a2, labels: {host: a2, zone: a}}, status: {capacity: {cpu: 2, pods: 9}}}
- {apiVersion: v1, kind: Node, metadata: {name: b1, labels: {host: b1, zone: b}}, status: {capacity: {cpu: 3, pods: 9}}}
)";

std::string Object(const std::string& api_version, const std::string& kind,
                   const std::string& fields) {
  return absl::Substitute("- {apiVersion: $0, kind: $1, $2}\n", api_version, kind, fields);
}

// Its pods ask for one CPU. `pod` and `set` are more fields of the pod's and the set's spec.
std::string Set(const std::string& name, const std::string& pod = "", const std::string& set = "") {
  return absl::Substitute(R"(---
{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: $0}, spec: {template: {metadata: {labels: {app: $0}},
 spec: {containers: [{name: app, resources: {requests: {cpu: 1}}}], $1}}, $2}}
)",
                          name, pod, set);
}

std::string Term(const std::string& kind, const std::string& app, const std::string& key) {
  return absl::Substitute(
      "affinity: {$0: {requiredDuringSchedulingIgnoredDuringExecution: "
      "[{topologyKey: $2, labelSelector: {matchLabels: {app: $1}}}]}}",
      kind, app, key);
}

absl::StatusOr<v1::FitResponse> Ask(const std::string& workloads, const std::string& objects = "",
                                    v1::FitRequest request = {}, const std::string& hidden = "") {
  const TempDir dir;
  const std::string dump =
      absl::StrCat("apiVersion: v1\nkind: List\nmetadata: {annotations: {plimsoll/format: '1', ",
                   "plimsoll/hidden: '", hidden, "'}}\nitems:", kNodes, objects);
  server::Clusters clusters;
  clusters.Publish("member1", kube::LoadSnapshotFile(dir.Write("dump", dump), kAllKinds).value());
  kube::WorkloadFiles files;
  PLIMSOLL_RETURN_IF_ERROR(kube::LoadWorkloads(dir.Write("workloads", workloads), files));
  for (const auto& manifest : files.workloads) *request.add_workloads() = manifest.workload;
  return server::Fit(clusters, request, [] { return false; });
}

// Such as "3 exact, podAntiAffinity host".
std::string Summary(const absl::StatusOr<v1::FitResponse>& answer) {
  if (!answer.ok()) return answer.status().ToString();
  return absl::StrCat(answer->replicas(), answer->exact() ? " exact, " : " inexact, ",
                      answer->limited_by().rule(), " ", answer->limited_by().subject());
}

TEST(Fit, TakesATemplateAtEachLimitAndRefusesOnePastIt) {
  const std::string terms = "requiredDuringSchedulingIgnoredDuringExecution: ";
  const struct {
    std::string list;
    const char* entry;
    int limit;
  } cases[] = {
      {"affinity: {podAffinity: {" + terms + "[$0]}}", "{topologyKey: k$0}", 64},
      {"affinity: {podAntiAffinity: {" + terms + "[$0]}}", "{topologyKey: k$0}", 64},
      {"topologySpreadConstraints: [$0]",
       "{topologyKey: k$0, maxSkew: 1, whenUnsatisfiable: DoNotSchedule}", 64},
      {"affinity: {nodeAffinity: {" + terms + "{nodeSelectorTerms: [{matchExpressions: [$0]}]}}}",
       "{key: k$0, operator: Exists}", 10'000},
      {"tolerations: [$0]", "{key: k$0, operator: Exists}", 1000},
      {"volumes: [$0]", "{name: v$0}", 1000},
      {"initContainers: [$0]", "{name: c$0}", 256}};
  for (const auto& each : cases) {
    const auto ask = [&](int count) {
      std::string entries;
      for (int i = 0; i < count; ++i)
        absl::StrAppend(&entries, absl::Substitute(each.entry, i), ",");
      return Ask(Set("web", absl::Substitute(each.list, entries)));
    };
    EXPECT_THAT(ask(each.limit), IsOk()) << each.list;
    EXPECT_THAT(ask(each.limit + 1), IsInvalid(absl::StrCat("the limit is ", each.limit)));
  }
}

TEST(Fit, NamesWhatLimitsTheCount) {
  const std::string gold = Object("scheduling.k8s.io/v1", "PriorityClass",
                                  "metadata: {name: gold}, value: 7, preemptionPolicy: Never");
  const std::string spread =
      "topologySpreadConstraints: [{topologyKey: zone, maxSkew: 1, "
      "whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}}]";
  const struct {
    std::string pod;
    std::string objects;
    const char* want;
  } cases[] = {
      {"", "", "9 exact, resource cpu"},
      {"initContainers: [{resources: {limits: {a.io/gpu: 1}}}]", "", "0 exact, resource a.io/gpu"},
      {"nodeSelector: {zone: c}", "", "0 exact, nodeAffinity "},
      {Term("podAntiAffinity", "web", "host"), "", "3 exact, podAntiAffinity host"},
      {spread, "", "7 exact, topologySpread zone"},
      {Term("podAffinity", "web", "zone"), "", "6 inexact, podAffinity zone"},
      {spread,
       Object("v1", "ResourceQuota",
              "metadata: {name: q}, status: {hard: {pods: 5}, used: {pods: 1}}"),
       "4 exact, quota q"},
      {"",
       Object("v1", "Pod",
              "metadata: {name: p}, spec: {containers: [{resources: {requests: {cpu: 3}}}]}, "
              "status: {nominatedNodeName: a1}"),
       "6 exact, resource cpu"},
      {"",
       Object("v1", "LimitRange",
              "metadata: {name: l}, spec: {limits: [{type: Container, default: {cpu: 500m}}]}"),
       "0 exact, validation cpu"},
      {"",
       Object("v1", "Namespace",
              "metadata: {name: default, deletionTimestamp: '2026-01-01T00:00:00Z'}"),
       "0 exact, namespace default"},
      {"initContainers: [{resources: {limits: {hugepages-2Mi: 2Mi}}}]", "",
       "0 exact, validation hugepages-2Mi"},
      {"priorityClassName: gold", "", "0 exact, priorityClass gold"},
      {"priorityClassName: system-node-critical", "", "9 exact, resource cpu"},
      {"priority: 0, preemptionPolicy: PreemptLowerPriority", "", "9 exact, resource cpu"},
      {"priority: 5", "", "0 exact, priorityClass "},
      {"priorityClassName: gold, priority: 7, preemptionPolicy: Never", gold,
       "9 exact, resource cpu"},
      {"priorityClassName: gold, priority: 8", gold, "0 exact, priorityClass gold"},
      {"priorityClassName: gold, preemptionPolicy: PreemptLowerPriority", gold,
       "0 exact, priorityClass gold"},
      {"runtimeClassName: kata", "", "0 exact, runtimeClass kata"},
      {"volumes: [{persistentVolumeClaim: {claimName: data}}]", "", "0 exact, volume data"},
  };
  for (const auto& c : cases)
    EXPECT_EQ(Summary(Ask(Set("web", c.pod), c.objects)), c.want) << c.pod << c.objects;
}

TEST(Fit, ANominatedPodLiftsTheEmptiestDomainOnItsOwnNode) {
  const std::string pods =
      Object("v1", "Pod", "metadata: {name: bound, labels: {app: web}}, spec: {nodeName: a1}") +
      Object("v1", "Pod",
             "metadata: {name: waiting, labels: {app: web}}, status: {nominatedNodeName: b1}");
  const std::string spread =
      "nodeSelector: {zone: b}, topologySpreadConstraints: [{topologyKey: zone, maxSkew: 1, "
      "nodeAffinityPolicy: Ignore, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: "
      "{app: web}}}]";
  EXPECT_THAT(Summary(Ask(Set("web", spread), pods)), testing::StartsWith("1 "));
}

TEST(Fit, ANominatedPodsAntiAffinityCountsOnlyForAPodThatHasTermsToCheck) {
  const std::string nominee =
      Object("v1", "Pod",
             "metadata: {name: p}, status: {nominatedNodeName: a1}, spec: {" +
                 Term("podAntiAffinity", "web", "zone") + "}");
  EXPECT_EQ(Summary(Ask(Set("web"), nominee)), "9 exact, resource cpu");
  EXPECT_EQ(Summary(Ask(Set("web", Term("podAntiAffinity", "db", "host")), nominee)),
            "5 exact, resource cpu");
}

TEST(Fit, ReplicasShareAClaimAsItsAccessModeAllows) {
  const auto with = [](const std::string& mode, const std::string& objects = "") {
    return Summary(Ask(Set("web", "volumes: [{persistentVolumeClaim: {claimName: data}}]"),
                       Object("v1", "PersistentVolume", "metadata: {name: disk}") + objects +
                           Object("v1", "PersistentVolumeClaim",
                                  "metadata: {name: data}, status: {phase: Bound}, spec: "
                                  "{volumeName: disk, accessModes: [" +
                                      mode + "]}")));
  };
  const std::string user = Object("v1", "Pod",
                                  "metadata: {name: p}, spec: {nodeName: a2, volumes: "
                                  "[{persistentVolumeClaim: {claimName: data}}]}");
  EXPECT_EQ(with("ReadWriteMany", user), "9 exact, resource cpu");
  EXPECT_EQ(with("ReadWriteOnce"), "4 inexact, volume data");
  EXPECT_EQ(with("ReadWriteOnce", user), "2 inexact, resource cpu");
  EXPECT_EQ(with("ReadWriteOncePod"), "1 exact, volume data");
  EXPECT_EQ(with("ReadWriteOncePod", user), "0 exact, volume data");
}

TEST(Fit, AClaimTemplateReplacesItsNamesakeAndCountsForTheMigratedDriver) {
  const auto answer =
      Ask(Set("web", "volumes: [{name: data, persistentVolumeClaim: {claimName: gone}}]",
              "volumeClaimTemplates: [{metadata: {name: data}, spec: {storageClassName: gp2}}]"),
          Object("storage.k8s.io/v1", "StorageClass",
                 "metadata: {name: gp2}, provisioner: kubernetes.io/aws-ebs, "
                 "volumeBindingMode: WaitForFirstConsumer") +
              Object("storage.k8s.io/v1", "CSINode",
                     "metadata: {name: a1}, "
                     "spec: {drivers: [{name: ebs.csi.aws.com, allocatable: {count: 1}}]}"));
  EXPECT_EQ(Summary(answer), "6 exact, resource cpu");
}

std::string ClaimTemplate(const std::string& more = "") {
  return absl::Substitute(
      "volumeClaimTemplates: [{metadata: {name: data}, spec: {storageClassName: disks, "
      "accessModes: "
      "[ReadWriteOnce], resources: {requests: {storage: 2Gi}}, $0}}]",
      more);
}

TEST(Fit, ClaimsThatNoProvisionerServesShareOutTheAvailableVolumes) {
  int number = 0;
  const auto volume = [&](const std::string& more, const std::string& size = "2Gi") {
    return Object(
        "v1", "PersistentVolume",
        absl::Substitute("metadata: {name: v$0}, spec: {storageClassName: disks, accessModes: "
                         "[ReadWriteOnce], capacity: {storage: $1}, $2}",
                         number++, size, more));
  };
  const auto in = [&](const char* key, const char* value) {
    return volume(
        absl::Substitute("nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: "
                         "[{key: $0, operator: In, values: [$1]}]}]}}",
                         key, value));
  };
  const std::string by_hand =
      Object("storage.k8s.io/v1", "StorageClass",
             "metadata: {name: disks}, provisioner: kubernetes.io/no-provisioner, "
             "volumeBindingMode: WaitForFirstConsumer");
  const auto ask = [](const std::string& objects, const std::string& more = "") {
    return Summary(Ask(Set("web", "", ClaimTemplate(more)), objects));
  };
  EXPECT_EQ(ask(volume("") + volume("") + volume("", "1Gi") + volume("volumeMode: Block") +
                volume("claimRef: {namespace: default, name: other}")),
            "2 exact, volume data");
  EXPECT_EQ(ask(by_hand + volume(""), "selector: {matchLabels: {fast: 'yes'}}"),
            "0 exact, volume data");
  // a2 has room for two pods.
  EXPECT_EQ(
      ask(by_hand + in("host", "a2") + in("host", "a2") + in("host", "a2") + in("host", "b1")),
      "3 exact, volume data");
  EXPECT_EQ(ask(by_hand + in("zone", "a")), "1 inexact, volume data");
  EXPECT_EQ(ask(volume("claimRef: {namespace: default, name: data-web-0}")),
            "1 inexact, volume data");
  // A snapshot that was saved without the volumes' details cannot tell.
  EXPECT_EQ(ask(by_hand + Object("v1", "PersistentVolume", "metadata: {name: old}")),
            "9 inexact, resource cpu");
}

TEST(Fit, AnAttachedVolumeThatNoPodMountsNeedsASecondSlotForItsFirstPod) {
  const auto ask = [](int limit, const std::string& more = "") {
    const std::string objects =
        Object("storage.k8s.io/v1", "CSINode",
               absl::Substitute(
                   "metadata: {name: a1}, spec: {drivers: [{name: d, allocatable: {count: $0}}]}",
                   limit)) +
        Object("v1", "PersistentVolume",
               "metadata: {name: v}, spec: {csi: {driver: d, volumeHandle: v}}") +
        Object("v1", "PersistentVolumeClaim",
               "metadata: {name: c}, spec: {accessModes: [ReadWriteMany], volumeName: v}, status: "
               "{phase: Bound}") +
        Object("storage.k8s.io/v1", "VolumeAttachment",
               "metadata: {name: a}, spec: {attacher: d, nodeName: a1, source: "
               "{persistentVolumeName: v}}");
    return Summary(Ask(
        Set("web", "nodeSelector: {host: a1}, volumes: [{persistentVolumeClaim: {claimName: c}}]"),
        objects + more));
  };
  EXPECT_EQ(ask(1), "0 exact, attachLimit d");
  EXPECT_EQ(ask(2), "4 exact, resource cpu");
  EXPECT_EQ(ask(1, Object("v1", "Pod",
                          "metadata: {name: p}, spec: {nodeName: a1, volumes: "
                          "[{persistentVolumeClaim: {claimName: c}}]}")),
            "4 exact, resource cpu");
}

TEST(Fit, OnlyTheNextReplicasLeftoverClaimsAreFreeOfQuota) {
  const auto ask = [](std::initializer_list<int> ordinals) {
    std::string objects = Object("storage.k8s.io/v1", "StorageClass",
                                 "metadata: {name: disks}, provisioner: a.io/disk") +
                          Object("v1", "ResourceQuota",
                                 "metadata: {name: q}, status: {hard: {persistentvolumeclaims: 3}, "
                                 "used: {persistentvolumeclaims: 3}}") +
                          Object("v1", "Pod",
                                 "metadata: {name: web-0}, spec: {nodeName: a1, volumes: "
                                 "[{persistentVolumeClaim: {claimName: data-web-0}}]}");
    for (const int ordinal : ordinals)
      objects += Object("v1", "PersistentVolumeClaim",
                        absl::StrCat("metadata: {name: data-web-", ordinal, "}"));
    return Ask(Set("web", "", ClaimTemplate()), objects)->replicas();
  };
  EXPECT_EQ(ask({0, 1, 2}), 2);
  EXPECT_EQ(ask({0, 1, 5}), 1);
  EXPECT_EQ(ask({0, 2, 3}), 0);
}

TEST(Fit, ListsWhatItDoesNotModel) {
  const auto storage = [](const std::string& fields) {
    return Object("storage.k8s.io/v1", "StorageClass", "metadata: {name: s}, " + fields);
  };
  const std::string claims =
      "volumeClaimTemplates: [{metadata: {name: data}, spec: {storageClassName: s}}]";
  const std::pair<absl::StatusOr<v1::FitResponse>, const char*> cases[] = {
      {Ask(Set("web", "resourceClaims: [{name: gpu}]")), "device claims"},
      {Ask(Set("web", "schedulerName: volcano")), "another scheduler"},
      {Ask(Set("web", "schedulingGates: [{name: wait}]")), "scheduling gates"},
      {Ask(Set("web", "volumes: [{iscsi: {iqn: a}}]")), "without a claim"},
      {Ask(Set("web",
               "topologySpreadConstraints: [{topologyKey: zone, maxSkew: 9, whenUnsatisfiable: "
               "DoNotSchedule, "
               "labelSelector: {}, matchLabelKeys: [pod-template-hash]}]")),
       "pod-template-hash"},
      {Ask(Set("web"), Object("v1", "Namespace",
                              "metadata: {name: default, labels: "
                              "{pod-security.kubernetes.io/enforce: baseline}}")),
       "Pod Security"},
      {Ask(Set("web", "", claims),
           storage("provisioner: a") +
               Object("storage.k8s.io/v1", "CSIDriver",
                      "metadata: {name: a}, spec: {storageCapacity: true}")),
       "storage capacity"},
      {Ask(Set("web", "", claims),
           storage("provisioner: a") +
               Object("v1", "ResourceQuota",
                      "metadata: {name: q}, spec: {scopes: [VolumeAttributesClass]}")),
       "VolumeAttributesClass"},
      {Ask(Set("web"), "", {}, "limitranges"), "limitranges (not allowed"},
      {Ask(Set("web", "runtimeClassName: kata"), "", {}, "runtimeclasses"),
       "runtimeclasses (not allowed"},
      {Ask(Set("web", "", claims), storage("provisioner: a")), "does not wait for pods"},
      {Ask(Set("web", "", claims), storage("provisioner: kubernetes.io/no-provisioner")),
       "existing volumes"},
      {Ask(Set("web", "", claims),
           storage("provisioner: a, volumeBindingMode: WaitForFirstConsumer") +
               Object("v1", "PersistentVolumeClaim", "metadata: {name: data-web-7}")),
       "data-web-7"},
  };
  for (const auto& [answer, words] : cases) {
    EXPECT_EQ(Summary(answer), "9 inexact, resource cpu") << words;
    EXPECT_THAT(absl::StrJoin(answer->not_modelled(), "; "), HasSubstr(words));
  }
  EXPECT_TRUE(Ask(Set("web"), "", {}, "runtimeclasses,csinodes")->exact())
      << "they do not matter here";
}

TEST(Fit, ExplainsTheNodesAndTheRequest) {
  const auto answer = Ask(
      Set("web", R"(nodeSelector: {zone: a}, runtimeClassName: kata, initContainers: [
      {name: proxy, restartPolicy: Always}, {name: migrate, resources: {limits: {cpu: 2}}}])"),
      Object(
          "v1", "LimitRange",
          "metadata: {name: l}, spec: {limits: [{type: Container, defaultRequest: {cpu: 100m}}]}") +
          Object("node.k8s.io/v1", "RuntimeClass",
                 "metadata: {name: kata}, overhead: {podFixed: {cpu: 250m}}"));
  ASSERT_EQ(Summary(answer), "1 exact, resource cpu");
  const auto& report = answer->workloads(0);
  EXPECT_EQ(report.usable_nodes(), 1);
  EXPECT_EQ(absl::StrJoin(report.excluded(), ", ",
                          [](std::string* out, const auto& each) {
                            absl::StrAppend(out, each.reason().rule(), " ", each.nodes());
                          }),
            "nodeAffinity 1, resource 1");
  const auto& cpu = report.resources(0);
  EXPECT_EQ(cpu.per_pod(), "2350m");
  EXPECT_EQ(cpu.stranded(), "3650m");
  EXPECT_EQ(
      absl::StrJoin(cpu.parts(), " + ",
                    [](std::string* out, const auto& each) {
                      absl::StrAppend(out, each.amount(), "/", each.source(), "/",
                                      each.defaulted_by());
                    }),
      R"(100m/sidecar "proxy"/LimitRange "l" + 2/init container "migrate"/its limit + 250m/RuntimeClass overhead/)");
}

TEST(Fit, ALostZoneTakesItsPodsAndItsDomainWithIt) {
  v1::FitRequest request;
  request.add_without_nodes("zone=b");
  request.set_per_label("zone");
  const auto answer =
      Ask(Set("web",
              "topologySpreadConstraints: [{topologyKey: zone, maxSkew: 1, "
              "whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}}]"),
          "", request);
  ASSERT_EQ(Summary(answer), "6 exact, resource cpu");
  EXPECT_EQ(answer->nodes_removed(), 1);
  EXPECT_EQ(answer->placement().size(), 1U);
  EXPECT_EQ(answer->placement().at("a"), 6);
  request.add_without_nodes("zone");
  EXPECT_EQ(Summary(Ask(Set("web"), "", request)), "0 exact, noNodes ");
}

TEST(Fit, CountsSetsWhoseWorkloadsDependOnEachOther) {
  EXPECT_EQ(Summary(Ask(Set("web", "", "replicas: 3") + Set("db"))), "2 inexact, resource cpu");
  EXPECT_EQ(Summary(Ask(Set("web", Term("podAffinity", "db", "host")) +
                        Set("db", Term("podAntiAffinity", "db", "host")))),
            "3 inexact, podAntiAffinity host");
  EXPECT_EQ(Summary(Ask(Set("web", Term("podAntiAffinity", "db", "zone")) + Set("db"))),
            "3 inexact, podAntiAffinity zone");
  EXPECT_EQ(Summary(Ask(Set("web") + Set("db"),
                        Object("v1", "ResourceQuota",
                               "metadata: {name: q}, status: {hard: {pods: 5}, used: {pods: 0}}"))),
            "2 inexact, quota q");
}

TEST(Fit, AMalformedRequestNamesTheField) {
  EXPECT_THAT(Ask(""), IsInvalid("workloads: is missing"));
  v1::FitRequest request;
  request.set_per_node(true);
  EXPECT_THAT(Ask(Set("a") + Set("b"), "", request), IsInvalid("placement_by"));
  request.add_without_nodes("zone in a");
  EXPECT_THAT(Ask(Set("a"), "", request), IsInvalid("without_nodes"));
  request.add_workloads();
  EXPECT_THAT(Ask("", "", request), IsInvalid("workloads[0].pod_template.spec.containers"));
}

TEST(Selector, IsReadAsKubectlReadsIt) {
  using enum SelectorOperator;
  EXPECT_THAT(kube::ParseSelector("a=1, b != 2,c in (x, y),d notin(z),e,!f,g>3,h==,a.io/i<4"),
              Gives(LabelSelector{{"a", kIn, {"1"}},
                                  {"b", kNotIn, {"2"}},
                                  {"c", kIn, {"x", "y"}},
                                  {"d", kNotIn, {"z"}},
                                  {"e", kExists},
                                  {"f", kDoesNotExist},
                                  {"g", kGt, {"3"}},
                                  {"h", kIn, {""}},
                                  {"a.io/i", kLt, {"4"}}}));
  for (const char* text : {"", "a,", "=1", "!a=1", "a b", "a in b", "a=1=2", "zone: a"}) {
    EXPECT_THAT(kube::ParseSelector(text), IsInvalid("not a label selector")) << text;
  }
}

}  // namespace
}  // namespace plimsoll::test
