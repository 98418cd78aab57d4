#pragma once

#include <curl/curl.h>

#include <array>
#include <functional>
#include <memory>
#include <string>

#include "kube/api/api_reply.h"
#include "kube/api/api_request.h"
#include "kube/api/credentials.h"
#include "kube/api/kubeconfig.h"

namespace plimsoll::kube {

// One request to an API server, as a libcurl handle that is ready to run.
class HttpTransfer {
 public:
  static absl::StatusOr<std::unique_ptr<HttpTransfer>> Create(const Connection& connection,
                                                              const Credentials& credentials,
                                                              const ApiRequest& request,
                                                              BodyHandler on_body);

  CURL* handle() const { return handle_.get(); }
  // `notify` is called from inside libcurl, just before the request is sent.
  void WhenConnected(std::function<void()> notify);
  ApiResult Result(CURLcode outcome) const;

 private:
  using Strings = std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)>;

  HttpTransfer(BodyHandler on_body, std::function<bool()> may_send)
      : on_body_(std::move(on_body)), may_send_(std::move(may_send)) {}

  absl::Status SetAddress(const k8s::Kubeconfig::Cluster& cluster, const ApiRequest& request);
  void SetProxy(const std::string& proxy_url);
  void SetIdentity(const Connection& connection, const Credentials& credentials);
  void SetBlob(CURLoption option, const std::string& bytes);
  void AddHeader(absl::string_view name, absl::string_view value);
  int HttpCode() const;
  static size_t Receive(char* data, size_t size, size_t count, void* transfer);

  BodyHandler on_body_;
  std::function<bool()> may_send_;
  std::function<void()> on_connected_;
  std::string error_body_;
  std::array<char, CURL_ERROR_SIZE> error_text_{};
  Strings headers_{nullptr, curl_slist_free_all};
  Strings connect_to_{nullptr, curl_slist_free_all};
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle_{curl_easy_init(), curl_easy_cleanup};
};

}  // namespace plimsoll::kube
