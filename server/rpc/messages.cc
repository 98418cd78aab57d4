#include "server/rpc/messages.h"

#include <google/protobuf/io/gzip_stream.h>
#include <google/protobuf/message_lite.h>
#include <grpcpp/server_context.h>
#include <grpcpp/support/byte_buffer.h>
#include <grpcpp/support/proto_buffer_reader.h>
#include <zlib.h>

#include <vector>

#include "absl/strings/str_cat.h"

namespace plimsoll::server {
namespace {

// gRPC does not say which messages are compressed. No protobuf starts with gzip's first byte, which
// would stand for a wire type that does not exist.
bool IsGzip(grpc::ByteBuffer& request) {
  grpc::ProtoBufferReader reader(&request);
  const void* bytes = nullptr;
  int size = 0;
  while (size == 0 && reader.Next(&bytes, &size)) {
  }
  return size > 0 && *static_cast<const unsigned char*>(bytes) == 0x1f;
}

absl::Status InflateInto(std::vector<grpc::Slice>& slices, size_t largest,
                         grpc::ByteBuffer& request) {
  grpc::ProtoBufferReader reader(&request);
  google::protobuf::io::GzipInputStream inflated(&reader);
  const void* bytes = nullptr;
  size_t total = 0;
  for (int size = 0; inflated.Next(&bytes, &size);) {
    total += size;
    if (total > largest) {
      return absl::ResourceExhaustedError(
          absl::StrCat("once inflated, the request is larger than max (", largest, ")"));
    }
    slices.emplace_back(bytes, size);
  }
  if (inflated.ZlibErrorCode() == Z_STREAM_END) return absl::OkStatus();
  return absl::InvalidArgumentError("the request's gzip data is damaged or cut short");
}

}  // namespace

absl::Status Inflate(size_t largest, grpc::ServerContext& context, grpc::ByteBuffer& request) {
  if (!IsGzip(request)) return absl::OkStatus();
  std::vector<grpc::Slice> slices;
  if (absl::Status status = InflateInto(slices, largest, request); !status.ok()) return status;
  request = grpc::ByteBuffer(slices.data(), slices.size());
  context.set_compression_algorithm(GRPC_COMPRESS_GZIP);
  return absl::OkStatus();
}

absl::Status Decode(grpc::ByteBuffer& bytes, google::protobuf::MessageLite& message) {
  grpc::ProtoBufferReader reader(&bytes);
  if (reader.status().ok() && message.ParseFromZeroCopyStream(&reader)) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat("the request is not a ", message.GetTypeName()));
}

grpc::ByteBuffer Encode(const google::protobuf::MessageLite& message) {
  const grpc::Slice slice(message.SerializeAsString());
  return {&slice, 1};
}

}  // namespace plimsoll::server
