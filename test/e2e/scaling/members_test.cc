// What plans make of odd, new and needed members.

#include "test/e2e/scaling/plans.h"

namespace plimsoll::test {
namespace {

using nlohmann::json;

class Members : public testing::Test {
 protected:
  // It is full.
  void AddMember(const std::string& name, const std::string& patch = "{}") {
    objects_.push_back(
        With(With(NodeManifest(name, "pool", 4), R"({"metadata": {"labels": {"disk": "fast"}}})"),
             patch));
    objects_.push_back(PodManifest("on-" + name, "old", "4", name));
  }
  void AddNewMember(const std::string& patch) {
    AddMember("new", With(json::parse(patch),
                          R"({"metadata": {"creationTimestamp": "2099-01-01T00:00:00Z"}})")
                         .dump());
    objects_.pop_back();
  }
  void AddPending() {
    objects_.push_back(
        With(PodManifest("web", "web", "3"), R"({"spec": {"nodeSelector": {"disk": "fast"}}})"));
  }
  static std::string Tainted(const std::string& key) {
    return json{{"spec", {{"taints", json::array({{{"key", key}, {"effect", "NoSchedule"}}})}}}}
        .dump();
  }

  int NodesToAdd(const Arguments& flags = {}) const {
    return IncreasesIn(PlanFor("scale-up", objects_, {group_}, flags))["pool"];
  }
  // Empty if it goes.
  std::string WhyStays(const std::string& node, const Arguments& flags = {}) const {
    const json plan = PlanFor("scale-down", objects_, {group_}, flags);
    for (const json& kept : plan["kept"]) {
      if (kept["node"] == node) return kept["reason"];
    }
    return "";
  }

  json group_ = With(GroupManifest("pool", 4), R"({"template": null})");
  std::vector<json> objects_;
};

TEST_F(Members, OneOddOneChangesNothingWhereverItSorts) {
  for (const std::string& oddity :
       Arguments{Tainted("by-hand"), R"({"metadata": {"labels": {"disk": null}}})",
                 R"({"metadata": {"labels": {"disk": "slow"}}})",
                 R"({"status": {"allocatable": {"cpu": "1"}}})"}) {
    for (const std::string odd : {"a", "b", "c"}) {
      objects_.clear();
      for (const std::string name : {"a", "b", "c"}) AddMember(name, name == odd ? oddity : "{}");
      AddPending();
      EXPECT_EQ(NodesToAdd(), 1) << odd << oddity;
    }
  }
}

TEST_F(Members, ANewOneThatIsNotSetUpIsAwaitedAndKept) {
  for (const std::string& lack : Arguments{
           Tainted("ebs.csi.aws.com/agent-not-ready"),
           Tainted("node.cloudprovider.kubernetes.io/uninitialized"),
           Tainted("example.com/unheard-of"), R"({"metadata": {"labels": {"disk": null}}})"}) {
    objects_.clear();
    AddMember("a");
    AddNewMember(lack);
    EXPECT_EQ(WhyStays("new"), "starting") << lack;
    AddPending();
    EXPECT_EQ(NodesToAdd(), 0) << lack;
  }
}

TEST_F(Members, NamedTaintsAreNotCopiedAndOnlyStartupOnesAreAwaited) {
  AddNewMember(Tainted("example.com/busy"));
  AddPending();
  EXPECT_EQ(PlanFor("scale-up", objects_, {group_}, {})["unplacedPods"], 1);
  for (const char* flag : {"--startup-taint=example.com/busy", "--ignore-taint=a,example.com/busy",
                           "--startup-taint-prefix=example.com/"}) {
    EXPECT_EQ(PlanFor("scale-up", objects_, {group_}, {flag})["podsOnUpcomingNodes"], 1) << flag;
    EXPECT_EQ(WhyStays("new", {flag}), "starting") << flag;
  }
  EXPECT_EQ(NodesToAdd({"--status-taint=example.com/busy"}), 1);
  EXPECT_EQ(WhyStays("new", {"--status-taint=example.com/busy"}), "");
}

TEST_F(Members, TimeSlicesAreGpus) {
  objects_ = {With(NodeManifest("a", "pool", 4),
                   R"({"status": {"allocatable": {"nvidia.com/gpu.shared": "4"}}})"),
              PodManifest("infer", "infer", "100m", "a")};
  objects_[1]["spec"]["containers"][0]["resources"]["requests"]["nvidia.com/gpu.shared"] = "3";
  EXPECT_EQ(WhyStays("a"), "utilization");
}

TEST_F(Members, OnlyAVolumeThatIsBoundAndNamesTheNodeKeepsIt) {
  const auto why_with = [&](const char* key, const char* value, const char* phase) {
    json volume = json::parse(
        R"({"apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": "disk"},
        "spec": {"claimRef": {"namespace": "default", "name": "data"}}})");
    volume["spec"]["nodeAffinity"]["required"]["nodeSelectorTerms"][0]["matchExpressions"][0] = {
        {"key", key}, {"operator", "In"}, {"values", json::array({value})}};
    volume["status"]["phase"] = phase;
    objects_ = {NodeManifest("b", "pool", 4), volume};
    return WhyStays("b");
  };
  EXPECT_EQ(why_with("openebs.io/nodename", "b", "Bound"), "localVolume");
  EXPECT_EQ(why_with("openebs.io/nodename", "b", "Released"), "");
  EXPECT_EQ(why_with(kZone, "a", "Bound"), "");
}

TEST_F(Members, ABudgetHoldsAnUnreadyPodOnlyWhereTheEvictionApiDoes) {
  const auto why_with = [&](const char* phase, int healthy) {
    json budget = json::parse(
        R"({"apiVersion": "policy/v1", "kind": "PodDisruptionBudget", "metadata": {"name": "web"},
        "spec": {"selector": {}}, "status": {"desiredHealthy": 1}})");
    budget["status"]["currentHealthy"] = healthy;
    json pod = With(PodManifest("web", "web", "1", "a"),
                    R"({"status": {"conditions": [{"type": "Ready", "status": "False"}]}})");
    pod["status"]["phase"] = phase;
    objects_ = {NodeManifest("a", "pool", 4), NodeManifest("b", "other", 4), pod, budget};
    return WhyStays("a");
  };
  EXPECT_EQ(why_with("Running", 0), "disruptionBudget");
  EXPECT_EQ(why_with("Running", 1), "");
  EXPECT_EQ(why_with("Pending", 0), "");
}

TEST_F(Members, TheMinimumSizeIsEnforcedWithinTheLimitsAndServesPods) {
  group_["minSize"] = 4;
  AddMember("a");
  EXPECT_EQ(NodesToAdd(), 0);
  EXPECT_EQ(NodesToAdd({"--enforce-node-group-min-size"}), 3);
  EXPECT_EQ(NodesToAdd({"--enforce-node-group-min-size", "--max-nodes-total=3"}), 2);
  AddPending();
  EXPECT_EQ(NodesToAdd({"--enforce-node-group-min-size"}), 3);
}

}  // namespace
}  // namespace plimsoll::test
