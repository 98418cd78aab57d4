#include <iostream>

#include "absl/strings/str_join.h"
#include "client/cli/commands.h"
#include "client/cli/plan_command.h"
#include "estimator_core/base/words.h"

namespace plimsoll::cli {
namespace {

constexpr const char* kNodeGroupsHelp =
    R"(Prints the node groups that the nodes' labels suggest, as a file to edit and give to --node-groups.

  plimsoll node-groups > groups.yaml
  plimsoll node-groups --prices prices.csv > groups.yaml
)";

kube::Json EntryOfFile(const v1::NodeGroup& group) {
  const kube::Json selector = kube::ToManifest(group.node_selector());
  kube::Json entry = {
      {"name", group.name()},
      {"minSize", group.min_size()},
      {"maxSize", group.max_size()},
      {"nodeSelector", selector.contains("matchExpressions") ? selector : selector["matchLabels"]}};
  if (group.has_hourly_price()) entry["hourlyPrice"] = group.hourly_price();
  return entry;
}

}  // namespace

absl::StatusOr<kube::NodeGroups> InferNodeGroups(client::Estimator& estimator,
                                                 const std::string& cluster,
                                                 const internal::PriceList& prices) {
  v1::ListNodeGroupsRequest request;
  request.set_cluster(cluster);
  *request.mutable_prices() = prices;
  const absl::StatusOr<v1::ListNodeGroupsResponse> found = estimator.ListNodeGroups(request);
  if (absl::IsUnimplemented(found.status()))
    return absl::UnimplementedError(
        "--node-groups: is required, since this estimator is too old to infer them");
  PLIMSOLL_RETURN_IF_ERROR(found.status());
  if (found->node_groups().empty()) {
    return absl::NotFoundError(
        "--node-groups: is required, since no node has a label that names its pool or instance "
        "type");
  }
  Warn(absl::StrCat("inferred ", Counted(found->node_groups_size(), "node group"), " from ",
                    absl::StrJoin(found->labels(), " and "), ", with made-up minimums and maximums",
                    found->nodes_left_out() == 0
                        ? ""
                        : absl::StrCat(", and left out ", Counted(found->nodes_left_out(), "node")),
                    "; `plimsoll node-groups` prints them as a file to edit"));
  return found->node_groups();
}

int RunNodeGroups(const std::vector<std::string>& arguments) {
  PlanCommand options;
  FlagSet flags("plimsoll node-groups", kNodeGroupsHelp);
  options.plan.AddPricesFlag(flags);
  flags.Add("-o,--output", options.output, "json or yaml. Default: yaml");
  options.cluster.AddFlags(flags);
  options.estimator.AddFlags(flags);
  const auto validate = [&](Problems& problems) { options.Validate(problems); };
  if (const auto exit_code = ParseOrExit(flags, arguments, validate)) return *exit_code;

  const auto estimator =
      options.estimator.Open(options.cluster, {.kinds = {Kind::kNode, Kind::kPod}});
  const absl::StatusOr<kube::NodeGroups> groups =
      estimator.ok()
          ? InferNodeGroups(**estimator, options.estimator.cluster_name, options.plan.prices)
          : estimator.status();
  if (!groups.ok()) return Fail(groups.status().message());
  for (const v1::NodeGroup& group : *groups) {
    if (!options.plan.prices.empty() && !group.has_hourly_price())
      Warn("--prices has none for the instance type of node group " + Quoted(group.name()));
  }
  std::cout << FormatDocument({{"nodeGroups", ListOf(*groups, EntryOfFile)}},
                              options.output.empty() ? "yaml" : options.output);
  return FlushOutput(0);
}

}  // namespace plimsoll::cli
