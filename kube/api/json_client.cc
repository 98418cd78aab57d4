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

absl::Status JsonClient::Delete(const std::string& path, const std::string& uid) {
  const ApiJson options = {{"preconditions", {{"uid", uid}}}};
  return Call({.method = "DELETE", .path = path, .body = BodyOf(options), .may_send = may_write_})
      .status();
}

absl::Status JsonApi::Edit(const std::string& path,
                           absl::FunctionRef<absl::Status(ApiJson&)> edit) {
  for (int tries_left = 4;; --tries_left) {
    PLIMSOLL_ASSIGN_OR_RETURN(const ApiJson before, Get(path));
    ApiJson after = before;
    PLIMSOLL_RETURN_IF_ERROR(edit(after));
    absl::Status status = after == before ? absl::OkStatus() : Update(path, after).status();
    if (!absl::IsAborted(status) || tries_left == 0) return status;
  }
}

absl::Status JsonClient::ReadAll(const std::string& path, const std::string& label_selector,
                                 const std::string& field_selector, ItemVisitor visit) {
  std::string next;
  do {
    ApiRequest request{.path = path, .query = {{"limit", "2000"}}};
    if (!label_selector.empty()) request.query.emplace_back("labelSelector", label_selector);
    if (!field_selector.empty()) request.query.emplace_back("fieldSelector", field_selector);
    if (!next.empty()) request.query.emplace_back("continue", next);
    PLIMSOLL_ASSIGN_OR_RETURN(const std::string body, Exchange(std::move(request)));
    PLIMSOLL_ASSIGN_OR_RETURN(const ApiJson metadata, ReadListPage(body, visit));
    next = TextAt(metadata, {"continue"});
  } while (!next.empty());
  return absl::OkStatus();
}

absl::StatusOr<ApiJson> JsonClient::Call(ApiRequest request) {
  PLIMSOLL_ASSIGN_OR_RETURN(const std::string body, Exchange(std::move(request)));
  absl::StatusOr<ApiJson> reply = ParseJson(body);
  if (!reply.ok() || !reply->is_object())
    return absl::DataLossError("the reply is not a JSON object");
  return reply;
}

absl::StatusOr<std::string> JsonClient::Exchange(ApiRequest request) {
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
  return body;
}

}  // namespace plimsoll::kube
