#pragma once

#include <grpcpp/impl/codegen/proto_utils.h>
#include <grpcpp/impl/service_type.h>
#include <grpcpp/support/method_handler.h>

#include <deque>
#include <string>

#include "absl/strings/str_cat.h"
#include "server/rpc/call.h"
#include "server/rpc/compression.h"

namespace plimsoll::server {

// Takes the place of a generated service class, which would decode a request before the gate could
// refuse it for its size.
class GatedService : public grpc::Service {
 protected:
  GatedService(const char* name, const CallSetting& setting,
               size_t largest_request = GRPC_DEFAULT_MAX_RECV_MESSAGE_LENGTH)
      : setting_(setting), name_(name), largest_request_(largest_request) {}

  template <typename Self, typename Request, typename Response>
  void Serve(const char* method,
             grpc::Status (Self::*handler)(const grpc::ServerContext&, const Request&, Response&)) {
    const auto take = [this, handler](Self* self, grpc::ServerContext* context,
                                      const grpc::ByteBuffer* bytes, Response* response) {
      grpc::ByteBuffer unread = *bytes;
      const absl::Status inflated = Inflate(largest_request_, *context, unread);
      const absl::StatusOr<Gate::Pass> pass = inflated.ok() ? Admit(unread) : inflated;
      if (!pass.ok()) {
        if (absl::IsResourceExhausted(pass.status())) setting_.metrics.RecordRefusal();
        return ToGrpc(pass.status());
      }
      Request request;
      if (!grpc::SerializationTraits<Request>::Deserialize(&unread, &request).ok())
        return grpc::Status(grpc::INVALID_ARGUMENT,
                            "the request is not a " + request.GetTypeName());
      return (self->*handler)(*context, request, *response);
    };
    AddMethod(new grpc::internal::RpcServiceMethod(
        paths_.emplace_back(absl::StrCat("/", name_, "/", method)).c_str(),
        grpc::internal::RpcMethod::NORMAL_RPC,
        new grpc::internal::RpcMethodHandler<Self, grpc::ByteBuffer, Response>(
            take, static_cast<Self*>(this))));
  }

  const CallSetting setting_;

 private:
  // Whether a request may be decoded. The pass is held until it has been answered.
  virtual absl::StatusOr<Gate::Pass> Admit(grpc::ByteBuffer& request) const {
    Gate::Pass pass = setting_.gate.EnterWithBytes(request.Length());
    if (!pass) return absl::ResourceExhaustedError("too many large requests are under way");
    return pass;
  }

  const char* const name_;
  const size_t largest_request_;
  // gRPC keeps only pointers to them.
  std::deque<std::string> paths_;
};

}  // namespace plimsoll::server
