// Custom kinds on a real API server.

#include <gmock/gmock.h>

#include "test/e2e/kinds/objects.h"
#include "test/harness/control_plane_fixture.h"

namespace plimsoll::test {
namespace {

class LiveKinds : public ControlPlaneTest {
 protected:
  using json = nlohmann::json;

  // Returns the object, whose kind it defines first.
  json Install(const json& object, const std::string& plural, bool is_namespaced = true) {
    const std::string version = object["apiVersion"];
    DefineKind(version, object["kind"], plural, is_namespaced);
    Create(absl::StrCat("/apis/", version, is_namespaced ? "/namespaces/default/" : "/", plural),
           object.dump());
    return object;
  }
  Finished Plimsoll(const Arguments& arguments, const json& file = {}) {
    return RunToEnd(Arguments{ProgramPath("plimsoll")} + arguments + source_, file.dump());
  }
  json Answer(const Arguments& arguments, const json& file = {}) {
    const Finished run = Plimsoll(arguments + Arguments{"-ojson"}, file);
    EXPECT_LT(run.exit_code, 2) << run.errors;
    return json::parse(run.output);
  }

  Arguments source_;
};

TEST_F(LiveKinds, AreReadByNameAndSaved) {
  CreateNode("a", "12");
  Install(RayCluster(), "rayclusters");
  Install(ScaledJob(20), "scaledjobs");
  const json rollout = Install(ArgoRollout(2), "rollouts");
  Install(CustomManifest("trainer.kubeflow.org/v1alpha1", "ClusterTrainingRuntime", "torch",
                         R"({"template": {"spec": {"replicatedJobs": [{"name": "node", "template": {
      "metadata": {"labels": {"trainer.kubeflow.org/trainjob-ancestor-step": "trainer"}},
      "spec": {"template": $1}}}]}}})"),
          "clustertrainingruntimes", /*is_namespaced=*/false);
  const json job =
      Install(CustomManifest("trainer.kubeflow.org/v1alpha1", "TrainJob", "train",
                             R"({"runtimeRef": {"name": "torch"}, "trainer": {"numNodes": 3}})"),
              "trainjobs");
  source_ = {"--kubeconfig", Kubeconfig()};
  EXPECT_EQ(Answer({"fit", "-f-"}, job)["sets"], 4) << "with the cluster's runtime";
  EXPECT_EQ(Answer({"fit", "-f-", "--all-clusters"}, RayCluster())["items"][0]["sets"], 2);
  EXPECT_EQ(Answer({"fit", "trainjob/train", "--all-clusters"})["items"][0]["sets"], 4);
  const std::string saved = dir().Path("saved.yaml");
  const Finished saving = Plimsoll({"snapshot", "--hpa", saved});
  ASSERT_EQ(saving.exit_code, 0);
  EXPECT_EQ(saving.errors, "");

  for (const Arguments& source : {source_, Arguments{"--snapshot", saved}}) {
    SCOPED_TRACE(source[0]);
    source_ = source;
    EXPECT_EQ(Answer({"fit", "raycluster/ray"})["sets"], 2);
    EXPECT_EQ(Answer({"fit", "trainjob/train"})["sets"], 4);
    EXPECT_EQ(Answer({"fit", "ro/web"})["replicas"], 12);
    EXPECT_THAT(Plimsoll({"fit", "ro/other"}).errors, testing::HasSubstr("there is no Rollout"));
    EXPECT_THAT(Plimsoll({"fit", "lws/llm"}).errors,
                testing::HasSubstr("there is no LeaderWorkerSet"));
    EXPECT_EQ(Answer({"hpa"})["items"][0]["reachableReplicas"], 6);
    EXPECT_EQ(Answer({"rollout", "-f-"}, rollout)["workloads"][0]["change"], "unchanged");
    EXPECT_EQ(Answer({"rollout", "-f-"}, LeaderWorkerSet(1))["workloads"][0]["change"], "new");
    EXPECT_EQ(Plimsoll({"rollout", "-f-"}, RayCluster()).exit_code, 2);
  }
}

TEST_F(LiveKinds, SayWhatTheyMayNotRead) {
  CreateNode("a", "12");
  const json rollout = Install(ArgoRollout(2), "rollouts");
  Install(ScaledJob(20), "scaledjobs");
  Allow("reader", "nodes,pods,resourcequotas,horizontalpodautoscalers");
  source_ = {"--kubeconfig", Kubeconfig("token: reader-token")};
  ASSERT_TRUE(Eventually([&] { return Plimsoll({"fit", "--cpu=1"}).exit_code == 0; }));
  EXPECT_THAT(Plimsoll({"fit", "ro/web"}).errors, testing::HasSubstr("cannot list rollouts"));
  EXPECT_THAT(Plimsoll({"snapshot"}).errors,
              testing::HasSubstr("the snapshot has no Rollout.argoproj.io"));
  EXPECT_THAT(Plimsoll({"hpa"}).errors, testing::HasSubstr("KEDA's ScaledJobs are left out"));
  EXPECT_THAT(Answer({"rollout", "-f-"}, rollout)["notModelled"].dump(),
              testing::HasSubstr("what runs of the kind Rollout"));
}

}  // namespace
}  // namespace plimsoll::test
