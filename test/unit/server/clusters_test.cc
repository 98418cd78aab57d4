// The table of clusters, and their metrics.

#include "server/shared_handlers/clusters.h"

#include <prometheus/text_serializer.h>

#include "absl/strings/str_split.h"
#include "server/metrics/metrics.h"
#include "test/harness/builders.h"
#include "test/harness/matchers.h"

namespace plimsoll::test {
namespace {

using server::Rpc;
using testing::HasSubstr;
using testing::Not;

TEST(Clusters, SayWhyOneHasNoSnapshot) {
  server::Clusters clusters;
  clusters.Publish("up", SnapshotOf({}));
  clusters.SetAlias("up", "up.yaml");
  clusters.SetProblem("up", "of no interest once it has synced");
  clusters.SetProblem("down", "refused\x1b[2J");
  EXPECT_THAT(clusters.Pin("up.yaml"), IsOk());
  EXPECT_EQ(clusters.Resolve("up.yaml"), "up");
  EXPECT_EQ(clusters.Resolve(""), "");
  EXPECT_THAT(clusters.Pin("down"), Fails(absl::StatusCode::kUnavailable, "refused\\x1b"));
  EXPECT_EQ(clusters.List().ShortDebugString(),
            R"(clusters { name: "down" problem: "refused\\x1b[2J" } )"
            R"(clusters { name: "up" synced: true freshness { } })");

  const auto pinned = clusters.Pin("up");
  clusters.Remove("up");
  EXPECT_THAT(clusters.Pin("up.yaml"), Fails(absl::StatusCode::kNotFound, "up.yaml"));
  EXPECT_EQ(Replicas(**pinned, ""), 0) << "a call under way keeps its snapshot";
}

TEST(Clusters, AreNotReadyOnceAllAreStale) {
  server::Clusters clusters;
  std::map<std::string, std::shared_ptr<kube::Contact>> contacts;
  for (const char* name : {"a", "b"}) {
    clusters.Publish(name, SnapshotOf({}));
    clusters.SetContact(name,
                        contacts[name] = std::make_shared<kube::Contact>(absl::Minutes(5), 2));
  }
  clusters.SetProblem("never synced", "refused");
  const auto long_ago = kube::Contact::Clock::now() - std::chrono::minutes(6);
  contacts["a"]->Note(0);
  contacts["a"]->Note(1, long_ago);
  EXPECT_THAT(clusters.Readiness(), IsOk());
  EXPECT_THAT(clusters.Pin("a"), IsOk());
  EXPECT_THAT(clusters.PinFresh("a"), Fails(absl::StatusCode::kUnavailable, "for 6m"));
  EXPECT_THAT(clusters.PinFresh("b"), IsOk());
  contacts["b"]->Note(0, long_ago);
  EXPECT_THAT(clusters.Readiness(), Fails(absl::StatusCode::kUnavailable, "stale"));
  contacts["b"]->Excuse(0);
  EXPECT_THAT(clusters.Readiness(), IsOk());
}

TEST(Clusters, SettleOnceEachHasSyncedOrFailedAndStaySo) {
  EXPECT_TRUE(server::Clusters().Readiness().ok());
  server::Clusters clusters;
  clusters.SetProblem("a", "refused");
  EXPECT_FALSE(clusters.Readiness().ok()) << "it could answer nothing";
  clusters.Publish("b", SnapshotOf({}));
  clusters.SetProblem("c", "");
  EXPECT_FALSE(clusters.Readiness().ok()) << "one is still syncing";
  clusters.SetProblem("c", "silent");
  EXPECT_TRUE(clusters.Readiness().ok());
  clusters.SetProblem("d", "");
  EXPECT_TRUE(clusters.Readiness().ok()) << "a new cluster does not take the others out of service";
}

std::string Scrape(const server::Metrics& metrics) {
  return prometheus::TextSerializer().Serialize(metrics.Collect());
}

TEST(Metrics, CarryOnlyTheClustersThatAreServed) {
  server::Metrics metrics(/*calls_carry_cluster=*/true);
  for (const char* name : {"a", "b"}) metrics.AddCluster(name);
  for (const char* name : {"a", "b", "b", "made-up"})
    metrics.RecordCall(name, Rpc::kFit, /*succeeded=*/true, absl::Milliseconds(1));
  const std::string text = Scrape(metrics);
  EXPECT_THAT(text, HasSubstr(R"(request_total{cluster="b",result="success",type="Fit"} 2)"));
  EXPECT_THAT(text, HasSubstr(R"(request_total{result="success",type="Fit"} 1)"));
  EXPECT_THAT(text, Not(HasSubstr("made-up")));
  EXPECT_THAT(std::vector<std::string>(absl::StrSplit(text, "# TYPE karmada_")), testing::SizeIs(3))
      << "each of the two families appears once";

  metrics.RemoveCluster("b");
  EXPECT_THAT(Scrape(metrics), Not(HasSubstr(R"(cluster="b")")));
}

}  // namespace
}  // namespace plimsoll::test
