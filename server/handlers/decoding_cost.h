// A message of many empty parts takes far more memory than bytes. This tells before it is decoded.
#pragma once

#include <google/protobuf/descriptor.h>
#include <google/protobuf/io/coded_stream.h>

#include <cstdint>

#include "absl/status/status.h"

namespace plimsoll::server {

// Takes from `budget` roughly the bytes that decoding `input` needs beyond its text.
// RESOURCE_EXHAUSTED as soon as that is spent, and INVALID_ARGUMENT if `input` is malformed or
// has a value of over 48 MB.
absl::Status ChargeForDecoding(google::protobuf::io::CodedInputStream& input,
                               const google::protobuf::Descriptor& type, int64_t& budget);

}  // namespace plimsoll::server
