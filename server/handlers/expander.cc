#include "server/handlers/expander.h"

#include <random>

#include "estimator_core/base/errors.h"
#include "estimator_core/scaling/up/best_options.h"
#include "kube/api/api_reply.h"
#include "kube/convert/cluster_objects.h"
#include "kube/convert/pod_template.h"
#include "kube/convert/request_limits.h"
#include "kube/scaling/node_groups.h"
#include "kube/scaling/priorities.h"
#include "server/handlers/decoding_cost.h"
#include "support/log.h"

namespace plimsoll::server {
namespace {

using scaling::NodeGroup;

// A pod or a node is decoded by itself and then dropped, so this bounds what one may take...
constexpr int64_t kDecodingBudgetOfOne = int64_t{16} << 20;
// ...and this the work for all the template nodes together, and for each option's pods.
constexpr int64_t kDecodingBudget = int64_t{512} << 20;

absl::Status DecodeWithin(int64_t& budget, const std::string& bytes,
                          google::protobuf::Message& message) {
  google::protobuf::io::CodedInputStream input(reinterpret_cast<const uint8_t*>(bytes.data()),
                                               static_cast<int>(bytes.size()));
  const int64_t allowed = std::min(budget, kDecodingBudgetOfOne);
  int64_t left = allowed - std::ssize(bytes);
  PLIMSOLL_RETURN_IF_ERROR(ChargeForDecoding(input, *message.GetDescriptor(), left));
  budget -= allowed - left;
  return kube::ParseMessage(bytes, message);
}

absl::StatusOr<NodeGroup> GroupFor(const std::string& id,
                                   const grpcplugin::BestOptionsRequest& request,
                                   const ExpanderSetting& setting, int64_t& budget) {
  const auto& nodes = request.nodes().contains(id) ? request.nodes() : request.embedded_nodes();
  if (!nodes.contains(id)) return absl::InvalidArgumentError("has no template node");
  v1::NodeGroup stated;
  stated.set_name(id);
  stated.set_max_size(kMaxCount);
  PLIMSOLL_RETURN_IF_ERROR(DecodeWithin(budget, nodes.at(id), *stated.mutable_node_template()));
  if (setting.hourly_prices.contains(id)) stated.set_hourly_price(setting.hourly_prices.at(id));
  NodeGroup group;
  PLIMSOLL_RETURN_IF_ERROR(kube::ConvertNodeGroup(stated, group));
  return group;
}

absl::StatusOr<std::vector<StoredPod>> PodsOf(const grpcplugin::Option& option,
                                              ShouldStop should_stop) {
  std::vector<StoredPod> pods;
  int64_t budget = kDecodingBudget;
  for (const std::string& bytes : option.pods().empty() ? option.embedded_pods() : option.pods()) {
    if (should_stop()) return OutOfTime();
    PLIMSOLL_ASSIGN_OR_RETURN(ClusterObject object,
                              kube::ReadClusterObject(Kind::kPod, [&](auto& message) {
                                return DecodeWithin(budget, bytes, message);
                              }));
    pods.push_back(StoredOf(std::get<Pod>(std::move(object))));
    // An option has no ResourceSlices, so nobody can tell what devices its nodes have.
    const StoredSpec& spec = *pods.back().spec;
    const std::string unplannable =
        spec.resource_claims.empty() ? spec.unplannable : kube::kDeviceClaims;
    if (!unplannable.empty()) return absl::UnimplementedError("a pod has " + unplannable);
  }
  if (pods.empty()) return absl::InvalidArgumentError("has no pods");
  return pods;
}

}  // namespace

absl::StatusOr<std::vector<std::string>> BestOptions(const Clusters& clusters,
                                                     const ExpanderSetting& setting,
                                                     const grpcplugin::BestOptionsRequest& request,
                                                     ShouldStop should_stop) {
  PLIMSOLL_RETURN_IF_ERROR(
      kube::CheckLimit("options", request.options_size(), kube::kMaxNodeGroups));
  PLIMSOLL_ASSIGN_OR_RETURN(const auto snapshot, clusters.PinFresh(clusters.OrSole("")));
  if (snapshot->Hides(Kind::kDaemonSet))
    return absl::PermissionDeniedError("not allowed to read daemonsets");
  const auto about = [](const grpcplugin::Option& option, const absl::Status& status) {
    return WithContext("option " + Quoted(option.node_group_id()), status);
  };
  std::vector<NodeGroup> groups;
  int64_t budget = kDecodingBudget;
  for (const grpcplugin::Option& option : request.options()) {
    if (should_stop()) return OutOfTime();
    absl::StatusOr<NodeGroup> group = GroupFor(option.node_group_id(), request, setting, budget);
    if (!group.ok()) return about(option, group.status());
    groups.push_back(*std::move(group));
  }
  if (std::ranges::count(setting.chain, scaling::Expander::kPriority) > 0) {
    // As in Cluster Autoscaler, without priorities the next expander decides.
    const absl::Status status =
        kube::AssignPriorities(*snapshot, setting.priorities_namespace, groups, should_stop);
    if (!status.ok())
      Log(Severity::kWarning, "the priority expander prefers no group",
          {{"err", status.message()}});
  }

  internal::OptionJudge judge(*snapshot);
  for (int i = 0; i < request.options_size(); ++i) {
    const grpcplugin::Option& option = request.options(i);
    absl::StatusOr<std::vector<StoredPod>> pods = PodsOf(option, should_stop);
    if (!pods.ok()) return about(option, pods.status());
    const absl::Status added = judge.Add(groups[i], *std::move(pods), should_stop);
    PLIMSOLL_RETURN_IF_ERROR(about(option, added));
  }
  std::mt19937_64 random(std::random_device{}());
  std::vector<std::string> ids;
  for (const scaling::Option& best : judge.Best(setting.chain, random))
    ids.push_back(best.group->name);
  if (ids.empty()) return absl::FailedPreconditionError("no option's pods fit on its nodes");
  return ids;
}

}  // namespace plimsoll::server
