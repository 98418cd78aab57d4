#include "estimator_core/estimate/unschedulable.h"

#include "estimator_core/snapshot/cluster_state.h"
#include "test/harness/builders.h"
#include "test/harness/matchers.h"

namespace plimsoll::test {
namespace {

Owner Apps(const std::string& kind, const std::string& name) { return {"apps", kind, name, name}; }

Pod Stuck(const std::string& name, Owner owner, int64_t since = 0) {
  return {.name = name,
          .profile = {"default"},
          .unschedulable_since = absl::FromUnixSeconds(since),
          .owners = {std::move(owner)}};
}

Workload Object(Kind kind, const std::string& name, std::vector<Owner> owners = {},
                std::optional<uint64_t> digest = {}, int64_t revision = 0) {
  return {kind, "default", name, name, std::move(owners), digest, revision};
}

absl::StatusOr<int32_t> Count(const std::vector<ClusterObject>& objects, const Owner& workload) {
  return CountUnschedulable(*SnapshotOf(objects),
                            {workload.group, workload.kind, "default", workload.name},
                            absl::FromUnixSeconds(100));
}

TEST(Unschedulable, CountsOnlyTheWorkloadsOwnLongStuckPods) {
  const Owner db = Apps("StatefulSet", "db");
  Pod elsewhere = Stuck("elsewhere", db);
  elsewhere.profile.name_space = "other";
  Pod terminating = Stuck("terminating", db);
  terminating.profile.terminating = true;
  EXPECT_THAT(
      Count({Object(Kind::kStatefulSet, "db"), Stuck("counts", db, 99), Stuck("recent", db, 100),
             elsewhere, terminating, Stuck("other-kind", Apps("ReplicaSet", "db")),
             Stuck("other-group", {"apps.kruise.io", "StatefulSet", "db", "db"}),
             Stuck("earlier-object", {"apps", "StatefulSet", "db", "old-uid"})},
            db),
      Gives(1));
}

TEST(Unschedulable, ADeploymentCountsOnlyTheReplicaSetWithItsTemplate) {
  const Owner web = Apps("Deployment", "web");
  const auto count_with_template = [&](uint64_t digest) {
    return Count(
        {Object(Kind::kDeployment, "web", {}, digest),
         Object(Kind::kReplicaSet, "one", {web}, 1, 1),
         Object(Kind::kReplicaSet, "two", {web}, 2, 2), Stuck("a", Apps("ReplicaSet", "one")),
         Stuck("b", Apps("ReplicaSet", "two")), Stuck("c", Apps("ReplicaSet", "two"))},
        web);
  };
  EXPECT_THAT(count_with_template(2), Gives(2));
  EXPECT_THAT(count_with_template(1), Gives(1)) << "just rolled back";
  EXPECT_THAT(count_with_template(3), Gives(0)) << "its ReplicaSet is yet to be made";
}

TEST(Unschedulable, TheRevisionDecidesWhereTemplatesCannot) {
  const Owner web = Apps("Deployment", "web");
  EXPECT_THAT(
      Count({Object(Kind::kReplicaSet, "a", {web}, 7, 9),
             Object(Kind::kReplicaSet, "b", {web}, 7, 10), Stuck("old", Apps("ReplicaSet", "a")),
             Stuck("old-too", Apps("ReplicaSet", "a")), Stuck("new", Apps("ReplicaSet", "b"))},
            web),
      Gives(1));
}

TEST(Unschedulable, FollowsACustomKindThroughWhatItOwns) {
  const Owner app{"example.com", "App", "shop", "shop"};
  EXPECT_THAT(Count({Stuck("direct", app), Object(Kind::kJob, "job", {app}),
                     Stuck("of-job", {"batch", "Job", "job", "job"}),
                     Object(Kind::kDeployment, "web", {app}),
                     Object(Kind::kReplicaSet, "web-1", {Apps("Deployment", "web")}),
                     Stuck("of-deployment", Apps("ReplicaSet", "web-1"))},
                    app),
              Gives(3));
  EXPECT_THAT(Count({}, app), Gives(0));
}

TEST(Unschedulable, EndsOnACycleOfOwners) {
  EXPECT_THAT(Count({Object(Kind::kStatefulSet, "a", {Apps("StatefulSet", "b")}),
                     Object(Kind::kStatefulSet, "b", {Apps("StatefulSet", "a")}),
                     Object(Kind::kStatefulSet, "c"), Stuck("p", Apps("StatefulSet", "a"))},
                    Apps("StatefulSet", "c")),
              Gives(0));
}

TEST(Unschedulable, SaysWhenItCannotKnow) {
  EXPECT_THAT(Count({}, Apps("Deployment", "web")), Fails(absl::StatusCode::kNotFound, "\"web\""));
  EXPECT_THAT(CountUnschedulable(*ClusterState().Publish(),
                                 {"apps", "Deployment", "default", "web"}, absl::UnixEpoch()),
              Fails(absl::StatusCode::kFailedPrecondition, "ReplicaSets"));
}

}  // namespace
}  // namespace plimsoll::test
