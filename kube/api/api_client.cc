#include "kube/api/api_client.h"

#include <functional>
#include <utility>

#include "kube/api/http_transfer.h"

namespace plimsoll::kube {

ApiClient::ApiClient(EventLoop& loop, Connection connection, RateLimiter limiter)
    : loop_(loop), connection_(std::move(connection)), limiter_(limiter) {}

void ApiClient::Start(ApiRequest request, BodyHandler on_body,
                      std::function<void(ApiResult)> done) {
  tasks_.After(limiter_.Reserve(std::chrono::steady_clock::now()),
               [this, call = Call{std::move(request), std::move(on_body), std::move(done)}] {
                 credentials_.Get(std::bind_front(&ApiClient::Send, this, call));
               });
}

void ApiClient::Send(const Call& call, const CredentialSource::Fetched& credentials) {
  if (!credentials.ok()) {
    // Never NOT_FOUND or PERMISSION_DENIED, which would be taken for the server's word on a kind.
    call.done({absl::UnauthenticatedError(credentials.status().message())});
    return;
  }
  auto transfer = HttpTransfer::Create(connection_, **credentials, call.request, call.on_body);
  if (!transfer.ok()) {
    call.done({transfer.status()});
    return;
  }
  const auto bulk = call.request.is_bulky ? bulk_sessions_.emplace(bulk_sessions_.end(), loop_)
                                          : bulk_sessions_.end();
  auto on_end = [this, bulk, used = *credentials, done = call.done](ApiResult result) {
    if (bulk != bulk_sessions_.end()) tasks_.Soon([this, bulk] { bulk_sessions_.erase(bulk); });
    if (absl::IsUnauthenticated(result.status)) credentials_.Refuse(*used);
    done(std::move(result));
  };
  (call.request.is_bulky ? *bulk : session_).Start(*std::move(transfer), std::move(on_end));
}

}  // namespace plimsoll::kube
