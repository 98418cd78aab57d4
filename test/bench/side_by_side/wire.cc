#include "test/bench/side_by_side/wire.h"

#include <grpcpp/create_channel.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/security/credentials.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

#include <array>

#include "proto/karmada/service.grpc.pb.h"
#include "server/handlers/karmada_request.h"

namespace plimsoll::bench {
namespace {

const std::string& PathOf(Method method) {
  static const std::string kKarmada =
      "/github.com.karmada_io.karmada.pkg.estimator.service.Estimator/";
  static const std::array<std::string, 4> kPaths = {
      kKarmada + "MaxAvailableReplicas", kKarmada + "MaxAvailableComponentSets",
      "/plimsoll.v1.Estimator/Fit", "/plimsoll.v1.Estimator/PlanScaleDown"};
  return kPaths.at(static_cast<size_t>(method));
}

class EmptyService final
    : public ::github::com::karmada_io::karmada::pkg::estimator::service::Estimator::Service {
  grpc::Status MaxAvailableReplicas(grpc::ServerContext* /*context*/,
                                    const karmada::MaxAvailableReplicasRequest* /*request*/,
                                    karmada::MaxAvailableReplicasResponse* /*response*/) override {
    return grpc::Status::OK;
  }
};

// A call under way, which is its own tag in the queue.
class Exchange {
 public:
  Exchange(const std::shared_ptr<grpc::Channel>& channel, Method method, const std::string& request,
           grpc::CompletionQueue& queue) {
    const grpc::Slice bytes(request.data(), request.size(), grpc::Slice::STATIC_SLICE);
    context_.AddMetadata("object", "kind=Deployment, name=default/web");
    call_ = grpc::GenericStub(channel).PrepareUnaryCall(&context_, PathOf(method),
                                                        grpc::ByteBuffer(&bytes, 1), &queue);
    call_->StartCall();
    call_->Finish(&reply_, &status_, this);
  }

  // Waits for the next call of the queue to end, and frees it.
  static absl::StatusOr<int32_t> FinishOne(grpc::CompletionQueue& queue) {
    void* tag = nullptr;
    bool done = false;
    queue.Next(&tag, &done);
    const std::unique_ptr<Exchange> ended(static_cast<Exchange*>(tag));
    // A reply with a count has it in field 1.
    karmada::MaxAvailableReplicasResponse reply;
    const grpc::Status status =
        ended->status_.ok()
            ? grpc::SerializationTraits<decltype(reply)>::Deserialize(&ended->reply_, &reply)
            : ended->status_;
    if (status.ok()) return reply.maxreplicas();
    return absl::Status(static_cast<absl::StatusCode>(status.error_code()), status.error_message());
  }

 private:
  grpc::ClientContext context_;
  std::unique_ptr<grpc::GenericClientAsyncResponseReader> call_;
  grpc::ByteBuffer reply_;
  grpc::Status status_;
};

}  // namespace

Caller::Caller(int port) {
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  channel_ = grpc::CreateCustomChannel("ipv4:127.0.0.1:" + std::to_string(port),
                                       grpc::InsecureChannelCredentials(), arguments);
}

absl::StatusOr<int32_t> Caller::Call(Method method, const std::string& request) const {
  thread_local grpc::CompletionQueue queue;
  new Exchange(channel_, method, request, queue);
  return Exchange::FinishOne(queue);
}

absl::Status Caller::CallAtOnce(int callers, Method method,
                                const std::function<const std::string*()>& next_request) const {
  grpc::CompletionQueue queue;
  absl::Status status;
  for (int under_way = 0;; --under_way) {
    for (; under_way < callers; ++under_way) {
      const std::string* request = next_request();
      if (request == nullptr) break;
      new Exchange(channel_, method, *request, queue);
    }
    if (under_way == 0) return status;
    status.Update(Exchange::FinishOne(queue).status());
  }
}

void ServeFloor(int port) {
  EmptyService service;
  grpc::ServerBuilder builder;
  builder.AddListeningPort("127.0.0.1:" + std::to_string(port), grpc::InsecureServerCredentials());
  // As the estimator's --parallelism does.
  builder.SetSyncServerOption(grpc::ServerBuilder::MAX_POLLERS, 16);
  if (const auto server = builder.RegisterService(&service).BuildAndStart()) server->Wait();
}

}  // namespace plimsoll::bench
