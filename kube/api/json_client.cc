#include "kube/api/json_client.h"

#include <future>
#include <memory>
#include <utility>

#include "estimator_core/base/errors.h"

namespace plimsoll::kube {
namespace {

constexpr size_t kLongestReply = size_t{256} << 20;

std::string BodyOf(const ApiJson& object) {
  return object.dump(-1, ' ', /*ensure_ascii=*/false, ApiJson::error_handler_t::replace);
}

}  // namespace

JsonClient::JsonClient(Connection connection, RateLimiter limiter, absl::Duration timeout,
                       std::function<bool()> may_write)
    : client_(loop_, std::move(connection), limiter),
      timeout_(timeout),
      may_write_(std::move(may_write)) {}

absl::StatusOr<ApiJson> JsonClient::Create(const std::string& path, const ApiJson& object) {
  return Call({.method = "POST", .path = path, .body = BodyOf(object), .may_send = may_write_});
}

absl::StatusOr<ApiJson> JsonClient::Update(const std::string& path, const ApiJson& object) {
  return Call({.method = "PUT", .path = path, .body = BodyOf(object), .may_send = may_write_});
}

absl::StatusOr<ApiJson> JsonClient::Call(ApiRequest request) {
  request.accept = "application/json";
  request.timeout = timeout_;
  std::string body;
  const auto ended = std::make_shared<std::promise<absl::Status>>();
  std::future<absl::Status> status = ended->get_future();
  loop_.After(absl::ZeroDuration(), [&, ended] {
    client_.Start(
        std::move(request),
        [&body](absl::string_view chunk) {
          return body.append(chunk.data(), chunk.size()).size() <= kLongestReply;
        },
        [ended](ApiResult result) { ended->set_value(std::move(result.status)); });
  });
  PLIMSOLL_RETURN_IF_ERROR(status.get());
  ApiJson reply = ApiJson::parse(body, nullptr, /*allow_exceptions=*/false);
  if (!reply.is_object()) return absl::DataLossError("the reply is not a JSON object");
  return reply;
}

}  // namespace plimsoll::kube
