#pragma once

#include <gmock/gmock.h>

#include <list>
#include <optional>
#include <set>

#include "test/harness/cloud/test_cloud.h"
#include "test/harness/control_plane_fixture.h"
#include "test/harness/manifests.h"
#include "test/harness/running_autoscaler.h"

namespace plimsoll::test {

// The real scheduler, ReplicaSet controller and disruption controller, an estimator behind mutual
// TLS, and a test cloud.
class AutoscalingTest : public ControlPlaneTest {
 protected:
  using json = nlohmann::json;

  virtual std::unique_ptr<TestCloud> NewCloud() = 0;

  void SetUp() override {
    ControlPlaneTest::SetUp();
    if (IsSkipped() || HasFatalFailure()) return;
    StartScheduler();
    StartControllers("replicaset-controller,disruption-controller");
    estimator_.emplace(certificates().ServerFlags() + Arguments{"--kubeconfig=" + Kubeconfig()});
    cloud_ = NewCloud();
    ASSERT_TRUE(estimator_->BecomesReady());
  }
  void TearDown() override {
    if (!cloud_) return;
    EXPECT_THAT(cloud_->Violations(), testing::IsEmpty());
  }

  Arguments EstimatorFlags() {
    return certificates().ClientFlags() + Arguments{"--kubeconfig=" + Kubeconfig(),
                                                    "--estimator-address=" + estimator_->address()};
  }
  RunningAutoscaler& StartAutoscaler(const Arguments& flags = {}) {
    return autoscalers_.emplace_back(EstimatorFlags() + cloud_->Flags() + flags);
  }

  void RunApp(const std::string& app, int replicas, const std::string& cpu,
              const std::string& pool = "") {
    json set = With(DaemonSetManifest(app, cpu), R"({"kind": "ReplicaSet"})");
    set["spec"]["replicas"] = replicas;
    if (!pool.empty()) set["spec"]["template"]["spec"]["nodeSelector"]["pool"] = pool;
    Create(kReplicaSets, set.dump());
  }
  void ScaleApp(const std::string& app, int replicas) {
    Patch(absl::StrCat(kReplicaSets, "/", app), json{{"spec", {{"replicas", replicas}}}}.dump());
  }
  // The group's two nodes each get one of the app's two pods, though one node would do.
  void SpreadThinly(const CloudGroup& group) {
    cloud_->AddGroup(group);
    RunApp("web", 2, "1");
    ASSERT_TRUE(Eventually([&] { return NodesOfRunningPods().size() == 2; }));
    const std::multiset<std::string> nodes = NodesOfRunningPods();
    ASSERT_NE(*nodes.begin(), *nodes.rbegin());
  }

  std::multiset<std::string> NodesOfRunningPods() {
    std::multiset<std::string> nodes;
    const json pods = Get("/api/v1/pods?fieldSelector=status.phase=Running");
    for (const json& pod : pods["items"]) {
      if (!pod["metadata"].contains("deletionTimestamp"))
        nodes.insert(pod["spec"].value("nodeName", ""));
    }
    return nodes;
  }
  bool PodsRun(size_t count) {
    return Eventually([&] { return NodesOfRunningPods().size() == count; });
  }
  bool NodesBecome(size_t count) {
    return Eventually([&] { return Get("/api/v1/nodes")["items"].size() == count; });
  }
  // With the taint of a removal, or cordoned.
  int NodesOutOfService() {
    return static_cast<int>(std::ranges::count_if(
        Get("/api/v1/nodes")["items"].get<json::array_t>(), [](const json& node) {
          return absl::StrContains(node["spec"].dump(), "ToBeDeletedByClusterAutoscaler") ||
                 node["spec"].value("unschedulable", false);
        }));
  }

  // The autoscaler's, each as "REASON KIND: MESSAGE".
  std::vector<std::string> Events() {
    std::vector<std::string> events;
    const json list = Get("/api/v1/events?fieldSelector=source=cluster-autoscaler");
    for (const json& event : list["items"]) {
      events.push_back(absl::StrCat(event.value("reason", ""), " ",
                                    event["involvedObject"].value("kind", ""), ": ",
                                    event.value("message", "")));
    }
    return events;
  }
  bool Records(const std::string& pattern) {
    return Eventually([&] {
      return testing::Value(Events(), testing::Contains(testing::ContainsRegex(pattern)));
    });
  }
  std::string Status() { return Get(kStatusPath)["data"]["status"]; }

  static constexpr const char* kReplicaSets = "/apis/apps/v1/namespaces/default/replicasets";
  static constexpr const char* kStatusPath =
      "/api/v1/namespaces/kube-system/configmaps/cluster-autoscaler-status";

  std::optional<RunningEstimator> estimator_;
  std::unique_ptr<TestCloud> cloud_;
  std::list<RunningAutoscaler> autoscalers_;
};

// For what does not depend on the provider.
class Autoscaling : public AutoscalingTest {
  std::unique_ptr<TestCloud> NewCloud() override { return TestCloud::NewExternalGrpc(*this); }
};

class ClusterApiAutoscaling : public AutoscalingTest {
  std::unique_ptr<TestCloud> NewCloud() override { return TestCloud::NewClusterApi(*this); }
};

class EachProvider : public AutoscalingTest, public testing::WithParamInterface<std::string> {
  std::unique_ptr<TestCloud> NewCloud() override {
    return GetParam() == "clusterapi" ? TestCloud::NewClusterApi(*this)
                                      : TestCloud::NewExternalGrpc(*this);
  }
};

}  // namespace plimsoll::test
