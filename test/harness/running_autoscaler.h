#pragma once

#include <gtest/gtest.h>

#include <cmath>
#include <iostream>
#include <string>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "test/harness/running_estimator.h"

namespace plimsoll::test {

// plimsoll-autoscaler with short times, on loopback. Its log is shown if the test fails.
class RunningAutoscaler {
 public:
  explicit RunningAutoscaler(const Arguments& flags)
      : process_(Arguments{ProgramPath("plimsoll-autoscaler"),
                           absl::StrCat("--address=127.0.0.1:", port_), "--scan-interval=200ms",
                           "--scale-down-unneeded-time=1s", "--scale-down-delay-after-add=1s",
                           "--node-delete-delay-after-taint=0s", "--scheduler-estimator-timeout=1m",
                           "--leader-elect-lease-duration=4s", "--leader-elect-renew-deadline=3s",
                           "--leader-elect-retry-period=300ms"} +
                 flags) {}
  ~RunningAutoscaler() {
    if (testing::Test::HasFailure()) std::cerr << "The autoscaler's log:\n" << process_.Errors();
  }

  Process& process() { return process_; }
  HttpReply Get(const std::string& path) const { return HttpGet(port_, path); }
  bool Logs(const std::string& words) const {
    return Eventually([&] { return absl::StrContains(process_.Errors(), words); });
  }

  // `series` lacks "cluster_autoscaler_".
  double Metric(const std::string& series) const {
    return MetricIn(Get("/metrics").body, "cluster_autoscaler_" + series);
  }
  bool RunsRounds(int rounds = 5) const {
    const auto done = [&] { return Metric("function_duration_seconds_count{function=\"main\"}"); };
    const double before = std::fmax(done(), 0);
    return Eventually([&] { return done() >= before + rounds; });
  }

 private:
  int port_ = FreePort();
  Process process_;
};

}  // namespace plimsoll::test
