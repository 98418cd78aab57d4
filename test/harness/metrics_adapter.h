#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <nlohmann/json.hpp>
#include <string>
#include <thread>

#include "test/harness/control_plane.h"

namespace httplib {
class SSLServer;
}  // namespace httplib

namespace plimsoll::test {

// Serves custom.metrics.k8s.io and external.metrics.k8s.io behind a control plane, as an adapter
// does.
class MetricsAdapter {
 public:
  // Returns once the API server passes requests on to it.
  explicit MetricsAdapter(ControlPlane& api);
  ~MetricsAdapter();

  // `query` is what follows "namespaces/" in the path, then a space before each selector: that of
  // the pods, then that of the metric. `values` is by the name of the object. Any other query gets
  // a 404.
  void Answer(const std::string& query, const std::map<std::string, std::string>& values);

 private:
  std::mutex mutex_;
  std::map<std::string, nlohmann::json> items_;
  std::unique_ptr<httplib::SSLServer> server_;
  std::jthread thread_;
};

}  // namespace plimsoll::test
