#include "test/e2e/scaling/plans.h"

namespace plimsoll::test {
namespace {

// Only one of two nodes declares the feature, and a new node is like that one.
TEST(DeclaredFeatures, KeepAPodToTheNodesThatHaveThemInEveryQuestion) {
  constexpr const char* kDeclares =
      R"({"status": {"declaredFeatures": ["Other", "UserNamespacesHostNetworkSupport"]}})";
  constexpr const char* kNeedsIt = R"({"spec": {"hostNetwork": true, "hostUsers": false}})";
  const nlohmann::json declaring = With(NodeManifest("new", "small", 4), kDeclares);
  const nlohmann::json other = NodeManifest("old", "large", 16);
  const TempDir dir;
  const auto fit = [&](const std::vector<nlohmann::json>& nodes) {
    return nlohmann::json::parse(RunToEnd({ProgramPath("plimsoll"), "fit", "-f-", "-ojson",
                                           "--snapshot", dir.Write("dump", DumpOf(nodes))},
                                          With(PodManifest("web", "web", "1"), kNeedsIt).dump())
                                     .output);
  };
  EXPECT_EQ(fit({declaring, other})["replicas"], 4);
  EXPECT_EQ(fit({other})["exact"], false);

  const std::vector<nlohmann::json> groups = {GroupManifest("large", 16),
                                              GroupManifest("small", 4)};
  const auto plan = [&](const std::string& command, const std::vector<nlohmann::json>& objects) {
    return PlanAsJson(command, groups, {"--snapshot", dir.Write("dump", DumpOf(objects))});
  };
  EXPECT_EQ(IncreasesIn(plan("scale-up",
                             {declaring, other, With(PodManifest("a", "web", "3", "new"), kNeedsIt),
                              With(PodManifest("b", "web", "3"), kNeedsIt)})),
            (Increases{{"small", 1}}));
  const nlohmann::json down =
      plan("scale-down", {declaring, other, With(PodManifest("a", "web", "1", "new"), kNeedsIt),
                          PodManifest("b", "db", "12", "old")});
  EXPECT_THAT(down["kept"][0]["message"].get<std::string>(),
              testing::HasSubstr("UserNamespacesHostNetworkSupport"));
}

}  // namespace
}  // namespace plimsoll::test
