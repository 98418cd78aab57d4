#pragma once

#include <prometheus/collectable.h>

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <utility>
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

  // One more probe, which is 500 while `check` gives an error. Call before Listen.
  void AddProbe(std::string path, std::function<absl::Status()> check) {
    more_probes_.emplace(std::move(path), std::move(check));
  }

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
  std::map<std::string, std::function<absl::Status()>> more_probes_;
  absl::Notification stopping_;
  std::vector<std::unique_ptr<Listener>> listeners_;
};

}  // namespace plimsoll
