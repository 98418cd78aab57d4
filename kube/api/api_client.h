#pragma once

#include <functional>
#include <list>
#include <memory>

#include "kube/api/api_reply.h"
#include "kube/api/api_request.h"
#include "kube/api/credential_source.h"
#include "kube/api/http_session.h"
#include "kube/api/kubeconfig.h"
#include "kube/api/pacing.h"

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

  void Send(const Call& call, const CredentialSource::Fetched& credentials);

  EventLoop& loop_;
  TaskScope tasks_{loop_};
  HttpSession session_{loop_};
  // One for each bulky request under way. In `session_`, it would make libcurl stop multiplexing.
  std::list<HttpSession> bulk_sessions_;
  const Connection connection_;
  RateLimiter limiter_;
  CredentialSource credentials_{loop_, connection_};
};

}  // namespace plimsoll::kube
