#include "kube/scaling/node_groups.h"

#include "absl/strings/str_replace.h"
#include "kube/scaling/priorities.h"
#include "test/harness/files.h"
#include "test/harness/matchers.h"

namespace plimsoll::test {
namespace {

absl::StatusOr<kube::NodeGroups> GroupsIn(const std::string& text) {
  const TempDir dir;
  return kube::LoadNodeGroups(dir.Write("groups.yaml", text));
}

TEST(NodeGroups, AFileOfFormatOneOpensWhole) {
  const auto groups =
      kube::ConvertNodeGroups(
          kube::LoadNodeGroups(SourcePath("test/formats/node-groups-1.yaml")).value())
          .value();
  ASSERT_EQ(groups.size(), 2);
  EXPECT_EQ(groups[0].name, "general");
  EXPECT_EQ(std::pair(groups[0].min_size, groups[0].max_size), std::pair(1, 10));
  EXPECT_EQ(groups[0].target_size, 3);
  EXPECT_EQ(groups[0].hourly_price, 0.25);
  EXPECT_EQ(groups[0].node_selector, (LabelSelector{{"spot", SelectorOperator::kIn, {"false"}}}));
  EXPECT_EQ(groups[1].node_selector,
            (LabelSelector{{"pool", SelectorOperator::kIn, {"gpu", "gpu-old"}}}));
  const Node& node = groups[1].node_template.value();
  EXPECT_EQ(node.labels, (Labels{{"pool", "gpu"}}));
  EXPECT_EQ(node.taints, (std::vector<Taint>{{"nvidia.com/gpu", "present"}}));
  EXPECT_EQ(node.allocatable.Get("cpu"), Quantity::FromMillis(15890));
  EXPECT_EQ(node.capacity.Get("cpu"), Quantity::FromUnits(16));
}

TEST(NodeGroups, ASlipIsNamedWithItsLine) {
  const std::string good = R"(nodeGroups:
- name: a
  minSize: 0
  maxSize: 5
  nodeSelector: {pool: a}
  hourlyPrice: 0.5
  template:
    metadata: {labels: {disk: ssd}}
    spec: {taints: [{key: gpu, effect: NoSchedule}]}
    status: {allocatable: {cpu: 4, memory: 16Gi}}
)";
  ASSERT_THAT(GroupsIn(good), IsOk());
  for (const auto& [from, to, words] :
       std::vector<std::tuple<std::string, std::string, std::string>>{
           {"nodeGroups", "nodegroups",
            "line 1: \"nodegroups\" is no key of a node-group file; did you mean nodeGroups?"},
           {"maxSize", "max_size",
            "line 4: \"max_size\" is no key of a node group; did you mean maxSize?"},
           {"  maxSize: 5\n", "", "line 2: maxSize: is missing"},
           {"maxSize: 5", "maxSize: 2.5", "line 4: maxSize: must be a whole number"},
           {"maxSize: 5", "maxSize: 5\n  maxSize: 6", "line 5"},
           {"minSize: 0", "minSize: 6", "minSize: is above maxSize"},
           {"minSize: 0", "minSize: -1", "minSize: must not be negative"},
           {"{pool: a}", "pool=a", "line 5: nodeSelector: must be a mapping"},
           {"{pool: a}", "{pool: [a, b]}", "needs one value"},
           {"0.5", "$0.50", "line 6: hourlyPrice: must be a number"},
           {"0.5", "nan", "hourlyPrice: must be a number"},
           {"labels", "lables", "did you mean labels?"},
           {"taints", "taint", "did you mean taints?"},
           {"spec: {taints: [{key: gpu, effect: NoSchedule}]}", "taints: []",
            "line 9: \"taints\" is no key of a template"},
           {"status: {", "status: {taints: [], ", "belong under spec"},
           {"NoSchedule", "noschedule", "is not one of"},
           {"allocatable", "alocatable", "did you mean allocatable?"},
           {", memory: 16Gi", "", "needs cpu and memory"},
           {"16Gi", "16GB", "line 10"}}) {
    EXPECT_THAT(GroupsIn(absl::StrReplaceAll(good, {{from, to}})), IsInvalid(words)) << to;
  }
  EXPECT_THAT(GroupsIn(good + "---\n" + good), IsInvalid("is used twice"));
  EXPECT_THAT(GroupsIn("nodeGroups: []"), IsInvalid("holds no node group"));
}

TEST(Priorities, TheHighestMatchCountsUnlessItIsBelowMinusOne) {
  std::vector<scaling::NodeGroup> groups = {
      {"spot-large"}, {"large"}, {"last"}, {"never"}, {"unnamed"}};
  ASSERT_THAT(kube::AssignPriorities("50: [^spot]\n10: [larg]\n-1: [last]\n-2: [never]", groups),
              IsOk());
  std::vector<std::optional<int64_t>> priorities(groups.size());
  std::ranges::transform(groups, priorities.begin(), &scaling::NodeGroup::priority);
  EXPECT_THAT(priorities, testing::ElementsAre(50, 10, -1, std::nullopt, std::nullopt));
  EXPECT_THAT(kube::AssignPriorities("1: ['(']", groups), IsInvalid("is not a regular expression"));
  EXPECT_THAT(kube::AssignPriorities("high: [a]", groups), IsInvalid("is not a whole number"));
}

TEST(NodeGroupLimit, TwoThousandAreTakenAndNoMore) {
  kube::NodeGroups groups;
  for (int i = 0; i < 2000; ++i) groups.Add()->set_name("group-" + std::to_string(i));
  EXPECT_THAT(kube::ConvertNodeGroups(groups), IsOk());
  groups.Add()->set_name("one-more");
  EXPECT_THAT(kube::ConvertNodeGroups(groups), IsInvalid("the limit is 2000"));
}

}  // namespace
}  // namespace plimsoll::test
