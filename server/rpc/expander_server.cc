#include <grpcpp/impl/server_builder_option.h>
#include <grpcpp/resource_quota.h>
#include <grpcpp/security/server_credentials.h>

#include "estimator_core/base/errors.h"
#include "kube/scaling/node_groups.h"
#include "proto/autoscaler/expander.grpc.pb.h"
#include "server/handlers/decoding_cost.h"
#include "server/handlers/expander.h"
#include "server/rpc/gated_service.h"
#include "server/rpc/listener.h"
#include "server/rpc/rpc_server.h"
#include "server/rpc/tls_credentials.h"

namespace plimsoll::server {
namespace {

constexpr int kLargestRequest = 128 << 20;
// Any client may connect, and a real one makes one call at a time.
constexpr int kMostThreads = 4;

// Reflection registers itself with every server of the process.
class NoPlugins final : public grpc::ServerBuilderOption {
  void UpdateArguments(grpc::ChannelArguments* /*arguments*/) override {}
  void UpdatePlugins(std::vector<std::unique_ptr<grpc::ServerBuilderPlugin>>* plugins) override {
    plugins->clear();
  }
};

absl::StatusOr<ExpanderSetting> SettingFrom(const ExpanderOptions& options) {
  ExpanderSetting setting{.priorities_namespace = options.priorities_namespace};
  PLIMSOLL_ASSIGN_OR_RETURN(setting.chain, scaling::ParseExpanders(options.expanders));
  if (options.node_groups_file.empty()) return setting;
  PLIMSOLL_ASSIGN_OR_RETURN(const kube::NodeGroups groups,
                            kube::LoadNodeGroups(options.node_groups_file));
  for (const v1::NodeGroup& group : groups) {
    if (group.has_hourly_price()) setting.hourly_prices[group.name()] = group.hourly_price();
  }
  return setting;
}

class ExpanderServer final : public RpcServer, public GatedService {
 public:
  ExpanderServer(ExpanderSetting expander, const Clusters& clusters, Metrics& metrics,
                 absl::Duration timeout)
      : GatedService(grpcplugin::Expander::service_full_name(), {clusters, metrics, gate_, timeout},
                     kLargestRequest),
        expander_(std::move(expander)) {
    Serve("BestOptions", &ExpanderServer::BestOptions);
  }

  absl::Status Listen(const ExpanderOptions& options) {
    PLIMSOLL_ASSIGN_OR_RETURN(const HostPort address, HostPort::Parse(options.bind_address));
    PLIMSOLL_ASSIGN_OR_RETURN(const auto credentials,
                              ReloadingCredentials({options.tls.certificate, options.tls.key}));
    grpc::ServerBuilder builder;
    builder.SetOption(std::make_unique<NoPlugins>())
        .SetMaxReceiveMessageSize(kLargestRequest)
        .SetResourceQuota(grpc::ResourceQuota()
                              .SetMaxThreads(kMostThreads)
                              .Resize(size_t{kMostThreads} * kLargestRequest))
        .RegisterService(this);
    PLIMSOLL_ASSIGN_OR_RETURN(
        listener_, Listener::Start(address, credentials, builder,
                                   {"the expander", setting_.timeout, /*share_of_files=*/0.5}));
    return absl::OkStatus();
  }

 private:
  absl::StatusOr<Gate::Pass> Admit(grpc::ByteBuffer& request) const override {
    grpc::ProtoBufferReader reader(&request);
    google::protobuf::io::CodedInputStream input(&reader);
    int64_t budget = kLargestRequest;
    PLIMSOLL_RETURN_IF_ERROR(
        ChargeForDecoding(input, *grpcplugin::BestOptionsRequest::descriptor(), budget));
    return Gate::Pass();
  }

  // An empty reply would forbid the scale-up, so when in doubt every option is kept.
  grpc::Status BestOptions(const grpc::ServerContext& context,
                           const grpcplugin::BestOptionsRequest& request,
                           grpcplugin::BestOptionsResponse& response) {
    const Call call(setting_, context, Rpc::kBestOptions, setting_.clusters.OrSole(""));
    const auto best =
        call.Run([&] { return server::BestOptions(setting_.clusters, expander_, request, call); });
    for (const grpcplugin::Option& option : request.options()) {
      if (best.ok() && std::ranges::count(*best, option.node_group_id()) == 0) continue;
      grpcplugin::Option& kept = *response.add_options();
      kept.set_node_group_id(option.node_group_id());
      kept.set_node_count(option.node_count());
    }
    call.Finish(WithContext("keeping every option", best.status()), response.options_size());
    return grpc::Status::OK;
  }

  const ExpanderSetting expander_;
  // Its own, since strangers must not use up the places of callers with certificates.
  Gate gate_{{kMostThreads, kMostThreads}};
  std::unique_ptr<Listener> listener_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<RpcServer>> RpcServer::StartExpander(const Options& options,
                                                                    const Clusters& clusters,
                                                                    Metrics& metrics) {
  PLIMSOLL_ASSIGN_OR_RETURN(ExpanderSetting setting, SettingFrom(options.expander));
  auto server =
      std::make_unique<ExpanderServer>(std::move(setting), clusters, metrics, options.call_timeout);
  PLIMSOLL_RETURN_IF_ERROR(server->Listen(options.expander));
  return server;
}

}  // namespace plimsoll::server
