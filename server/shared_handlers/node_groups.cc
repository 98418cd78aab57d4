#include "estimator_core/scaling/inferred_groups.h"
#include "server/shared_handlers/cost.h"
#include "server/shared_handlers/scaling.h"

namespace plimsoll::internal {
namespace {

// An inferred selector has one value for In, and only these three operators.
void FillSelector(const LabelSelector& selector, k8s::LabelSelector& out) {
  for (const Requirement& each : selector) {
    if (each.op == SelectorOperator::kIn) {
      (*out.mutable_match_labels())[each.key] = each.values[0];
      continue;
    }
    k8s::Requirement& expression = *out.add_match_expressions();
    expression.set_key(each.key);
    expression.set_operator_(each.op == SelectorOperator::kNotIn ? "NotIn" : "DoesNotExist");
    expression.mutable_values()->Add(each.values.begin(), each.values.end());
  }
}

}  // namespace

absl::StatusOr<v1::ListNodeGroupsResponse> AnswerNodeGroups(
    const server::Clusters& clusters, const v1::ListNodeGroupsRequest& request,
    ShouldStop should_stop) {
  PLIMSOLL_ASSIGN_OR_RETURN(const auto snapshot, clusters.Pin(clusters.OrSole(request.cluster())));
  InferredGroups inferred = InferGroups(*snapshot);
  PLIMSOLL_RETURN_IF_ERROR(
      AssignPricesIn(*snapshot, request.prices(), /*needs_all=*/false, inferred.groups, should_stop)
          .status());
  v1::ListNodeGroupsResponse response;
  for (const scaling::NodeGroup& group : inferred.groups) {
    v1::NodeGroup& out = *response.add_node_groups();
    out.set_name(group.name);
    out.set_max_size(group.max_size);
    FillSelector(*group.node_selector, *out.mutable_node_selector());
    if (group.hourly_price) out.set_hourly_price(*group.hourly_price);
  }
  response.mutable_labels()->Add(inferred.labels.begin(), inferred.labels.end());
  response.set_nodes_left_out(inferred.nodes_left_out);
  return response;
}

}  // namespace plimsoll::internal
