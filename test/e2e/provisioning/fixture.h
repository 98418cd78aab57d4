#pragma once

#include "test/e2e/autoscaler/fixture.h"
#include "test/harness/provisioning.h"

namespace plimsoll::test {

class Provisioning : public Autoscaling {
 protected:
  void SetUp() override {
    Autoscaling::SetUp();
    if (IsSkipped() || HasFatalFailure()) return;
    InstallProvisioningRequests(*this);
    for (const char* cpu : {"1", "2", "3", "4"})
      CreateTemplate(*this, absl::StrCat("cpu", cpu), cpu);
  }

  // With no provider, and with no timer that a test could wait for.
  RunningAutoscaler& StartChecker(const Arguments& flags = {}) {
    return autoscalers_.emplace_back(
        EstimatorFlags() +
        Arguments{"--cloud-provider=none", "--enable-provisioning-requests", "--scan-interval=1h"} +
        flags);
  }
  void AddNodes(int count) {
    cloud_->AddGroup({.name = "pool", .max_size = count, .target = count});
    ASSERT_TRUE(NodesBecome(count));
  }

  void Ask(const std::string& name, const std::map<std::string, int64_t>& counts,
           const std::string& class_name = kCheckCapacity, const std::string& patch = "{}") {
    Create(kRequests, With(RequestManifest(name, counts, class_name), patch).dump());
  }
  static std::string PathTo(const std::string& name) { return absl::StrCat(kRequests, "/", name); }
  std::string Condition(const std::string& name, const std::string& type = "Provisioned") {
    return ConditionIn(Get(PathTo(name)), type);
  }
  testing::AssertionResult Gets(const std::string& name, const std::string& type,
                                const std::string& pattern) {
    if (Eventually(
            [&] { return testing::Value(Condition(name, type), testing::ContainsRegex(pattern)); }))
      return testing::AssertionSuccess();
    return testing::AssertionFailure() << Get(PathTo(name))["status"];
  }
  testing::AssertionResult IsGranted(const std::string& name) {
    return Gets(name, "Provisioned", "^True");
  }
  testing::AssertionResult Waits(const std::string& name, const std::string& why = "") {
    return Gets(name, "Provisioned", "^False CapacityIsNotFound: .*" + why);
  }
  void Consume(const std::string& request, int number, const std::string& cpu) {
    Create(kDefaultPods, ConsumerOf(request, absl::StrCat(request, "-", number), cpu).dump());
  }
  // As if the condition had come true that long ago.
  void Age(const std::string& name, absl::Duration age) {
    json conditions = Get(PathTo(name))["status"]["conditions"];
    for (json& each : conditions)
      each["lastTransitionTime"] =
          absl::FormatTime("%FT%TZ", absl::Now() - age, absl::UTCTimeZone());
    Patch(PathTo(name) + "/status", json{{"status", {{"conditions", conditions}}}}.dump());
  }

  static constexpr const char* kDefaultPods = "/api/v1/namespaces/default/pods";
};

}  // namespace plimsoll::test
