#include "kube/api/http_transfer.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "estimator_core/base/errors.h"
#include "kube/api/proxy.h"
#include "support/version.h"

namespace plimsoll::kube {
namespace {

std::string PartOf(CURLU* url, CURLUPart part, unsigned flags = 0) {
  char* text = nullptr;
  curl_url_get(url, part, &text, flags);
  const std::unique_ptr<char, decltype(&curl_free)> owner(text, curl_free);
  return std::string(absl::NullSafeStringView(text));
}

bool IsSuccess(int http_code) { return http_code / 100 == 2; }

}  // namespace

absl::StatusOr<std::unique_ptr<HttpTransfer>> HttpTransfer::Create(const Connection& connection,
                                                                   const Credentials& credentials,
                                                                   const ApiRequest& request,
                                                                   BodyHandler on_body) {
  std::unique_ptr<HttpTransfer> transfer(new HttpTransfer(std::move(on_body), request.may_send));
  PLIMSOLL_RETURN_IF_ERROR(transfer->SetAddress(connection.cluster, request));
  transfer->SetIdentity(connection, credentials);
  transfer->AddHeader("Accept", request.accept);
  transfer->AddHeader("User-Agent", "plimsoll/" + Version());

  CURL* handle = transfer->handle();
  curl_easy_setopt(handle, CURLOPT_CUSTOMREQUEST, request.method.c_str());
  if (!request.body.empty()) {
    transfer->AddHeader("Content-Type", "application/json");
    curl_easy_setopt(handle, CURLOPT_COPYPOSTFIELDS, request.body.c_str());
  }
  curl_easy_setopt(handle, CURLOPT_HTTPHEADER, transfer->headers_.get());
  curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, &Receive);
  curl_easy_setopt(handle, CURLOPT_WRITEDATA, transfer.get());
  curl_easy_setopt(handle, CURLOPT_ERRORBUFFER, transfer->error_text_.data());
  curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
  // Or giving up on a slow look-up of the server's name would wait for it, and hold up the loop.
  curl_easy_setopt(handle, CURLOPT_QUICK_EXIT, 1L);
  if (request.is_bulky) curl_easy_setopt(handle, CURLOPT_HTTP_VERSION, long{CURL_HTTP_VERSION_1_1});
  curl_easy_setopt(handle, CURLOPT_CONNECTTIMEOUT, 10L);
  curl_easy_setopt(handle, CURLOPT_TIMEOUT_MS, long{absl::ToInt64Milliseconds(request.timeout)});
  curl_easy_setopt(handle, CURLOPT_TCP_KEEPALIVE, 1L);
  curl_easy_setopt(handle, CURLOPT_TCP_KEEPIDLE, 15L);
  curl_easy_setopt(handle, CURLOPT_TCP_KEEPINTVL, 5L);
  return transfer;
}

absl::Status HttpTransfer::SetAddress(const k8s::Kubeconfig::Cluster& cluster,
                                      const ApiRequest& request) {
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> owner(curl_url(), curl_url_cleanup);
  CURLU* url = owner.get();
  if (curl_url_set(url, CURLUPART_URL, (cluster.server() + request.path).c_str(), 0) != CURLUE_OK) {
    return absl::InvalidArgumentError("the API server's address is not a URL");
  }
  for (const auto& [name, value] : request.query) {
    curl_url_set(url, CURLUPART_QUERY, absl::StrCat(name, "=", value).c_str(),
                 CURLU_APPENDQUERY | CURLU_URLENCODE);
  }
  const Destination server{PartOf(url, CURLUPART_SCHEME), PartOf(url, CURLUPART_HOST),
                           PartOf(url, CURLUPART_PORT, CURLU_DEFAULT_PORT)};
  SetProxy(cluster.proxy_url().empty() ? ProxyFromEnvironment(server) : cluster.proxy_url());
  curl_easy_setopt(handle(), CURLOPT_ACCEPT_ENCODING, "gzip");
  // On this machine, compressing a list of all pods takes longer than sending it.
  if (cluster.disable_compression() || (request.is_bulky && server.IsLoopback()))
    AddHeader("Accept-Encoding", "identity");

  if (const std::string& name = cluster.tls_server_name(); !name.empty()) {
    // libcurl takes the TLS name from the URL, so the real address goes in by the side.
    const std::string address = absl::StrCat(server.host, ":", server.port);
    connect_to_.reset(curl_slist_append(nullptr, absl::StrCat("::", address).c_str()));
    curl_easy_setopt(handle(), CURLOPT_CONNECT_TO, connect_to_.get());
    AddHeader("Host", address);
    const std::string url_host = absl::StrContains(name, ':') ? absl::StrCat("[", name, "]") : name;
    if (curl_url_set(url, CURLUPART_HOST, url_host.c_str(), 0) != CURLUE_OK) {
      return absl::InvalidArgumentError("tls-server-name is not a host name");
    }
  }
  curl_easy_setopt(handle(), CURLOPT_URL, PartOf(url, CURLUPART_URL).c_str());
  return absl::OkStatus();
}

// As in kubectl, a SOCKS proxy resolves names itself, and a proxy's port follows from its scheme.
// An empty address keeps libcurl from looking at the environment.
void HttpTransfer::SetProxy(const std::string& proxy_url) {
  if (!absl::StartsWith(proxy_url, "socks"))
    curl_easy_setopt(handle(), CURLOPT_PROXYPORT,
                     absl::StartsWith(proxy_url, "https://") ? 443L : 80L);
  curl_easy_setopt(handle(), CURLOPT_PROXY,
                   absl::StrReplaceAll(proxy_url, {{"socks5://", "socks5h://"}}).c_str());
  curl_easy_setopt(handle(), CURLOPT_NOPROXY, "");
}

void HttpTransfer::SetIdentity(const Connection& connection, const Credentials& credentials) {
  if (connection.cluster.insecure_skip_tls_verify()) {
    curl_easy_setopt(handle(), CURLOPT_SSL_VERIFYPEER, 0L);
    curl_easy_setopt(handle(), CURLOPT_SSL_VERIFYHOST, 0L);
  } else if (!connection.cluster.certificate_authority_data().empty()) {
    // That CA alone, not the system's as well.
    curl_easy_setopt(handle(), CURLOPT_CAINFO, nullptr);
    curl_easy_setopt(handle(), CURLOPT_CAPATH, nullptr);
    SetBlob(CURLOPT_CAINFO_BLOB, credentials.ca.empty()
                                     ? connection.cluster.certificate_authority_data()
                                     : credentials.ca);
  }
  if (!credentials.certificate.empty()) {
    SetBlob(CURLOPT_SSLCERT_BLOB, credentials.certificate);
    SetBlob(CURLOPT_SSLKEY_BLOB, credentials.key);
  }
  AddHeader("Authorization", credentials.authorization);
  AddHeader("Impersonate-User", connection.user.as_user());
  AddHeader("Impersonate-Uid", connection.user.as_uid());
  for (const std::string& group : connection.user.as_groups())
    AddHeader("Impersonate-Group", group);
}

void HttpTransfer::SetBlob(CURLoption option, const std::string& bytes) {
  curl_blob blob{const_cast<char*>(bytes.data()), bytes.size(), CURL_BLOB_COPY};
  curl_easy_setopt(handle(), option, &blob);
}

void HttpTransfer::AddHeader(absl::string_view name, absl::string_view value) {
  if (value.empty()) return;
  const std::string line =
      absl::StrCat(name, ": ", absl::StrReplaceAll(value, {{"\r", " "}, {"\n", " "}}));
  headers_.reset(curl_slist_append(headers_.release(), line.c_str()));
}

void HttpTransfer::WhenConnected(std::function<void()> notify) {
  on_connected_ = std::move(notify);
  curl_easy_setopt(handle(), CURLOPT_PREREQDATA, this);
  curl_easy_setopt(
      handle(), CURLOPT_PREREQFUNCTION, +[](void* transfer, char*, char*, int, int) {
        const auto& self = *static_cast<HttpTransfer*>(transfer);
        self.on_connected_();
        return !self.may_send_ || self.may_send_() ? CURL_PREREQFUNC_OK : CURL_PREREQFUNC_ABORT;
      });
}

int HttpTransfer::HttpCode() const {
  long code = 0;
  curl_easy_getinfo(handle(), CURLINFO_RESPONSE_CODE, &code);
  return static_cast<int>(code);
}

size_t HttpTransfer::Receive(char* data, size_t /*size*/, size_t count, void* transfer) {
  auto& self = *static_cast<HttpTransfer*>(transfer);
  if (IsSuccess(self.HttpCode())) return self.on_body_({data, count}) ? count : 0;
  constexpr size_t kLongestErrorBody = size_t{64} << 10;
  self.error_body_.append(data, count);
  return self.error_body_.size() < kLongestErrorBody ? count : 0;
}

ApiResult HttpTransfer::Result(CURLcode outcome) const {
  if (const int code = HttpCode(); code != 0 && !IsSuccess(code)) {
    ApiResult result = FailureFrom(code, error_body_);
    curl_off_t seconds = 0;
    curl_easy_getinfo(handle(), CURLINFO_RETRY_AFTER, &seconds);
    result.retry_after = std::max(result.retry_after, absl::Seconds(seconds));
    return result;
  }
  if (outcome == CURLE_OK) return {.answered = true};
  if (outcome == CURLE_ABORTED_BY_CALLBACK)
    return {absl::CancelledError("the request was not sent")};
  // libcurl's own text for a bad proxy repeats its URL, password and all.
  const bool may_quote = error_text_[0] != '\0' && !absl::StrContains(error_text_.data(), '@');
  return {.status =
              absl::UnavailableError(may_quote ? error_text_.data() : curl_easy_strerror(outcome)),
          .answered = HttpCode() != 0};
}

}  // namespace plimsoll::kube
