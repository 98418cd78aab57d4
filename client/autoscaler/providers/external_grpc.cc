#include "client/autoscaler/providers/external_grpc.h"

#include <map>
#include <utility>

#include "client/autoscaler/providers/external_groups.h"
#include "client/autoscaler/providers/node_finder.h"
#include "client/library/channel.h"
#include "client/library/unary_call.h"
#include "estimator_core/base/errors.h"
#include "proto/autoscaler/provider.grpc.pb.h"

namespace plimsoll::autoscaler {
namespace {

// The call may have reached the provider, or may do so if it is tried again.
bool HasNoReply(const absl::Status& status) {
  return absl::IsUnavailable(status) || absl::IsDeadlineExceeded(status) ||
         absl::IsCancelled(status);
}

class ExternalGrpc final : public Provider {
 public:
  ExternalGrpc(std::shared_ptr<client::Channel> channel, absl::Duration timeout,
               const GroupDefaults& defaults, std::function<bool()> may_write)
      : channel_(std::move(channel)),
        timeout_(timeout),
        defaults_(OptionsFrom(defaults)),
        may_write_(std::move(may_write)) {}

  absl::StatusOr<Listing> List(const Nodes& nodes, absl::Time now) override {
    now_ = now;
    PLIMSOLL_RETURN_IF_ERROR(Call("Refresh", &Stub::Refresh, wire::Nothing()).status());
    PLIMSOLL_ASSIGN_OR_RETURN(const wire::Groups groups,
                              Call("NodeGroups", &Stub::NodeGroups, wire::Nothing()));
    NodesById by_id;
    for (const NodePointer& node : nodes)
      by_id[NodeFinder::Comparable(node->provider_id.empty() ? node->name() : node->provider_id)] =
          node;
    Listing listing;
    for (const wire::Groups::Group& each : groups.groups()) {
      Group& group = listing.groups.emplace_back();
      group.spec.set_name(each.id());
      group.spec.set_min_size(each.min_size());
      group.spec.set_max_size(each.max_size());
      // Without one group's coming nodes, their pods would be served again by another.
      PLIMSOLL_RETURN_IF_ERROR(WithContext(Quoted(each.id()), ReadMembers(by_id, group)));
      PLIMSOLL_RETURN_IF_ERROR(WithContext(Quoted(each.id()), ReadOptions(group)));
      if (const absl::Status status = ReadTemplate(group); !status.ok())
        listing.warnings.emplace_back(WithContext(Quoted(each.id()), status).message());
      if (!group.frozen.empty())
        listing.warnings.push_back(
            absl::StrCat(Quoted(each.id()), " is left alone: ", group.frozen));
    }
    PLIMSOLL_RETURN_IF_ERROR(SortNodes(nodes, listing));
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
    const absl::StatusOr<int32_t> size = TargetOf(group);
    if (!size.ok()) return absl::CancelledError(size.status().message());
    const int32_t target = *size;
    if (target <= group.spec.min_size()) return AtMinimumSize();
    wire::Deletion request;
    request.set_group(group.name());
    *request.add_nodes() = instance.node ? Describe(*instance.node) : MadeUpNodeFor(instance);
    if (instance.node) {
      const absl::StatusOr<std::string> home = HomeOf(*instance.node);
      if (!absl::IsUnimplemented(home.status()) && home.value_or("") != group.name())
        return absl::FailedPreconditionError(
            "its provider does not confirm that it is in this node group");
    }
    return Write(group, target, -1, "NodeGroupDeleteNodes", &Stub::NodeGroupDeleteNodes, request);
  }

 private:
  using Stub = wire::CloudProvider::Stub;
  using NodesById = std::map<std::string, NodePointer>;

  // A provider may answer from a cache, and so give an earlier size for a while after a change.
  struct RecentChange {
    int32_t from;
    int32_t to;
    absl::Time trusted_until;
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
    // The provider's own codes must not be taken for ours. It may also fail halfway.
    if (!status.ok() && !HasNoReply(status) && TargetOf(group).value_or(-1) == target)
      return absl::FailedPreconditionError(status.message());
    if (!status.ok()) return absl::UnavailableError(status.message());
    const int32_t from = recent_.contains(group.name()) ? recent_[group.name()].from : target;
    recent_[group.name()] = {from, target + change, now_ + absl::Minutes(1)};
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
    if (size.nodes() == from && from != to && now_ < trusted_until) return to;
    recent_.erase(recent);
    return size.nodes();
  }

  absl::Status ReadMembers(const NodesById& by_id, Group& group) {
    PLIMSOLL_ASSIGN_OR_RETURN(const int32_t target, TargetOf(group));
    group.spec.set_target_size(target);
    PLIMSOLL_ASSIGN_OR_RETURN(const wire::Instances instances,
                              Call("NodeGroupNodes", &Stub::NodeGroupNodes, IdOf(group)));
    for (const wire::Instances::Instance& each : instances.instances()) {
      const auto node = by_id.find(NodeFinder::Comparable(each.id()));
      group.instances.push_back(InstanceFrom(each, node == by_id.end() ? nullptr : node->second));
    }
    return absl::OkStatus();
  }

  // Any refusal means the flags, since Cluster Autoscaler's wrapper has a plain error for "none".
  absl::Status ReadOptions(Group& group) {
    wire::OptionsQuestion question;
    question.set_group(group.name());
    *question.mutable_defaults() = defaults_;
    const auto reply = Call("NodeGroupGetOptions", &Stub::NodeGroupGetOptions, question);
    if (reply.ok() && reply->has_options()) ApplyOptions(reply->options(), group);
    return HasNoReply(reply.status()) ? reply.status() : absl::OkStatus();
  }

  absl::StatusOr<std::string> HomeOf(const NodeView& node) {
    wire::NodeQuestion question;
    *question.mutable_node() = Describe(node);
    PLIMSOLL_ASSIGN_OR_RETURN(const wire::NodeAnswer reply,
                              Call("NodeGroupForNode", &Stub::NodeGroupForNode, question));
    return reply.group().id();
  }

  // One instance that has no node, if there is any, is under null.
  static std::map<NodePointer, std::pair<const Group*, Instance*>> InstancesByNode(
      Listing& listing) {
    std::map<NodePointer, std::pair<const Group*, Instance*>> instances;
    for (Group& group : listing.groups) {
      for (Instance& instance : group.instances) instances[instance.node] = {&group, &instance};
    }
    return instances;
  }

  // NodeGroupForNode decides a node's group. It is asked again only while the lists disagree, or
  // for a node in none while some instance lacks a node.
  absl::Status SortNodes(const Nodes& nodes, Listing& listing) {
    auto listed = InstancesByNode(listing);
    const bool awaits_nodes = listed.contains(nullptr);
    std::map<std::string, std::string> homes;
    std::map<std::string, Nodes> unlisted;
    for (const NodePointer& node : nodes) {
      const auto [group, instance] = listed[node];
      const std::string by_list = group != nullptr ? group->name() : "";
      const auto known = homes_.find(node->uid());
      const bool is_settled =
          known != homes_.end() && known->second == by_list && (group != nullptr || !awaits_nodes);
      const absl::StatusOr<std::string> home = is_settled ? by_list : HomeOf(*node);
      if (absl::IsUnimplemented(home.status())) return absl::OkStatus();
      if (HasNoReply(home.status())) return home.status();
      if (!home.ok()) {
        listing.warnings.emplace_back(
            WithContext("node " + Quoted(node->name()), home.status()).message());
        if (instance != nullptr) instance->can_be_deleted = false;
        continue;
      }
      homes[node->uid()] = *home;
      if (*home == by_list) continue;
      if (instance != nullptr)
        *instance = {.id = instance->id,
                     .is_being_deleted = instance->is_being_deleted,
                     .is_left_alone = true};
      unlisted[*home].push_back(node);
    }
    homes_ = std::move(homes);
    for (Group& group : listing.groups) AdoptNodes(unlisted[group.name()], group);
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
  const wire::Options defaults_;
  const std::function<bool()> may_write_;
  // Of the last List.
  absl::Time now_;
  // A group's name or "", by a node's uid.
  std::map<std::string, std::string> homes_;
  std::map<std::string, RecentChange> recent_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Provider>> NewExternalGrpc(const ExternalGrpcConfig& config,
                                                          const GroupDefaults& defaults,
                                                          std::function<bool()> may_write) {
  PLIMSOLL_ASSIGN_OR_RETURN(auto channel, client::Channel::Open(config.address, config.client));
  return std::make_unique<ExternalGrpc>(std::move(channel), config.client.timeout, defaults,
                                        std::move(may_write));
}

}  // namespace plimsoll::autoscaler
