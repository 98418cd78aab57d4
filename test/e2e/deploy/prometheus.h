#pragma once

#include <gmock/gmock.h>
#include <httplib.h>

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "test/harness/running_estimator.h"

namespace plimsoll::test {

// A real Prometheus with the chart's alert rules, which scrapes these loopback ports.
class Prometheus {
 public:
  explicit Prometheus(const std::vector<int>& ports)
      : process_({"prometheus", "--config.file=" + dir_.Write("config.yaml", Config(ports)),
                  "--storage.tsdb.path=" + dir_.Path("data"),
                  absl::StrCat("--web.listen-address=127.0.0.1:", port_)}) {}

  // The `data` of a reply of its API, or null.
  nlohmann::json Ask(const std::string& route, const httplib::Params& parameters = {}) const {
    const HttpReply reply =
        HttpGet(port_, httplib::append_query_params("/api/v1/" + route, parameters));
    return reply.status == 200 ? nlohmann::json::parse(reply.body)["data"] : nullptr;
  }
  // Waits until the query gives a series.
  bool Answers(const std::string& query) const {
    return Eventually([&] { return !Ask("query", {{"query", query}})["result"].empty(); });
  }

 private:
  static std::string Config(const std::vector<int>& ports) {
    nlohmann::json job = {{"job_name", "plimsoll"}};
    for (const int port : ports)
      job["static_configs"][0]["targets"].push_back(absl::StrCat("127.0.0.1:", port));
    nlohmann::json config = {{"global", {{"scrape_interval", "1s"}}}};
    config["rule_files"].push_back(SourcePath("deploy/chart/monitoring/alerts.yaml"));
    config["scrape_configs"].push_back(job);
    return config.dump();
  }

  TempDir dir_;
  int port_ = FreePort();
  Process process_;
};

}  // namespace plimsoll::test
