#include "kube/api/api_reply.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "estimator_core/base/errors.h"
#include "kube/api/json.h"
#include "proto/k8s/meta.pb.h"

namespace plimsoll::kube {
namespace {

absl::StatusCode CodeFor(int http_code) {
  switch (http_code) {
    case 401:
      return absl::StatusCode::kUnauthenticated;
    case 403:
      return absl::StatusCode::kPermissionDenied;
    case 404:
      return absl::StatusCode::kNotFound;
    case 409:
      return absl::StatusCode::kAborted;
    case 410:
      return absl::StatusCode::kOutOfRange;
    case 429:
      return absl::StatusCode::kResourceExhausted;
    default:
      return absl::StatusCode::kUnavailable;
  }
}

// Some of the server's errors come as JSON even if protobuf was asked for. A proxy's page is not
// quoted.
k8s::Status StatusIn(absl::string_view body) {
  k8s::Status status;
  if (const absl::StatusOr<std::string> payload = Unwrap(body); payload.ok()) {
    if (!status.ParseFromString(*payload)) status.Clear();
    return status;
  }
  const ApiJson reply = ParseJson(body).value_or(ApiJson());
  status.set_message(TextAt(reply, {"message"}));
  status.set_code(CountAt(reply, {"code"}).value_or(0));
  return status;
}

}  // namespace

ApiResult FailureFrom(int http_code, absl::string_view body) {
  const k8s::Status status = StatusIn(body);
  const int code = http_code != 0 ? http_code : status.code();
  return {absl::Status(CodeFor(code),
                       absl::StrCat("the API server answered ", code,
                                    status.message().empty() ? "" : ": ", status.message())),
          absl::Seconds(status.details().retry_after_seconds()), /*answered=*/true};
}

absl::StatusOr<std::string> Unwrap(absl::string_view body) {
  if (!absl::ConsumePrefix(&body, kProtobufPrefix)) {
    return absl::DataLossError("the reply is not Kubernetes protobuf");
  }
  k8s::Envelope envelope;
  PLIMSOLL_RETURN_IF_ERROR(ParseMessage(body, envelope));
  return std::move(*envelope.mutable_payload());
}

absl::Status ParseMessage(absl::string_view bytes, google::protobuf::MessageLite& message) {
  if (message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) return absl::OkStatus();
  return absl::DataLossError(absl::StrCat("cannot decode a ", message.GetTypeName()));
}

}  // namespace plimsoll::kube
