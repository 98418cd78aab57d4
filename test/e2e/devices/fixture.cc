#include "test/e2e/devices/fixture.h"

#include <stdexcept>

#include "absl/strings/match.h"
#include "absl/time/clock.h"
#include "test/harness/manifests.h"

namespace plimsoll::test {
namespace {

using nlohmann::json;

std::string DeviceGatesFlag(bool consumable_capacity) {
  return absl::StrCat(
      "--feature-gates=DRAPartitionableDevices=true,DRADeviceTaints=true,"
      "DRAExtendedResource=true,DRAConsumableCapacity=",
      consumable_capacity ? "true" : "false");
}

}  // namespace

std::ostream& operator<<(std::ostream& out, const DeviceOutcome& outcome) {
  return out << "Kubernetes took " << outcome.scheduled << " pods, then " << outcome.refusal
             << "\nAnswer: " << outcome.answer << "\nDump: " << outcome.dump
             << "\nWorkload: " << outcome.workload;
}

void DeviceTest::SetUp() {
  AddApiServerFlag(DeviceGatesFlag(true));
  // With device taints on, the scheduler does not start until it has listed DeviceTaintRules.
  AddApiServerFlag("--runtime-config=resource.k8s.io/v1alpha3=true");
  ControlPlaneTest::SetUp();
  if (IsSkipped() || HasFatalFailure()) return;
  StartControllers("resourceclaim-controller,resourcequota-controller", {DeviceGatesFlag(true)});
  Patch("/api/v1/namespaces/default",
        R"({"metadata": {"labels": {"resource.kubernetes.io/admin-access": "true"}}})");
  kubeconfig_ = Kubeconfig();
}

DeviceOutcome DeviceTest::Play(const DeviceScenario& scenario,
                               const std::function<bool(const DeviceOutcome&)>& is_right) {
  if (has_consumable_capacity_ != scenario.needs_consumable_capacity) {
    has_consumable_capacity_ = scenario.needs_consumable_capacity;
    scheduler_process_ = &StartScheduler({DeviceGatesFlag(scenario.needs_consumable_capacity)});
  }
  try {
    DeviceOutcome outcome = Try(scenario, absl::Milliseconds(50));
    if (is_right(outcome)) return outcome;
    ++replays_;
    return Try(scenario, absl::Seconds(1));
  } catch (const std::exception& error) {
    throw std::runtime_error(absl::StrCat(scenario.name, ": ", error.what(),
                                          "\nDump: ", DumpOf(scenario.objects),
                                          "\nWorkload: ", scenario.workload.dump()));
  }
}

DeviceOutcome DeviceTest::Try(const DeviceScenario& scenario, absl::Duration settle) {
  for (const json& object : scenario.objects) Install(object, settle);
  absl::SleepFor(settle);
  std::vector<json> stored;
  for (const json& object : scenario.objects)
    stored.emplace_back(Get(PathOf(object)))["metadata"].erase("managedFields");
  DeviceOutcome outcome{.dump = DumpOf(stored), .workload = scenario.workload.dump()};

  const Finished run =
      RunToEnd({ProgramPath("plimsoll"), "fit", "-f-", "-ojson", "--kubeconfig", kubeconfig_},
               outcome.workload);
  if (run.exit_code != 0) throw std::runtime_error(run.errors);
  outcome.answer = json::parse(run.output);

  while (outcome.refusal.empty()) {
    outcome.refusal = AddReplica(scenario.workload, outcome.scheduled);
    if (outcome.refusal.empty()) ++outcome.scheduled;
  }
  // First, or it would take what the others leave.
  Request("DELETE", absl::StrCat("/api/v1/namespaces/default/pods/web-", outcome.scheduled));
  Clear();
  return outcome;
}

void DeviceTest::Install(const json& object, absl::Duration settle) {
  const bool is_quota = object["kind"] == "ResourceQuota";
  // Its controller must know of the claims that it is to count.
  if (is_quota) absl::SleepFor(settle);
  Create(CollectionOf(object), object.dump());
  if (object["kind"] == "ResourceClaim" && object.contains("status"))
    Patch(PathOf(object) + "/status", json{{"status", object["status"]}}.dump());
  if (is_quota && !Eventually([&] { return Get(PathOf(object))["status"].contains("used"); }))
    throw std::runtime_error("no controller counted " + object.dump());
  if (object["kind"] != "Pod") return;
  // The controller reserves a bound pod's allocated claims for it.
  for (const json& use : object["spec"]["resourceClaims"]) {
    const std::string path = "/apis/resource.k8s.io/v1/namespaces/default/resourceclaims/" +
                             use.value("resourceClaimName", "");
    if (!Eventually([&] { return Get(path)["status"].contains("reservedFor"); }))
      throw std::runtime_error("no controller reserved " + path);
  }
}

std::string DeviceTest::AddReplica(const json& workload, int ordinal) {
  json pod = With(workload["spec"]["template"],
                  R"({"apiVersion": "v1", "kind": "Pod", "metadata": {"namespace": "default"}})");
  pod["metadata"]["name"] = absl::StrCat("web-", ordinal);
  const HttpReply reply = Request("POST", CollectionOf(pod), pod.dump());
  if (reply.status == 403) return reply.body;
  if (reply.status != 201) throw std::runtime_error(reply.body);

  std::string refusal;
  const bool decided = Eventually([&] {
    json live = Get(PathOf(pod));
    if (live["spec"].contains("nodeName")) return true;
    // Its reason is Unschedulable, or SchedulerError as after a selector's error.
    for (const json& condition : live["status"]["conditions"]) {
      if (condition["status"] == "False")
        refusal = absl::StrCat(condition.value("reason", ""), ": ", condition.value("message", ""));
    }
    if (refusal.empty()) refusal = ClaimRefusal(live["metadata"]["uid"]);
    return !refusal.empty() || scheduler_process_->HasEnded();
  });
  if (!decided || scheduler_process_->HasEnded()) {
    throw std::runtime_error(absl::StrCat("kube-scheduler said nothing of ",
                                          Get(PathOf(pod)).dump(), "\n",
                                          scheduler_process_->Errors()));
  }
  return refusal;
}

// The scheduler never takes up a pod whose claim a quota refuses, so only an event tells of it.
std::string DeviceTest::ClaimRefusal(const std::string& pod_uid) {
  const json events =
      Get("/api/v1/namespaces/default/events?fieldSelector=involvedObject.uid=" + pod_uid);
  for (const json& event : events["items"]) {
    std::string message = event.value("message", "");
    if (absl::StrContains(message, "exceeded quota")) return message;
  }
  return "";
}

void DeviceTest::Clear() {
  const std::string core = "/api/v1/namespaces/default/";
  const std::string dra = "/apis/resource.k8s.io/v1/";
  const std::string claims = dra + "namespaces/default/resourceclaims";
  for (const std::string& collection :
       {core + "pods", dra + "namespaces/default/resourceclaimtemplates", core + "resourcequotas",
        dra + "resourceslices", dra + "deviceclasses", std::string("/api/v1/nodes")})
    Delete(collection);
  // A finalizer holds an allocated claim until the controller has seen that its pods are gone.
  const bool gone = Eventually([&] {
    Request("DELETE", claims);
    return Get(claims)["items"].empty();
  });
  if (!gone) throw std::runtime_error("claims are left: " + Get(claims).dump());
  Delete(core + "events");
}

}  // namespace plimsoll::test
