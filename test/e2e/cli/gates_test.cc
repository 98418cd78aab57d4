// What the exit codes promise, and the reasons that come with a count.

#include <gmock/gmock.h>

#include "test/harness/manifests.h"
#include "test/harness/process.h"

namespace plimsoll::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;
using testing::Not;

class Gates : public testing::Test {
 protected:
  static json Web(const std::string& patch = "{}") {
    return With(With(PodManifest("web", "web", "1"), R"({"status": null})"), patch);
  }
  Finished Fit(const std::vector<json>& workloads, const Arguments& flags = {}) const {
    return RunToEnd(Arguments{ProgramPath("plimsoll"), "fit", "-f-", "--snapshot",
                              dir_.Write("dump", DumpOf(cluster_))} +
                        flags,
                    DumpOf(workloads));
  }
  int CodeOf(const std::vector<json>& workloads, const Arguments& flags) const {
    return Fit(workloads, flags).exit_code;
  }
  // The subjects of all its limits.
  std::vector<std::string> LimitsOf(const json& workload) const {
    const json answer = json::parse(Fit({workload}, {"-ojson"}).output);
    EXPECT_EQ(answer["limit"]["subject"], answer["limits"][0]["subject"]);
    std::vector<std::string> subjects;
    for (const json& limit : answer["limits"]) subjects.push_back(limit["subject"]);
    return subjects;
  }

  TempDir dir_;
  // With room for four of Web.
  std::vector<json> cluster_ = {NodeManifest("a", "pool", 5), PodManifest("old", "old", "1", "a")};
};

TEST_F(Gates, AnExactCountIsJudgedAlikeWithAndWithoutStrict) {
  EXPECT_EQ(CodeOf({Web()}, {"--require=4", "--strict"}), 0);
  EXPECT_EQ(CodeOf({Web()}, {"--require=5", "--strict"}), 1);
  EXPECT_EQ(Fit({Web()}, {"--require=4"}).errors, "");
}

TEST_F(Gates, AnInexactCountPassesWithAWarningButNotUnderStrict) {
  const json other = Web(R"({"spec": {"schedulerName": "volcano"}})");
  EXPECT_EQ(CodeOf({other}, {"--require=4"}), 0);
  EXPECT_THAT(Fit({other}, {"--require=4"}).errors, HasSubstr("is not exact"));
  EXPECT_EQ(CodeOf({other}, {"--strict"}), 2);
  EXPECT_EQ(CodeOf({other}, {"--strict", "--together"}), 2);
}

TEST_F(Gates, StrictDoubtsADumpThatContradictsItself) {
  cluster_.push_back(PodManifest("lost", "lost", "1", "gone"));
  EXPECT_EQ(CodeOf({Web()}, {"--require=4"}), 0);
  EXPECT_EQ(CodeOf({Web()}, {"--require=4", "--strict"}), 2);
}

TEST_F(Gates, DeviceClaimsNeverPassButMayFallShort) {
  const json claiming = Web(R"({"metadata": {"name": "trainer"},
      "spec": {"resourceClaims": [{"name": "gpu", "resourceClaimName": "gpu"}]}})");
  EXPECT_EQ(CodeOf({claiming}, {}), 0);
  EXPECT_EQ(CodeOf({Web(), claiming}, {"--require=1"}), 2);
  EXPECT_EQ(CodeOf({Web(), claiming}, {"--require=1", "--together"}), 2);
  EXPECT_EQ(CodeOf({claiming}, {"--require=5"}), 1);
}

TEST_F(Gates, WhatMakesPodsAndIsNotCountedIsNamedAndFailsACheck) {
  const json containers = {{"containers", Web()["spec"]["containers"]}};
  const json holders[] = {
      {{"template", {{"spec", containers}}}},
      {{"tasks", json::array({{{"template", {{"spec", containers}}}}})}},
      {{"replicaSpecs", {{"Worker", {{"template", {{"spec", containers}}}}}}}},
  };
  for (const json& spec : holders) {
    const json custom = {{"apiVersion", "a.io/v1"}, {"kind", "Training"}, {"spec", spec}};
    EXPECT_THAT(Fit({Web(), custom}).errors, HasSubstr("Training")) << spec;
    EXPECT_EQ(CodeOf({Web(), custom}, {}), 0) << spec;
    EXPECT_EQ(CodeOf({Web(), custom}, {"--require=1"}), 2) << spec;
  }
  for (const char* kind : {"Deploymnet", "StatefulSets", "statefulset"})
    EXPECT_EQ(CodeOf({Web(), {{"apiVersion", "apps/v1"}, {"kind", kind}}}, {"--require=1"}), 2)
        << kind;
  EXPECT_EQ(Fit({Web(), {{"apiVersion", "v1"}, {"kind", "Service"}}}, {"--require=1"}).errors, "");
}

TEST_F(Gates, TheReasonIsWhatMustGrow) {
  const auto with_memory = [](const char* amount) {
    json pod = Web();
    pod["spec"]["containers"][0]["resources"]["requests"]["memory"] = amount;
    return pod;
  };
  EXPECT_THAT(LimitsOf(with_memory("1Gi")), testing::ElementsAre("cpu"));
  EXPECT_THAT(LimitsOf(with_memory("10Gi")), testing::ElementsAre("memory"));
  EXPECT_THAT(LimitsOf(with_memory("5Gi")), testing::UnorderedElementsAre("cpu", "memory"));
}

TEST_F(Gates, PreemptionIsMentionedOnlyWhereItCouldMakeRoom) {
  const json high = {{"apiVersion", "scheduling.k8s.io/v1"},
                     {"kind", "PriorityClass"},
                     {"metadata", {{"name", "high"}}},
                     {"value", 10}};
  cluster_.push_back(high);
  cluster_.push_back(
      With(high, R"({"metadata": {"name": "polite"}, "preemptionPolicy": "Never"})"));
  EXPECT_THAT(Fit({Web(R"({"spec": {"priorityClassName": "high"}})")}).errors,
              HasSubstr("preemption"));
  EXPECT_THAT(Fit({Web(R"({"spec": {"priorityClassName": "polite"}})")}).errors,
              Not(HasSubstr("preemption")));
  EXPECT_THAT(Fit({Web()}).errors, Not(HasSubstr("preemption")));
}

TEST_F(Gates, ANamespaceMustExistOrComeWithTheWorkload) {
  const auto name_space = [](const char* name) {
    return json{{"apiVersion", "v1"}, {"kind", "Namespace"}, {"metadata", {{"name", name}}}};
  };
  cluster_.push_back(name_space("default"));
  const json in_shop = Web(R"({"metadata": {"namespace": "shop"}})");
  EXPECT_THAT(Fit({in_shop}).output, HasSubstr("namespace \"shop\", which does not exist"));
  EXPECT_EQ(CodeOf({in_shop}, {"--strict"}), 2);
  EXPECT_EQ(CodeOf({name_space("shop"), in_shop}, {"--strict"}), 0);
}

TEST_F(Gates, WithoutNodesSaysThatTheirPodsWereNotPlacedAgain) {
  cluster_.push_back(NodeManifest("b", "spare", 2));
  EXPECT_THAT(Fit({Web()}, {"--without-nodes=pool=pool"}).errors, HasSubstr("not placed again"));
}

}  // namespace
}  // namespace plimsoll::test
