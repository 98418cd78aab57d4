// The API server's protobuf replies and errors.
#pragma once

#include <google/protobuf/message_lite.h>

#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/time/time.h"

namespace plimsoll::kube {

// How a request ended. HTTP 401 is UNAUTHENTICATED, 403 PERMISSION_DENIED, 404 NOT_FOUND, 409
// ABORTED, 410 OUT_OF_RANGE and 429 RESOURCE_EXHAUSTED. Any other failure is UNAVAILABLE.
struct ApiResult {
  absl::Status status;
  // How long the server asked us to stay away.
  absl::Duration retry_after;
  // The server was reached, and began a reply.
  bool answered = false;
};

// `body` may hold a Status, whose code is used if `http_code` is 0.
ApiResult FailureFrom(int http_code, absl::string_view body);

inline constexpr absl::string_view kProtobufPrefix("k8s\0", 4);

// The object inside that prefix and its envelope.
absl::StatusOr<std::string> Unwrap(absl::string_view body);

// DATA_LOSS if the bytes are no such message.
absl::Status ParseMessage(absl::string_view bytes, google::protobuf::MessageLite& message);

}  // namespace plimsoll::kube
