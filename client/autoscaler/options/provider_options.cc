#include "client/autoscaler/options/provider_options.h"

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "client/autoscaler/providers/external_grpc.h"
#include "client/scaling/plan_options.h"
#include "estimator_core/base/errors.h"

namespace plimsoll::autoscaler {
namespace {

absl::Status AddListedGroup(const std::string& text, kube::NodeGroups& groups) {
  const std::vector<std::string> parts = absl::StrSplit(text, absl::MaxSplits(':', 2));
  int32_t min_size = 0;
  int32_t max_size = 0;
  if (parts.size() < 3 || parts[2].empty() || !absl::SimpleAtoi(parts[0], &min_size) ||
      !absl::SimpleAtoi(parts[1], &max_size) || min_size < 0 || max_size < min_size)
    return absl::InvalidArgumentError(Quoted(text) + " is not MIN:MAX:NAME, such as 1:10:workers");
  v1::NodeGroup& group = *groups.Add();
  group.set_name(parts[2]);
  group.set_min_size(min_size);
  group.set_max_size(max_size);
  return absl::OkStatus();
}

}  // namespace

void ProviderOptions::AddFlags(FlagSet& flags) {
  flags.Section("Node groups");
  flags.Add("--cloud-provider", name,
            "clusterapi, externalgrpc, or none to touch no node. With --dry-run, any name");
  flags.Add("--cloud-config", cloud_config,
            "For clusterapi, the management cluster's kubeconfig. For externalgrpc, its settings");
  flags.Add("--clusterapi-cloud-config-authoritative", cloud_config_is_authoritative,
            "Without --cloud-config, the management cluster is this pod's and not --kubeconfig's");
  flags.AddEach("--node-group-auto-discovery", "clusterapi:KEY=VALUE,...",
                client::ForEachLogged([this](const std::string& text) {
                  auto_discovery.push_back(text);
                  return absl::OkStatus();
                }),
                "Only the groups with this namespace, clusterName and labels. May be repeated");
  flags.AddEach("--nodes", "MIN:MAX:NAME", client::ForEachLogged([this](const std::string& text) {
                  return AddListedGroup(text, nodes);
                }),
                "For --dry-run: a group, whose nodes bear its name. May be repeated");
  flags.Add("--node-groups", node_groups_file, "For --dry-run: a YAML or JSON file with groups");
}

void ProviderOptions::Complete(bool is_dry_run, std::vector<std::string>& without_effect) {
  dry_run = is_dry_run;
  const auto drop = [&](const char* flag, auto& value) {
    if (!value.empty()) without_effect.emplace_back(flag);
    value = {};
  };
  if (!dry_run) drop("--nodes", nodes);
  if (UsesListedGroups()) drop("--cloud-config", cloud_config);
  if (UsesListedGroups() || name != kClusterApi)
    drop("--node-group-auto-discovery", auto_discovery);
  for (const std::string& text : auto_discovery) {
    if (const auto filter = GroupFilter::Parse(text); filter.ok()) filters.push_back(*filter);
  }
}

void ProviderOptions::Validate(Problems& problems) const {
  const auto check = [&](const char* flag, const absl::Status& status) {
    if (!status.ok()) problems.emplace_back(WithContext(flag, status).message());
  };
  for (const std::string& text : auto_discovery)
    check("--node-group-auto-discovery", GroupFilter::Parse(text).status());
  if (!dry_run && !node_groups_file.empty())
    problems.emplace_back("--node-groups: needs --dry-run");
  if (UsesListedGroups()) {
    check(node_groups_file.empty() ? "--nodes" : "--node-groups", ListedGroups().status());
  } else if (name == kExternalGrpc) {
    check("--cloud-config", cloud_config.empty()
                                ? absl::InvalidArgumentError("is required for externalgrpc")
                                : LoadExternalGrpcConfig(cloud_config).status());
  } else if (name != kClusterApi && name != kNoProvider) {
    problems.push_back(absl::StrCat(
        "--cloud-provider: ", name.empty() ? "is required" : Quoted(name) + " is not supported",
        ". Use clusterapi or externalgrpc. For a cloud of Cluster Autoscaler's, run its "
        "external-grpc-cloud-provider-service with that cloud's flags, and name its address in "
        "--cloud-config. Or only watch, by --dry-run with --nodes or --node-groups"));
  }
}

absl::StatusOr<kube::NodeGroups> ProviderOptions::ListedGroups() const {
  kube::NodeGroups groups;
  if (!node_groups_file.empty()) {
    PLIMSOLL_ASSIGN_OR_RETURN(groups, kube::LoadNodeGroups(node_groups_file));
  }
  groups.MergeFrom(nodes);
  PLIMSOLL_RETURN_IF_ERROR(kube::ConvertNodeGroups(groups).status());
  return groups;
}

kube::KubeconfigOptions ProviderOptions::ManagementCluster(
    const kube::KubeconfigOptions& workload) const {
  if (cloud_config.empty() && !cloud_config_is_authoritative) return workload;
  return {.path = cloud_config};
}

}  // namespace plimsoll::autoscaler
