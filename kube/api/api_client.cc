#include "kube/api/api_client.h"

#include <utility>

#include "absl/time/clock.h"
#include "kube/api/http_transfer.h"

namespace plimsoll::kube {

ApiClient::ApiClient(EventLoop& loop, Connection connection, RateLimiter limiter)
    : loop_(loop), connection_(std::move(connection)), limiter_(limiter) {}

void ApiClient::Start(ApiRequest request, BodyHandler on_body,
                      std::function<void(ApiResult)> done) {
  tasks_.After(limiter_.Reserve(std::chrono::steady_clock::now()),
               [this, call = Call{std::move(request), std::move(on_body), std::move(done)}] {
                 Authenticate(call);
               });
}

void ApiClient::Authenticate(Call call) {
  if (credentials_ && absl::Now() < credentials_->expiry) {
    Send(std::move(call));
    return;
  }
  awaiting_credentials_.push_back(std::move(call));
  if (awaiting_credentials_.size() > 1) return;
  if (!connection_.user.has_exec()) {
    Resume(ReadCredentials(connection_.user));
    return;
  }
  fetcher_ = std::jthread([this](const std::stop_token& stop) {
    tasks_.Soon([this, fetched = FetchCredentials(connection_, stop)] { Resume(fetched); });
  });
}

void ApiClient::Resume(const absl::StatusOr<Credentials>& fetched) {
  if (fetched.ok()) credentials_ = std::make_shared<const Credentials>(*fetched);
  for (Call& call : std::exchange(awaiting_credentials_, {})) {
    if (fetched.ok()) {
      Send(std::move(call));
    } else {
      // Never NOT_FOUND or PERMISSION_DENIED, which would be taken for the server's word on a kind.
      call.done({absl::UnauthenticatedError(fetched.status().message())});
    }
  }
}

Credentials ApiClient::WithLatestTlsFiles(Credentials credentials) {
  const auto latest = [](std::shared_ptr<ReloadingTls>& open, const TlsFiles& files) {
    if (!open) open = ReloadingTls::Open(files).value_or(nullptr);
    return open ? open->Current() : nullptr;
  };
  if (const std::string& path = connection_.cluster.certificate_authority(); !path.empty()) {
    if (const auto material = latest(ca_file_, {.ca = path})) credentials.ca = material->ca;
  }
  const k8s::Kubeconfig::User& user = connection_.user;
  if (user.client_certificate().empty() || user.client_key().empty()) return credentials;
  if (const auto material =
          latest(certificate_files_, {user.client_certificate(), user.client_key()})) {
    credentials.certificate = material->certificate;
    credentials.key = material->key;
  }
  return credentials;
}

void ApiClient::Send(Call call) {
  auto transfer = HttpTransfer::Create(connection_, WithLatestTlsFiles(*credentials_), call.request,
                                       std::move(call.on_body));
  if (!transfer.ok()) {
    call.done({transfer.status()});
    return;
  }
  const auto bulk = call.request.is_bulky ? bulk_sessions_.emplace(bulk_sessions_.end(), loop_)
                                          : bulk_sessions_.end();
  auto on_end = [this, bulk, used = credentials_, done = std::move(call.done)](ApiResult result) {
    if (bulk != bulk_sessions_.end()) tasks_.Soon([this, bulk] { bulk_sessions_.erase(bulk); });
    if (absl::IsUnauthenticated(result.status) && credentials_ == used) credentials_.reset();
    done(std::move(result));
  };
  (call.request.is_bulky ? *bulk : session_).Start(*std::move(transfer), std::move(on_end));
}

}  // namespace plimsoll::kube
