#include "test/harness/metrics_adapter.h"

#include <httplib.h>

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"

namespace plimsoll::test {

using nlohmann::json;

MetricsAdapter::MetricsAdapter(ControlPlane& api)
    : server_(std::make_unique<httplib::SSLServer>(api.certificates().Path("server.crt").c_str(),
                                                   api.certificates().Path("server.key").c_str())) {
  // An idle connection would hold one of its few threads.
  server_->set_keep_alive_max_count(1);
  server_->Get("/apis/([^/]+/[^/]+)",
               [](const httplib::Request& request, httplib::Response& response) {
                 const json list = {{"kind", "APIResourceList"},
                                    {"apiVersion", "v1"},
                                    {"groupVersion", request.matches.str(1)},
                                    {"resources", json::array()}};
                 response.set_content(list.dump(), "application/json");
               });
  server_->Get("/apis/([^/]+/[^/]+)/namespaces/(.*)", [this](const httplib::Request& request,
                                                             httplib::Response& response) {
    std::string query = request.matches.str(2);
    for (const char* name : {"labelSelector", "metricLabelSelector"}) {
      if (!request.get_param_value(name).empty())
        absl::StrAppend(&query, " ", request.get_param_value(name));
    }
    const std::string version = request.matches.str(1);
    const std::lock_guard lock(mutex_);
    response.status = items_.contains(query) ? 200 : 404;
    if (!items_.contains(query)) return;
    const json list = {
        {"kind", version.starts_with("custom") ? "MetricValueList" : "ExternalMetricValueList"},
        {"apiVersion", version},
        {"items", items_[query]}};
    response.set_content(list.dump(), "application/json");
  });
  const int port = server_->bind_to_any_port("127.0.0.1");
  thread_ = std::jthread([this] { server_->listen_after_bind(); });

  api.Create("/api/v1/namespaces/default/services",
             "{metadata: {name: adapter}, spec: {type: ExternalName, externalName: localhost}}");
  for (const auto& [group, version] : {std::pair("custom.metrics.k8s.io", "v1beta2"),
                                       std::pair("external.metrics.k8s.io", "v1beta1")}) {
    api.Create("/apis/apiregistration.k8s.io/v1/apiservices",
               absl::Substitute(R"(
metadata: {name: $1.$0}
spec: {group: $0, version: $1, groupPriorityMinimum: 1, versionPriority: 1, insecureSkipTLSVerify: true,
       service: {namespace: default, name: adapter, port: $2}})",
                                group, version, port));
    const std::string path = absl::StrCat("/apis/", group, "/", version);
    Eventually([&] { return api.Request("GET", path).status == 200; });
  }
}

MetricsAdapter::~MetricsAdapter() { server_->stop(); }

void MetricsAdapter::Answer(const std::string& query,
                            const std::map<std::string, std::string>& values) {
  const std::lock_guard lock(mutex_);
  json& items = items_[query] = json::array();
  for (const auto& [name, value] : values)
    items.push_back({{"describedObject", {{"name", name}}},
                     {"timestamp", "2026-01-01T00:00:00Z"},
                     {"value", value}});
}

}  // namespace plimsoll::test
