// gRPC inflates a message before it checks its size, so the listener turns that off, and a request
// is inflated here, within a limit.
#pragma once

#include <cstddef>

#include "absl/status/status.h"

namespace grpc {
class ByteBuffer;
class ServerContext;
}  // namespace grpc

namespace plimsoll::server {

// If `request` is compressed with gzip it is replaced by its contents, and the reply will be
// compressed too. RESOURCE_EXHAUSTED if those are over `largest` bytes.
absl::Status Inflate(size_t largest, grpc::ServerContext& context, grpc::ByteBuffer& request);

}  // namespace plimsoll::server
