#pragma once

#include <functional>
#include <list>
#include <memory>
#include <thread>
#include <vector>

#include "kube/api/api_reply.h"
#include "kube/api/api_request.h"
#include "kube/api/credentials.h"
#include "kube/api/http_session.h"
#include "kube/api/kubeconfig.h"
#include "kube/api/pacing.h"
#include "support/reloading_tls.h"

namespace plimsoll::kube {

// Sends requests to one API server within its rate limit, and renews credentials when they expire
// or are refused. It follows the files of its CA and its certificate. For the loop's thread only.
// Its destructor drops the requests under way.
class ApiClient {
 public:
  ApiClient(EventLoop& loop, Connection connection, RateLimiter limiter);

  // Calls `done` once, and never from within Start.
  void Start(ApiRequest request, BodyHandler on_body, std::function<void(ApiResult)> done);

 private:
  struct Call {
    ApiRequest request;
    BodyHandler on_body;
    std::function<void(ApiResult)> done;
  };

  void Authenticate(Call call);
  void Resume(const absl::StatusOr<Credentials>& fetched);
  void Send(Call call);
  Credentials WithLatestTlsFiles(Credentials credentials);

  EventLoop& loop_;
  TaskScope tasks_{loop_};
  HttpSession session_{loop_};
  // One for each bulky request under way. In `session_`, it would make libcurl stop multiplexing.
  std::list<HttpSession> bulk_sessions_;
  const Connection connection_;
  RateLimiter limiter_;
  std::shared_ptr<const Credentials> credentials_;
  std::shared_ptr<ReloadingTls> ca_file_;
  std::shared_ptr<ReloadingTls> certificate_files_;
  std::vector<Call> awaiting_credentials_;
  // Lives only while an exec plugin runs, which would hold up the loop.
  std::jthread fetcher_;
};

}  // namespace plimsoll::kube
