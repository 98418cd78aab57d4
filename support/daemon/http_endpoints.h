#pragma once

#include <prometheus/collectable.h>

#include <functional>
#include <memory>
#include <vector>

#include "absl/status/status.h"
#include "absl/synchronization/notification.h"
#include "support/flags/endpoint_options.h"

namespace plimsoll {

// Serves /metrics, /healthz, /readyz and pprof's paths over plain HTTP until it is
// destroyed.
class HttpEndpoints {
 public:
  // Both are called from the listeners' threads. /readyz is 503 while `readiness` gives an error.
  HttpEndpoints(std::vector<const prometheus::Collectable*> metrics,
                std::function<absl::Status()> readiness);
  ~HttpEndpoints();

  // An unset address is not served. Equal addresses share a listener.
  absl::Status Listen(const EndpointOptions& options);

 private:
  class Listener;
  Listener& ListenerAt(const HostPort& address);
  void ServeMetrics(Listener& listener);
  void ServeProbes(Listener& listener);
  void ServeProfiles(Listener& listener);

  std::vector<const prometheus::Collectable*> metrics_;
  std::function<absl::Status()> readiness_;
  absl::Notification stopping_;
  std::vector<std::unique_ptr<Listener>> listeners_;
};

}  // namespace plimsoll
