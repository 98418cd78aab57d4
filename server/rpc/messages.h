// From the bytes of a call to its messages, and back.
#pragma once

#include <cstddef>

#include "absl/status/status.h"

namespace google::protobuf {
class MessageLite;
}  // namespace google::protobuf
namespace grpc {
class ByteBuffer;
class ServerContext;
}  // namespace grpc

namespace plimsoll::server {

// If `request` is compressed with gzip it is replaced by its contents, and the reply will be
// compressed too. RESOURCE_EXHAUSTED if those are over `largest` bytes. gRPC would inflate a
// message before it checks its size, so the listener turns that off.
absl::Status Inflate(size_t largest, grpc::ServerContext& context, grpc::ByteBuffer& request);

// INVALID_ARGUMENT if the bytes are no such message.
absl::Status Decode(grpc::ByteBuffer& bytes, google::protobuf::MessageLite& message);
grpc::ByteBuffer Encode(const google::protobuf::MessageLite& message);

}  // namespace plimsoll::server
