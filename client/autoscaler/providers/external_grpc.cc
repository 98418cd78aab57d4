#include "client/autoscaler/providers/external_grpc.h"

#include <chrono>
#include <map>
#include <utility>

#include "absl/strings/ascii.h"
#include "client/library/channel.h"
#include "client/library/unary_call.h"
#include "estimator_core/base/errors.h"
#include "proto/autoscaler/provider.grpc.pb.h"

namespace plimsoll::autoscaler {
namespace {

namespace wire = clusterautoscaler::cloudprovider::v1::externalgrpc;

class ExternalGrpc final : public Provider {
 public:
  ExternalGrpc(std::shared_ptr<client::Channel> channel, absl::Duration timeout,
               std::function<bool()> may_write)
      : channel_(std::move(channel)), timeout_(timeout), may_write_(std::move(may_write)) {}

  absl::StatusOr<Listing> List(const Nodes& nodes) override {
    PLIMSOLL_RETURN_IF_ERROR(Call("Refresh", &Stub::Refresh, wire::Nothing()).status());
    PLIMSOLL_ASSIGN_OR_RETURN(const wire::Groups groups,
                              Call("NodeGroups", &Stub::NodeGroups, wire::Nothing()));
    NodesById by_id;
    for (const NodePointer& node : nodes) {
      // Azure spells one ID in more than one case.
      by_id[absl::AsciiStrToLower(node->provider_id.empty() ? node->name() : node->provider_id)] =
          node;
    }
    Listing listing;
    for (const wire::Groups::Group& each : groups.groups()) {
      Group& group = listing.groups.emplace_back();
      group.spec.set_name(each.id());
      group.spec.set_min_size(each.min_size());
      group.spec.set_max_size(each.max_size());
      // Without one group's coming nodes, their pods would be served again by another.
      PLIMSOLL_RETURN_IF_ERROR(WithContext(Quoted(each.id()), ReadMembers(by_id, group)));
      if (const absl::Status status = ReadTemplate(group); !status.ok())
        listing.warnings.emplace_back(WithContext(Quoted(each.id()), status).message());
    }
    return listing;
  }

  absl::Status Resize(const Group& group, int32_t change) override {
    PLIMSOLL_ASSIGN_OR_RETURN(const int32_t target, TargetOf(group));
    if (target != group.spec.target_size()) return TargetHasChanged();
    wire::Change request;
    request.set_group(group.name());
    request.set_nodes(change);
    return Write(
        group, target, change, change > 0 ? "NodeGroupIncreaseSize" : "NodeGroupDecreaseTargetSize",
        change > 0 ? &Stub::NodeGroupIncreaseSize : &Stub::NodeGroupDecreaseTargetSize, request);
  }

  absl::Status Delete(const Group& group, const Instance& instance) override {
    PLIMSOLL_ASSIGN_OR_RETURN(const int32_t target, TargetOf(group));
    if (target <= group.spec.min_size()) return AtMinimumSize();
    wire::Deletion request;
    request.set_group(group.name());
    wire::Deletion::Node& node = *request.add_nodes();
    node.set_provider_id(instance.node ? instance.node->provider_id : instance.id);
    node.set_name(instance.node ? instance.node->name() : instance.id);
    if (instance.node) {
      *node.mutable_labels() = instance.node->object.metadata().labels();
      *node.mutable_annotations() = instance.node->object.metadata().annotations();
    }
    return Write(group, target, -1, "NodeGroupDeleteNodes", &Stub::NodeGroupDeleteNodes, request);
  }

 private:
  using Stub = wire::CloudProvider::Stub;
  using NodesById = std::map<std::string, NodePointer>;
  using Clock = std::chrono::steady_clock;

  // A provider may answer from a cache, and so give an earlier size for a while after a change.
  struct RecentChange {
    int32_t from;
    int32_t to;
    Clock::time_point trusted_until;
  };

  template <typename Request, typename Response>
  absl::StatusOr<Response> Call(const char* name,
                                client::UnaryMethod<Stub, Request, Response> method,
                                const Request& request) {
    absl::StatusOr<Response> reply = client::CallUnary(*channel_, method, request, timeout_);
    if (reply.ok()) return reply;
    return WithContext(name, reply.status());
  }

  template <typename Request>
  absl::Status Write(const Group& group, int32_t target, int32_t change, const char* name,
                     client::UnaryMethod<Stub, Request, wire::Nothing> method,
                     const Request& request) {
    if (!may_write_()) return absl::CancelledError("the request was not sent");
    const absl::Status status = Call(name, method, request).status();
    // The provider's own codes must not be taken for ours.
    if (!status.ok()) return absl::UnavailableError(status.message());
    const int32_t from = recent_.contains(group.name()) ? recent_[group.name()].from : target;
    recent_[group.name()] = {from, target + change, Clock::now() + std::chrono::minutes(1)};
    return absl::OkStatus();
  }

  static wire::GroupId IdOf(const Group& group) {
    wire::GroupId id;
    id.set_id(group.name());
    return id;
  }

  absl::StatusOr<int32_t> TargetOf(const Group& group) {
    PLIMSOLL_ASSIGN_OR_RETURN(const wire::Size size,
                              Call("NodeGroupTargetSize", &Stub::NodeGroupTargetSize, IdOf(group)));
    const auto recent = recent_.find(group.name());
    if (recent == recent_.end()) return size.nodes();
    const auto [from, to, trusted_until] = recent->second;
    if (size.nodes() == from && from != to && Clock::now() < trusted_until) return to;
    recent_.erase(recent);
    return size.nodes();
  }

  absl::Status ReadMembers(const NodesById& by_id, Group& group) {
    PLIMSOLL_ASSIGN_OR_RETURN(const int32_t target, TargetOf(group));
    group.spec.set_target_size(target);
    PLIMSOLL_ASSIGN_OR_RETURN(const wire::Instances instances,
                              Call("NodeGroupNodes", &Stub::NodeGroupNodes, IdOf(group)));
    for (const wire::Instances::Instance& each : instances.instances()) {
      const auto node = by_id.find(absl::AsciiStrToLower(each.id()));
      const wire::Instances::Failure& failure = each.status().failure();
      group.instances.push_back(
          {.id = each.id(),
           .node = node == by_id.end() ? nullptr : node->second,
           .is_being_deleted = each.status().state() == wire::Instances::Status::DELETING,
           .failure = failure.code().empty()
                          ? ""
                          : absl::StrCat(failure.code(), ": ", failure.message())});
    }
    return absl::OkStatus();
  }

  absl::Status ReadTemplate(Group& group) {
    const absl::StatusOr<wire::Template> reply =
        Call("NodeGroupTemplateNodeInfo", &Stub::NodeGroupTemplateNodeInfo, IdOf(group));
    if (!reply.ok())
      return absl::IsUnimplemented(reply.status()) ? absl::OkStatus() : reply.status();
    const std::string& bytes = reply->node().empty() ? reply->embedded_node() : reply->node();
    if (bytes.empty() || group.spec.mutable_node_template()->ParseFromString(bytes))
      return absl::OkStatus();
    group.spec.clear_node_template();
    return absl::DataLossError("its template is not a Node");
  }

  const std::shared_ptr<client::Channel> channel_;
  const absl::Duration timeout_;
  const std::function<bool()> may_write_;
  std::map<std::string, RecentChange> recent_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Provider>> NewExternalGrpc(const ExternalGrpcConfig& config,
                                                          std::function<bool()> may_write) {
  PLIMSOLL_ASSIGN_OR_RETURN(auto channel, client::Channel::Open(config.address, config.client));
  return std::make_unique<ExternalGrpc>(std::move(channel), config.client.timeout,
                                        std::move(may_write));
}

}  // namespace plimsoll::autoscaler
