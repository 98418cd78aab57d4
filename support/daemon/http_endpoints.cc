#include "support/daemon/http_endpoints.h"

#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>

#include <thread>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "estimator_core/base/errors.h"
#include "support/daemon/cpu_profile.h"
#include "support/daemon/http_server.h"
#include "support/daemon/metric_families.h"
#include "support/log.h"
#include "support/reloading_tls.h"

namespace plimsoll {
namespace {

bool SameAddress(const HostPort& a, const HostPort& b) {
  return a.port == b.port && (a.host == b.host || (a.IsEveryAddress() && b.IsEveryAddress()));
}

void Reply(int status, absl::string_view text, httplib::Response& response) {
  response.status = status;
  response.set_content(std::string(text), "text/plain");
}

std::string CertificateExpiries() {
  prometheus::Registry registry;
  for (const auto& [path, expiry] : ReloadingTls::Expiries()) {
    Gauges(registry, "plimsoll_certificate_expiry_timestamp_seconds",
           "When the certificate in use from this file expires, in seconds since 1970")
        .Add({{"file", Printable(path)}})
        .Set(static_cast<double>(absl::ToUnixSeconds(expiry)));
  }
  return prometheus::TextSerializer().Serialize(registry.Collect());
}

}  // namespace

class HttpEndpoints::Listener {
 public:
  explicit Listener(HostPort wanted) : address(std::move(wanted)) {}

  ~Listener() {
    if (!thread_.joinable()) return;
    server.stop();
    thread_.join();
  }

  // Returns the port, or -1.
  int Start() {
    int port = -1;
    for (const std::string& host : address.HostsToBind()) {
      if (port < 0) port = Bind(host, address.port);
    }
    if (port < 0) return port;
    server.DeepenBacklog();
    thread_ = std::thread([this] { server.listen_after_bind(); });
    // Until then stop() would do nothing.
    while (!server.is_running()) std::this_thread::yield();
    return port;
  }

  const HostPort address;
  HttpServer server;
  // What it serves, for the log.
  std::vector<std::string> serves;

 private:
  int Bind(const std::string& host, int port) {
    if (port == 0) return server.bind_to_any_port(host);
    return server.bind_to_port(host, port) ? port : -1;
  }

  std::thread thread_;
};

HttpEndpoints::HttpEndpoints(std::vector<const prometheus::Collectable*> metrics,
                             std::function<absl::Status()> readiness)
    : metrics_(std::move(metrics)), readiness_(std::move(readiness)) {}

HttpEndpoints::~HttpEndpoints() { stopping_.Notify(); }

absl::Status HttpEndpoints::Listen(const EndpointOptions& options) {
  if (options.metrics()) ServeMetrics(ListenerAt(*options.metrics()));
  if (options.probes()) ServeProbes(ListenerAt(*options.probes()));
  if (options.profiles()) ServeProfiles(ListenerAt(*options.profiles()));
  for (const std::unique_ptr<Listener>& listener : listeners_) {
    const std::string serves = absl::StrJoin(listener->serves, " and ");
    const int port = listener->Start();
    if (port < 0) return listener->address.CannotServe(serves);
    Log(Severity::kInfo, "serving " + serves,
        {{"address", HostPort{listener->address.host, port}.ToString()}});
  }
  return absl::OkStatus();
}

HttpEndpoints::Listener& HttpEndpoints::ListenerAt(const HostPort& address) {
  for (const std::unique_ptr<Listener>& listener : listeners_) {
    if (SameAddress(listener->address, address)) return *listener;
  }
  return *listeners_.emplace_back(std::make_unique<Listener>(address));
}

void HttpEndpoints::ServeMetrics(Listener& listener) {
  listener.serves.emplace_back("metrics");
  listener.server.Get("/metrics", [this](const httplib::Request&, httplib::Response& response) {
    std::string text = CertificateExpiries();
    for (const auto* source : metrics_) {
      text += prometheus::TextSerializer().Serialize(source->Collect());
    }
    response.set_content(text, "text/plain; version=0.0.4; charset=utf-8");
  });
}

void HttpEndpoints::ServeProbes(Listener& listener) {
  listener.serves.emplace_back("probes");
  listener.server.Get("/healthz", [](const httplib::Request&, httplib::Response& response) {
    Reply(200, "ok", response);
  });
  listener.server.Get("/readyz", [this](const httplib::Request&, httplib::Response& response) {
    const absl::Status ready = readiness_();
    Reply(ready.ok() ? 200 : 503, ready.ok() ? "ok" : ready.message(), response);
  });
  for (const auto& probe : more_probes_) {
    listener.server.Get(
        probe.first, [&probe](const httplib::Request&, httplib::Response& response) {
          const absl::Status status = probe.second();
          Reply(status.ok() ? 200 : 500, status.ok() ? "OK" : status.message(), response);
        });
  }
}

void HttpEndpoints::ServeProfiles(Listener& listener) {
  listener.serves.emplace_back("profiles");
  listener.server.set_payload_max_length(size_t{1} << 20);
  listener.server.Post("/debug/pprof/symbol",
                       [](const httplib::Request& request, httplib::Response& response) {
                         Reply(200, NameFunctions(request.body), response);
                       });
  listener.server.Get(
      "/debug/pprof/profile", [this](const httplib::Request& request, httplib::Response& response) {
        int seconds = 30;
        if (request.has_param("seconds") &&
            (!absl::SimpleAtoi(request.get_param_value("seconds"), &seconds) || seconds < 1 ||
             seconds > 300)) {
          Reply(400, "seconds must be a whole number from 1 to 300", response);
          return;
        }
        const absl::StatusOr<std::string> profile = ProfileCpu(absl::Seconds(seconds), stopping_);
        if (profile.ok()) {
          response.set_content(*profile, "application/octet-stream");
        } else {
          Reply(absl::IsFailedPrecondition(profile.status()) ? 409 : 500,
                profile.status().message(), response);
        }
      });
}

}  // namespace plimsoll
