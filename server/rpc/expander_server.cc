#include <grpcpp/resource_quota.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/support/proto_buffer_reader.h>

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
// For the requests of all connections, whether arriving or being answered. Past it, gRPC resets
// calls.
constexpr size_t kMostBytesOfRequests = size_t{160} << 20;
// So that nobody can keep the buffers full with a request that never ends.
constexpr int kConnectionAgeMs = 60'000;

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
    internal::DropPlugins(builder);
    builder.AddChannelArgument(GRPC_ARG_MAX_CONNECTION_AGE_MS, kConnectionAgeMs)
        .AddChannelArgument(GRPC_ARG_MAX_CONNECTION_AGE_GRACE_MS, kConnectionAgeMs)
        .SetMaxReceiveMessageSize(kLargestRequest)
        .SetResourceQuota(
            grpc::ResourceQuota().SetMaxThreads(kMostThreads).Resize(kMostBytesOfRequests))
        .RegisterService(this);
    PLIMSOLL_ASSIGN_OR_RETURN(
        listener_, Listener::Start(address, credentials, builder,
                                   {"the expander", setting_.timeout, /*share_of_files=*/0.5,
                                    /*most_streams=*/1}));
    return absl::OkStatus();
  }

 private:
  absl::StatusOr<Gate::Pass> Admit(grpc::ByteBuffer& request) const override {
    // Even a small request may swell, so only one is decoded at a time.
    Gate::Pass pass = Gate::Take(decoded_, 1);
    if (!pass) return absl::ResourceExhaustedError("another request is under way");
    grpc::ProtoBufferReader reader(&request);
    google::protobuf::io::CodedInputStream input(&reader);
    // The text is copied too, so a request's size comes off what its parts may take.
    int64_t budget = std::min<int64_t>(
        kLargestRequest, static_cast<int64_t>(kMostBytesOfRequests - request.Length()));
    PLIMSOLL_RETURN_IF_ERROR(
        ChargeForDecoding(input, *grpcplugin::BestOptionsRequest::descriptor(), budget));
    return pass;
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
  mutable std::atomic<int> decoded_ = 0;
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
