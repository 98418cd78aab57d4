#include "absl/strings/substitute.h"
#include "test/e2e/scaling/plans.h"

namespace plimsoll::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;
using Objects = std::vector<json>;
// By node: "goes", or the word for why it stays.
using Fates = std::map<std::string, std::string>;

const Objects kGroups = {GroupManifest("small", 4)};

Fates FatesIn(const json& plan) {
  Fates fates;
  for (const json& node : plan.at("removals")) fates[node.at("node")] = "goes";
  for (const json& node : plan.at("kept")) fates[node.at("node")] = node.at("reason");
  return fates;
}

json Down(const Objects& objects, const Arguments& flags = {}, const Objects& groups = kGroups) {
  return PlanFor("scale-down", objects, groups, flags);
}

json Budget(const std::string& name, int allowed) {
  return json::parse(absl::Substitute(
      R"({"apiVersion": "policy/v1", "kind": "PodDisruptionBudget", "metadata": {"name": "$0"},
      "spec": {"selector": {"matchLabels": {"app": "web"}}}, "status": {"disruptionsAllowed": $1}})",
      name, allowed));
}

json ReplicaSet(const std::string& name) {
  return {{"apiVersion", "apps/v1"},
          {"kind", "ReplicaSet"},
          {"metadata", {{"name", name}}},
          {"spec", {{"replicas", 2}}}};
}

std::string Annotated(const std::string& name, const std::string& value) {
  return json{
      {"metadata", {{"annotations", {{"cluster-autoscaler.kubernetes.io/" + name, value}}}}}}
      .dump();
}

std::string OwnedBy(const std::string& api_version, const std::string& kind) {
  return absl::Substitute(
      R"({"metadata": {"ownerReferences": [{"apiVersion": "$0", "kind": "$1", "name": "web", "controller": true}]}})",
      api_version, kind);
}

// The fate of a node with one pod, beside a roomy node that is in no group.
std::string FateWith(const std::vector<std::string>& pod_patches, const Arguments& flags = {},
                     Objects others = {}, const std::string& node_patch = "{}") {
  json pod = PodManifest("web-1", "web", "1", "n");
  for (const std::string& patch : pod_patches) pod = With(pod, patch);
  others.insert(others.end(), {With(NodeManifest("n", "small", 4), node_patch),
                               NodeManifest("roomy", "fixed", 64), pod});
  return FatesIn(Down(others, flags))["n"];
}

TEST(ScaleDown, APodsControllerAndAnnotationsDecide) {
  const std::string bare = R"({"metadata": {"ownerReferences": null}})";
  EXPECT_EQ(FateWith({}), "goes");
  EXPECT_EQ(FateWith({bare}), "notReplicated");
  EXPECT_EQ(FateWith({bare, Annotated("safe-to-evict", "true")}), "goes");
  EXPECT_EQ(FateWith({bare, R"({"status": {"phase": "Succeeded"}})"}), "goes");
  EXPECT_EQ(FateWith({bare, R"({"spec": {"priority": -11}})"}), "goes");
  EXPECT_EQ(
      FateWith({bare, R"({"metadata": {"annotations": {"kubernetes.io/config.mirror": "x"}}})"}),
      "goes");
  EXPECT_EQ(FateWith({bare, R"({"metadata": {"deletionTimestamp": "2020-01-01T00:00:00Z"}})"}),
            "goes");
  EXPECT_EQ(FateWith({bare, R"({"metadata": {"deletionTimestamp": "2999-01-01T00:00:00Z"}})"}),
            "notReplicated");
  EXPECT_EQ(FateWith({Annotated("safe-to-evict", "false")}), "notSafeToEvict");
  EXPECT_EQ(FateWith({Annotated("safe-to-evict", "on-completion")}), "notSafeToEvict");
  EXPECT_EQ(FateWith({OwnedBy("apps/v1", "DaemonSet"), Annotated("safe-to-evict", "false")}),
            "goes");
  EXPECT_EQ(FateWith({OwnedBy("v1", "ReplicationController")}), "goes");
  EXPECT_EQ(FateWith({OwnedBy("example.com/v1", "Runner")}), "notReplicated");
  EXPECT_EQ(FateWith({OwnedBy("example.com/v1", "Runner")},
                     {"--skip-nodes-with-custom-controller-pods=false"}),
            "goes");
  EXPECT_EQ(FateWith({}, {}, {ReplicaSet("other")}), "controllerMissing");
  EXPECT_EQ(FateWith({}, {"--min-replica-count=2"}, {ReplicaSet("web")}), "goes");
  EXPECT_EQ(FateWith({}, {"--min-replica-count=3"}, {ReplicaSet("web")}), "minReplicaCount");
}

TEST(ScaleDown, SystemPodsAndLocalStorageKeepANode) {
  const std::string system =
      R"({"metadata": {"namespace": "kube-system", "creationTimestamp": "2999-01-01T00:00:00Z"}})";
  const std::string old = R"({"metadata": {"creationTimestamp": "2020-01-01T00:00:00Z"}})";
  EXPECT_EQ(FateWith({system}), "systemPod");
  EXPECT_EQ(FateWith({system, old}), "goes");
  EXPECT_EQ(FateWith({system}, {}, {With(Budget("web", 1), system)}), "goes");
  EXPECT_EQ(FateWith({system}, {"--skip-nodes-with-system-pods=false"}), "goes");

  const std::string volumes =
      R"({"spec": {"volumes": [{"name": "shm", "emptyDir": {"medium": "Memory"}},
      {"name": "cache", "emptyDir": {}}, {"name": "logs", "hostPath": {"path": "/var/log"}}]}})";
  EXPECT_EQ(FateWith({volumes, Annotated("safe-to-evict-local-volumes", "cache")}), "localStorage");
  EXPECT_EQ(FateWith({volumes, Annotated("safe-to-evict-local-volumes", "logs")}), "localStorage");
  EXPECT_EQ(FateWith({volumes, Annotated("safe-to-evict-local-volumes", "cache,logs")}), "goes");
  EXPECT_EQ(FateWith({volumes}, {"--skip-nodes-with-local-storage=false"}), "goes");
}

TEST(ScaleDown, TheNodesOwnStateAndUtilizationDecide) {
  const std::string unready =
      R"({"status": {"conditions": [{"type": "Ready", "status": "Unknown"}]}})";
  const std::string gpus = R"({"status": {"allocatable": {"nvidia.com/gpu": "4"}}})";
  const json daemon =
      With(PodManifest("agent", "agent", "2", "n"), OwnedBy("apps/v1", "DaemonSet"));
  EXPECT_EQ(FateWith({}, {}, {}, Annotated("scale-down-disabled", "true")), "scaleDownDisabled");
  EXPECT_EQ(FateWith({}, {}, {}, unready), "goes");
  EXPECT_EQ(FateWith({}, {"--scale-down-unready-enabled=false"}, {}, unready), "unready");
  EXPECT_EQ(FateWith({}, {"--scale-down-utilization-threshold=0.25"}), "goes");
  EXPECT_EQ(FateWith({}, {"--scale-down-utilization-threshold=0.24"}), "utilization");
  EXPECT_EQ(FateWith({}, {"--scale-down-utilization-threshold=0.24"}, {}, gpus), "goes");
  EXPECT_EQ(FateWith({}, {}, {daemon}), "utilization");
  EXPECT_EQ(FateWith({}, {"--ignore-daemonsets-utilization"}, {daemon}), "goes");
  EXPECT_EQ(FateWith({}, {"--cores-total=65:99"}), "totalLimit");
  EXPECT_EQ(FateWith({}, {"roomy"}), "notAsked");
  EXPECT_EQ(FateWith({}, {},
                     {With(PodManifest("next", "next", "1"),
                           R"({"status": {"nominatedNodeName": "n"}})")}),
            "nominatedPod");
  EXPECT_EQ(FateWith({R"({"spec": {"nodeSelector": {"pool": "small"}}})"}), "noPlace");
  EXPECT_EQ(FateWith({R"({"spec": {"resourceClaims": [{"name": "gpu"}]}})"}), "noPlace");
}

TEST(ScaleDown, BudgetsRoomAndTheMinimumAreShared) {
  const auto cluster = [](int spare_cpus, Objects objects) {
    objects.push_back(NodeManifest("spare", "fixed", spare_cpus));
    for (const char* node : {"a", "b", "c"})
      objects.insert(objects.end(),
                     {NodeManifest(node, "small", 4), PodManifest(node, "web", "2", node)});
    return objects;
  };
  const auto fates = [](const char* a, const char* b, const char* c) {
    return Fates{{"a", a}, {"b", b}, {"c", c}, {"spare", "notInGroup"}};
  };
  EXPECT_EQ(FatesIn(Down(cluster(6, {}))), fates("goes", "goes", "goes"));
  EXPECT_EQ(FatesIn(Down(cluster(6, {Budget("web", 2)}))),
            fates("goes", "goes", "disruptionBudget"));
  EXPECT_EQ(FatesIn(Down(cluster(6, {}), {}, {With(kGroups[0], R"({"minSize": 2})")})),
            fates("goes", "minSize", "minSize"));
  EXPECT_EQ(FatesIn(Down(cluster(1, {}))), fates("goes", "noPlace", "destination"));
  const json plan = Down(cluster(2, {}));
  EXPECT_EQ(FatesIn(plan), fates("goes", "goes", "destination"));
  EXPECT_EQ(plan["removals"][1]["moves"],
            json::parse(R"([{"namespace": "default", "pod": "b", "to": "c"}])"));
}

TEST(ScaleDown, SaysWhatADumpLacks) {
  const Objects cluster = {NodeManifest("n", "small", 4), NodeManifest("roomy", "fixed", 64),
                           PodManifest("web-1", "web", "1", "n")};
  EXPECT_THAT(Down(cluster)["notModelled"],
              testing::ElementsAre("poddisruptionbudgets (the snapshot has none)",
                                   "replicasets (the snapshot has none)"));
  EXPECT_EQ(Down({cluster[0], cluster[1], cluster[2], Budget("web", 1),
                  ReplicaSet("web")})["notModelled"],
            json::array());
}

TEST(Plans, OpenASnapshotOfFormatOneWhole) {
  const Arguments saved = {"--snapshot", SourcePath("test/formats/snapshot-1-scaling.yaml")};
  EXPECT_EQ(FatesIn(PlanAsJson(
                "scale-down", kGroups,
                saved + Arguments{"--scale-down-unready-enabled=false", "--min-replica-count=3"})),
            (Fates{{"annotated", "scaleDownDisabled"},
                   {"budget", "disruptionBudget"},
                   {"pinned", "notSafeToEvict"},
                   {"storage", "localStorage"},
                   {"unready", "unready"}}));
  EXPECT_EQ(
      IncreasesIn(PlanAsJson("scale-up", {GroupManifest("medium", 6), GroupManifest("large", 10)},
                             saved + Arguments{"--cpu=5", "--replicas=4", "--expander=priority"})),
      (Increases{{"large", 4}}));
}

TEST(ScaleDown, ABudgetHoldsWhateverThePodSays) {
  const json second = PodManifest("web-2", "web", "1", "n");
  EXPECT_EQ(FateWith({Annotated("safe-to-evict", "true")}, {}, {Budget("web", 0)}),
            "disruptionBudget");
  EXPECT_EQ(FateWith({}, {}, {Budget("one", 5), Budget("two", 5)}), "disruptionBudget");
  EXPECT_EQ(FateWith({}, {}, {With(Budget("none", 0), R"({"spec": {"selector": null}})")}), "goes");
  EXPECT_EQ(FateWith({}, {},
                     {With(Budget("all", 0), R"({"spec": {"selector": {"matchLabels": null}}})")}),
            "disruptionBudget");
  EXPECT_EQ(FateWith({}, {}, {Budget("web", 1), second}), "disruptionBudget");
  EXPECT_EQ(FateWith({}, {"--evict-in-turns"}, {Budget("web", 1), second}), "goes");

  const json hidden = With(
      json::parse(DumpOf({NodeManifest("n", "small", 4)})),
      R"({"metadata": {"annotations": {"plimsoll/format": "1", "plimsoll/hidden": "poddisruptionbudgets"}}})");
  const Finished run = RunPlan("scale-down", kGroups, {"--snapshot=-"}, hidden.dump());
  EXPECT_EQ(run.exit_code, 2);
  EXPECT_THAT(run.errors, HasSubstr("not allowed to read poddisruptionbudgets"));
}

}  // namespace
}  // namespace plimsoll::test
