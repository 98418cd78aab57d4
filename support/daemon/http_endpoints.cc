#include "support/daemon/http_endpoints.h"

#include <httplib.h>
#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>

#include <thread>
#include <utility>

#include "absl/strings/str_cat.h"
#include "estimator_core/base/errors.h"
#include "support/log.h"

namespace plimsoll {
namespace {

// As in Go, 0.0.0.0 means IPv6 too.
bool IsEveryAddress(const std::string& host) {
  return host.empty() || host == "0.0.0.0" || host == "::";
}

bool SameAddress(const HostPort& a, const HostPort& b) {
  return a.port == b.port &&
         (a.host == b.host || (IsEveryAddress(a.host) && IsEveryAddress(b.host)));
}

}  // namespace

class HttpEndpoints::Listener {
 public:
  Listener() {
    // httplib's default lets a second process share the port unnoticed.
    server.set_socket_options([](socket_t socket) {
      const int yes = 1;
      setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof(yes));
    });
    // An open connection holds one of a few threads, and delays exit.
    server.set_keep_alive_max_count(1);
    server.set_keep_alive_timeout(1);
    server.set_read_timeout(1);
    server.set_payload_max_length(0);
  }

  ~Listener() {
    if (!thread_.joinable()) return;
    server.stop();
    thread_.join();
  }

  // Returns the port, or -1.
  int Start(const HostPort& address) {
    int port = Bind(IsEveryAddress(address.host) ? "::" : address.host, address.port);
    // A machine without IPv6.
    if (port < 0 && IsEveryAddress(address.host)) port = Bind("0.0.0.0", address.port);
    if (port < 0) return port;
    thread_ = std::thread([this] { server.listen_after_bind(); });
    // Until then stop() would do nothing.
    while (!server.is_running()) std::this_thread::yield();
    return port;
  }

  httplib::Server server;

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

HttpEndpoints::~HttpEndpoints() = default;

absl::Status HttpEndpoints::Listen(const std::optional<HostPort>& metrics_address,
                                   const std::optional<HostPort>& probes_address) {
  if (metrics_address && probes_address && SameAddress(*metrics_address, *probes_address)) {
    return AddListener(*metrics_address, true, true);
  }
  if (metrics_address) PLIMSOLL_RETURN_IF_ERROR(AddListener(*metrics_address, true, false));
  return probes_address ? AddListener(*probes_address, false, true) : absl::OkStatus();
}

absl::Status HttpEndpoints::AddListener(const HostPort& address, bool serves_metrics,
                                        bool serves_probes) {
  Listener& listener = *listeners_.emplace_back(std::make_unique<Listener>());
  if (serves_metrics) {
    listener.server.Get("/metrics", [this](const httplib::Request&, httplib::Response& response) {
      std::string text;
      for (const auto* source : metrics_) {
        text += prometheus::TextSerializer().Serialize(source->Collect());
      }
      response.set_content(text, "text/plain; version=0.0.4; charset=utf-8");
    });
  }
  if (serves_probes) {
    listener.server.Get("/healthz", [](const httplib::Request&, httplib::Response& response) {
      response.set_content("ok", "text/plain");
    });
    listener.server.Get("/readyz", [this](const httplib::Request&, httplib::Response& response) {
      const absl::Status ready = readiness_();
      response.status = ready.ok() ? 200 : 503;
      response.set_content(ready.ok() ? "ok" : std::string(ready.message()), "text/plain");
    });
  }

  const absl::string_view serves = !serves_probes   ? "metrics"
                                   : serves_metrics ? "metrics and probes"
                                                    : "probes";
  const int port = listener.Start(address);
  if (port < 0) {
    return absl::UnavailableError(
        absl::StrCat("cannot serve ", serves, " on ", Quoted(address.ToString()),
                     ": the port is taken, or the host is not this machine"));
  }
  Log(Severity::kInfo, absl::StrCat("serving ", serves),
      {{"address", HostPort{address.host, port}.ToString()}});
  return absl::OkStatus();
}

}  // namespace plimsoll
