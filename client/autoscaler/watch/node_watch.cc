#include "client/autoscaler/watch/node_watch.h"

#include <utility>

#include "estimator_core/base/errors.h"
#include "kube/convert/nodes.h"
#include "kube/files/bind.h"

namespace plimsoll::autoscaler {
namespace {

// A node that cannot be read whole is kept all the same, lest its machine be taken for one that
// never registered.
NodeView ReadNode(const kube::ApiJson& object) {
  NodeView node{.provider_id = kube::TextAt(object, {"spec", "providerID"})};
  if (!kube::BindJson(object, node.object).ok()) {
    node.object.mutable_metadata()->set_name(kube::TextAt(object, {"metadata", "name"}));
    node.object.mutable_metadata()->set_uid(kube::TextAt(object, {"metadata", "uid"}));
  }
  node.condition = kube::ConditionOf(node.object);
  return node;
}

absl::Status CheckNode(const kube::ApiJson& object) {
  k8s::Node node;
  PLIMSOLL_RETURN_IF_ERROR(kube::BindJson(object, node));
  Node converted;
  return kube::Convert(node, converted);
}

bool LogWatchFailure(const kube::ListWatch::Outcome& outcome) {
  kube::LogProblem(outcome, {{"resource", "nodes"}});
  return true;
}

}  // namespace

NodeWatch::NodeWatch(kube::Connection connection, kube::RateLimiter limiter,
                     kube::OnSetAside on_set_aside)
    : store_(&ReadNode, &CheckNode, {"nodes", std::move(on_set_aside)}),
      client_(loop_, std::move(connection), limiter),
      watch_(loop_, client_, std::make_unique<kube::JsonCollection>("/api/v1/nodes", store_),
             kube::ListFrom::kStorageInPages, &LogWatchFailure) {
  watch_.ReportTo(contact_, 0);
  loop_.After(absl::ZeroDuration(), [this] { watch_.Start(); });
}

absl::StatusOr<Nodes> NodeWatch::Current() const {
  if (!HasSynced()) return absl::UnavailableError("the nodes have not been listed yet");
  if (contact_.IsStale()) return absl::UnavailableError("the watch of nodes is out of contact");
  return store_.All();
}

}  // namespace plimsoll::autoscaler
