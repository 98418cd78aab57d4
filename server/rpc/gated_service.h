#pragma once

#include <google/protobuf/arena.h>

#include <string>

#include "absl/strings/str_cat.h"
#include "server/rpc/call.h"
#include "server/rpc/messages.h"
#include "support/grpc_unstable.h"

namespace plimsoll::server {

// A service that decodes a request only once the gate has allowed its size.
class GatedService : public internal::ServiceOfBytes {
 protected:
  GatedService(const char* name, const CallSetting& setting,
               size_t largest_request = size_t{4} << 20)
      : setting_(setting), name_(name), largest_request_(largest_request) {}

  template <typename Self, typename Request, typename Response>
  void Serve(const char* method,
             grpc::Status (Self::*handler)(const grpc::ServerContext&, const Request&, Response&)) {
    const auto take = [this, handler](grpc::ServerContext& context, grpc::ByteBuffer bytes,
                                      grpc::ByteBuffer& reply) {
      const absl::Status inflated = Inflate(largest_request_, context, bytes);
      const absl::StatusOr<Gate::Pass> pass = inflated.ok() ? Admit(bytes) : inflated;
      if (!pass.ok()) {
        if (absl::IsResourceExhausted(pass.status())) setting_.metrics.RecordRefusal();
        return ToGrpc(pass.status());
      }
      google::protobuf::Arena arena;
      Request& request = *Request::default_instance().New(&arena);
      if (const absl::Status read = Decode(bytes, request); !read.ok()) return ToGrpc(read);
      Response response;
      grpc::Status status = (static_cast<Self*>(this)->*handler)(context, request, response);
      if (status.ok()) reply = Encode(response);
      return status;
    };
    AddUnary(absl::StrCat("/", name_, "/", method), take);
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
};

}  // namespace plimsoll::server
