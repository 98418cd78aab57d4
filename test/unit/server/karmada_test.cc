#include "server/handlers/karmada.h"

#include <google/protobuf/text_format.h>

#include "kube/files/snapshot_file.h"
#include "test/harness/builders.h"
#include "test/harness/files.h"
#include "test/harness/manifests.h"
#include "test/harness/matchers.h"

namespace plimsoll::test {
namespace {

template <typename Request>
Request Parse(const std::string& text) {
  Request request;
  EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString("cluster: 'member1' " + text, &request))
      << text;
  return request;
}

class Karmada : public testing::Test {
 protected:
  Karmada() {
    Node tainted = NodeWith("tainted", "cpu=8", {{"pool", "b"}});
    tainted.taints = {{"t"}};
    clusters_.Publish("member1", SnapshotOf({NodeWith("plain", "cpu=4"), tainted}));
  }

  absl::StatusOr<int32_t> AskReplicas(const std::string& text, bool count_assumed = true) {
    return server::KarmadaHandlers(clusters_, count_assumed)
        .MaxAvailableReplicas(Parse<karmada::MaxAvailableReplicasRequest>(text),
                              [] { return false; });
  }
  absl::StatusOr<int32_t> AskWith(const std::string& requirements) {
    return AskReplicas("replicaRequirements {" + requirements + "}");
  }
  absl::StatusOr<int32_t> AskSets(const std::string& text) {
    return server::KarmadaHandlers(clusters_, true)
        .MaxAvailableComponentSets(Parse<karmada::MaxAvailableComponentSetsRequest>(text),
                                   [] { return false; });
  }

  server::Clusters clusters_;
};

const std::string kOneCpu = "resourceRequest {key: 'cpu' value {string: '1'}}";
const std::string kTwoCpusAsBytes = R"(resourceRequestBytes {key: 'cpu' value: '\n\0012'})";

TEST_F(Karmada, AbsentRequirementsLeaveTaintsAndPodSlots) {
  EXPECT_THAT(AskReplicas(""), Gives(110));
}

TEST_F(Karmada, TheBytesFormWinsAndTheTwoAreNeverAdded) {
  EXPECT_THAT(AskWith(kOneCpu + kTwoCpusAsBytes), Gives(2));
  const std::string tolerate_all = "tolerations {operator: 'Exists'}";
  EXPECT_THAT(AskWith(kOneCpu + "nodeClaim {" + tolerate_all + "}"), Gives(12));
  EXPECT_THAT(AskWith(kOneCpu + "nodeClaim {" + tolerate_all + R"(tolerationsBytes: '\n\001x'})"),
              Gives(4));
  const std::string pool_exists = R"(nodeAffinityBytes: '\n\020\n\016\n\004pool\022\006Exists')";
  EXPECT_THAT(AskWith(kOneCpu + "nodeClaim {nodeAffinity {} " + tolerate_all + "}"), Gives(0));
  EXPECT_THAT(AskWith(kOneCpu + "nodeClaim {nodeAffinity {} " + tolerate_all + pool_exists + "}"),
              Gives(8));
}

TEST_F(Karmada, ComponentsAndAssumedWorkloadsComeInBothForms) {
  const std::string old_form = "components {replicas: 2 replicaRequirements {" + kOneCpu + "}}";
  const std::string new_form =
      "components {replicas: 1 replicaRequirements {" + kTwoCpusAsBytes + "}}";
  EXPECT_THAT(AskSets(old_form + new_form), Gives(1));
  EXPECT_THAT(AskSets(new_form + "assumedWorkloads {" + old_form + "} assumedWorkloads {}"),
              Gives(1));
  EXPECT_THAT(AskSets("components {replicas: 10}"), Gives(11));
  EXPECT_THAT(AskSets(""), Gives(2147483647));

  const std::string request =
      "replicaRequirements {" + kOneCpu + "} assumedWorkloads {" + new_form + "}";
  EXPECT_THAT(AskReplicas(request), Gives(2));
  EXPECT_THAT(AskReplicas(request, /*count_assumed=*/false), Gives(4));
}

TEST_F(Karmada, ANominatedPodTakesRoomFromPodsThatDoNotOutrankIt) {
  Pod waiting = PodOn("", "waiting", "cpu=3");
  waiting.nominated_node = "n";
  waiting.priority = 10;
  clusters_.Publish("member1",
                    SnapshotOf({NodeWith("n", "cpu=8"), waiting, PriorityClass{"same", 10},
                                PriorityClass{"higher", 11}}));
  const auto of_class = [](const std::string& name) {
    return "replicaRequirements {" + kOneCpu + " priorityClassName: '" + name + "'}";
  };
  const std::pair<std::string, int> cases[] = {
      {"", 5}, {"same", 5}, {"higher", 8}, {"system-node-critical", 8}, {"unknown", 5}};
  for (const auto& [name, want] : cases)
    EXPECT_THAT(AskReplicas(of_class(name)), Gives(want)) << name;

  const std::string higher = "components {replicas: 1 " + of_class("higher") + "}";
  EXPECT_THAT(AskSets(higher + higher + "components {replicas: 0}"), Gives(4));
  EXPECT_THAT(AskSets(higher + "components {replicas: 1 " + of_class("") + "}"), Gives(2));
}

TEST_F(Karmada, APodThatNamesNoPriorityClassHasTheDefaultOne) {
  const ResourceQuota quota{"team",
                            "of-usual",
                            {{QuotaScope::kPriorityClass, SelectorOperator::kIn, {"usual"}}},
                            Resources("pods=3"),
                            Resources("pods=0")};
  clusters_.Publish("member1", SnapshotOf({NodeWith("n", "cpu=8"), quota,
                                           PriorityClass{"usual", 1, /*is_default=*/true}}));
  EXPECT_THAT(AskWith(kOneCpu + " namespace: 'team'"), Gives(3));
  EXPECT_THAT(AskWith(kOneCpu + " namespace: 'team' priorityClassName: 'other'"), Gives(8));
  EXPECT_THAT(AskSets("namespace: 'team' components {replicas: 1} "
                      "assumedWorkloads {namespace: 'team' components {replicas: 2}}"),
              Gives(1));
}

TEST_F(Karmada, AMalformedRequestNamesTheField) {
  const auto term = [](const std::string& text) {
    return "nodeClaim {nodeAffinity {node_selector_terms {} node_selector_terms {" + text + "}}}";
  };
  const std::pair<std::string, std::string> cases[] = {
      {"resourceRequest {key: 'cpu' value {string: 'lots'}}",
       "replicaRequirements.resourceRequest[\"cpu\"]: \"lots\" is not a quantity"},
      {"resourceRequest {key: 'cpu' value {string: '-1'}}", "[\"cpu\"]: must not be negative"},
      {"resourceRequestBytes {key: 'cpu' value: '500m'}",
       "resourceRequestBytes[\"cpu\"]: is not a serialized"},
      {"resourceRequestBytes {key: 'cpu' value: '01'}",
       "resourceRequestBytes[\"cpu\"]: is not a serialized"},
      {R"(nodeClaim {nodeAffinityBytes: '\377'})", "nodeClaim.nodeAffinityBytes: is not"},
      {R"(nodeClaim {tolerationsBytes: '\377'})", "nodeClaim.tolerationsBytes[0]: is not"},
      {"nodeClaim {tolerations {key: 'a' operator: 'Like'}}", "tolerations[0].operator: \"Like\""},
      {"nodeClaim {tolerations {value: 'a'}}", "tolerations[0].operator: must be Exists"},
      {"nodeClaim {tolerations {key: 'a' effect: 'Never'}}", "tolerations[0].effect"},
      {term("match_expressions {key: 'a' operator: 'in' values: 'b'}"),
       "replicaRequirements.nodeClaim.nodeAffinity.nodeSelectorTerms[1].matchExpressions[0]."
       "operator"},
      {term("match_expressions {key: 'a' operator: 'NotIn'}"), "matchExpressions[0].values"},
      {term("match_expressions {key: 'a' operator: 'NotIn' values: 'b c'}"), "not a label value"},
      {term("match_expressions {key: 'a/b/c' operator: 'DoesNotExist'}"), "not a label key"},
      {term("match_expressions {key: 'a' operator: 'Gt' values: '1' values: '2'}"), "exactly one"},
      {term("match_fields {key: 'spec.x' operator: 'In' values: 'a'}"), "matchFields[0].key"},
  };
  for (const auto& [requirements, want] : cases)
    EXPECT_THAT(AskWith(requirements), IsInvalid(want));
  EXPECT_THAT(AskSets("components {} components {replicas: -1}"),
              IsInvalid("components[1].replicas"));
  EXPECT_THAT(AskSets("assumedWorkloads {components {replicas: -1}}"),
              IsInvalid("assumedWorkloads[0].components[0].replicas"));

  const auto unschedulable = [&](const std::string& text) {
    return server::KarmadaHandlers(clusters_, true)
        .GetUnschedulableReplicas(Parse<karmada::UnschedulableReplicasRequest>(text),
                                  absl::UnixEpoch());
  };
  EXPECT_THAT(unschedulable(""), IsInvalid("resource: is missing"));
  EXPECT_THAT(unschedulable("resource {apiVersion: 'v1' kind: 'A' namespace: 'b'}"),
              IsInvalid("resource.name"));
}

TEST_F(Karmada, RefusesARequestPastALimit) {
  std::string components;
  for (int i = 0; i < 1000; ++i) components += "components {}";
  EXPECT_THAT(AskSets(components), IsOk());
  EXPECT_THAT(AskSets(components + "components {}"), IsInvalid("the limit is 1000"));
}

TEST(Clusters, AnswerOnlyForTheirOwnNamesAndOnceSynced) {
  server::Clusters clusters;
  clusters.SetProblem("member1", "");
  EXPECT_THAT(clusters.Pin(""), IsInvalid("cluster: is missing"));
  EXPECT_THAT(clusters.Pin("member2"),
              Fails(absl::StatusCode::kNotFound, "\"member2\" but \"member1\""));
  EXPECT_THAT(clusters.Pin("member1"), Fails(absl::StatusCode::kUnavailable, "not synced"));
}

TEST_F(Karmada, ALimitRangesRequestsKeepAPodFromBeingBestEffort) {
  const auto quota = [](const std::string& name, QuotaScope scope, const std::string& hard) {
    return ResourceQuota{"team", name, {{scope}}, Resources(hard), Resources("pods=0")};
  };
  std::vector<ClusterObject> objects = {NodeWith("n", "cpu=8"),
                                        quota("idle", QuotaScope::kBestEffort, "pods=1"),
                                        quota("busy", QuotaScope::kNotBestEffort, "pods=5")};
  const auto ask = [&] {
    clusters_.Publish("member1", SnapshotOf(objects));
    return server::KarmadaHandlers(clusters_, true)
        .MaxAvailableReplicas(
            Parse<karmada::MaxAvailableReplicasRequest>(""), [] { return false; }, nullptr, "team");
  };
  EXPECT_THAT(ask(), Gives(1));
  LimitRange range{"team", "defaults"};
  range.items.emplace_back().default_requests = Resources("cpu=1");
  objects.emplace_back(range);
  EXPECT_THAT(ask(), Gives(5));
}

TEST_F(Karmada, TheBoundPodsOfAnAssumedWorkloadAreCountedOnce) {
  const TempDir dir;
  const auto replica = [](const std::string& name, const std::string& node) {
    return With(PodManifest(name, "web-5d9c", "1", node),
                R"({"metadata": {"labels": {"pod-template-hash": "5d9c"}}})");
  };
  const std::string dump = DumpOf(
      {NodeManifest("n", "pool", 8), replica("a", "n"), replica("b", "n"), replica("c", "")});
  clusters_.Publish("member1", kube::LoadSnapshotFile(dir.Write("dump", dump), kAllKinds).value());
  const auto beside = [&](const std::string& name_space, const std::string& name,
                          const std::string& request) {
    return AskReplicas(absl::StrCat(
        "replicaRequirements {", kOneCpu, "} assumedWorkloads {namespace: '", name_space,
        "' components {name: '", name, "' replicas: 3 replicaRequirements {", request, "}}}"));
  };
  EXPECT_THAT(beside("default", "web", kOneCpu), Gives(5));
  EXPECT_THAT(beside("default", "api", kOneCpu), Gives(3));
  EXPECT_THAT(beside("shop", "web", kOneCpu), Gives(3));
  EXPECT_THAT(beside("default", "web", kTwoCpusAsBytes), Gives(0))
      << "they are of an earlier version";
}

}  // namespace
}  // namespace plimsoll::test
