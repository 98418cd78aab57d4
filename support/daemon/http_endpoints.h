#pragma once

#include <prometheus/collectable.h>

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "absl/status/status.h"
#include "support/flags/host_port.h"

namespace plimsoll {

// Serves /metrics, /healthz and /readyz over plain HTTP until it is destroyed.
class HttpEndpoints {
 public:
  // Both are called from the listeners' threads. /readyz is 503 while `readiness` gives an error.
  HttpEndpoints(std::vector<const prometheus::Collectable*> metrics,
                std::function<absl::Status()> readiness);
  ~HttpEndpoints();

  // An unset address is not served. Equal addresses share a listener.
  absl::Status Listen(const std::optional<HostPort>& metrics_address,
                      const std::optional<HostPort>& probes_address);

 private:
  class Listener;
  absl::Status AddListener(const HostPort& address, bool serves_metrics, bool serves_probes);

  std::vector<const prometheus::Collectable*> metrics_;
  std::function<absl::Status()> readiness_;
  std::vector<std::unique_ptr<Listener>> listeners_;
};

}  // namespace plimsoll
