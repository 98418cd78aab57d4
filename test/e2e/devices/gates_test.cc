// Clusters with known counts, for the device features that no recorded case has. Plimsoll and the
// real kube-scheduler must both reach each count.

#include "test/e2e/devices/fixture.h"
#include "test/e2e/devices/objects.h"

namespace plimsoll::test {
namespace {

using nlohmann::json;

// Each test has many clusters, since a control plane takes longer to start than they do to check.
class DeviceGates : public DeviceTest {
 protected:
  // The cluster has the nodes n0 and n1, with room for 6 pods each, and `objects`.
  void ExpectOfWorkload(const std::string& what, int count, const JsonList& objects,
                        const json& workload) {
    DeviceScenario scenario{what, objects, workload};
    for (const json& usual : {NodeManifest("n0", "any", 6), NodeManifest("n1", "any", 6),
                              DeviceClassManifest(kGpuDriver), DeviceClassManifest(kNicDriver)}) {
      if (std::ranges::none_of(objects,
                               [&](const json& each) { return PathOf(each) == PathOf(usual); }))
        scenario.objects.push_back(usual);
    }
    const DeviceOutcome outcome =
        Play(scenario, [&](const DeviceOutcome& each) { return each.scheduled == count; });
    EXPECT_EQ(outcome.scheduled, count) << "Kubernetes: " << what << "\n" << outcome;
    EXPECT_EQ(outcome.answer["replicas"], count) << "Plimsoll: " << what << "\n" << outcome;
  }

  // Each pod has a claim of its own for `devices`.
  void Expect(const std::string& what, int count, JsonList objects, const json& devices) {
    const json workload = Using({objects.emplace_back(ClaimTemplateManifest("own", devices))});
    ExpectOfWorkload(what, count, objects, workload);
  }

  static json Using(const JsonList& sources) {
    json workload = ControllerManifest("web", 1, "1");
    for (const json& source : sources)
      workload["spec"]["template"]["spec"]["resourceClaims"].push_back(UseOfClaim(source));
    return workload;
  }

  static json Plain(const std::string& node, int devices, const std::string& driver = kGpuDriver) {
    return SliceManifest(node, JsonList(devices, json::object()), driver);
  }

  static json Partition(int size, const std::map<std::string, int>& takes) {
    json device;
    device["attributes"]["size"]["int"] = size;
    device["consumesCounters"].push_back({{"counterSet", "card"}, {"counters", CountersOf(takes)}});
    return device;
  }

  static json Card(const JsonList& partitions, const std::map<std::string, int>& holds) {
    json slice = SliceManifest("n0", partitions);
    slice["spec"]["sharedCounters"].push_back({{"name", "card"}, {"counters", CountersOf(holds)}});
    return slice;
  }

  static json OfSize(int size) {
    const json selector =
        CelSelector(absl::StrCat("device.attributes['", kGpuDriver, "'].size == ", size));
    return OneRequest(json{{"selectors", JsonList{selector}}}.dump());
  }

  // One device of 40Gi that many claims may share.
  static json Shared(const std::string& policy = "null", const std::string& patch = "{}") {
    const json device = With(
        json::object(),
        absl::StrCat(
            R"({"allowMultipleAllocations": true, "capacity": {"memory": {"value": "40Gi", "requestPolicy": )",
            policy, "}}}"));
    return SliceManifest("n0", {With(device, patch)});
  }

  static json OfMemory(const std::string& amount) {
    return OneRequest(R"({"capacity": {"requests": {"memory": ")" + amount + "\"}}}");
  }

  static json WithGpus(const std::string& name, int gpus) {
    return {{"name", name}, {"image", "app"}, {"resources", {{"limits", {{kPlainGpu, gpus}}}}}};
  }

  static json AskingForGpus(int gpus, const JsonList& init_containers = {}) {
    json workload = Using({});
    json& spec = workload["spec"]["template"]["spec"];
    spec["containers"][0]["resources"]["limits"][kPlainGpu] = gpus;
    spec["initContainers"] = init_containers;
    return workload;
  }

  static json ExtendedClass() {
    json device_class = DeviceClassManifest(kGpuDriver);
    device_class["spec"]["extendedResourceName"] = kPlainGpu;
    return device_class;
  }

  static json ListingGpus(const std::string& name, int gpus) {
    json node = NodeManifest(name, "any", 6);
    node["status"]["allocatable"][kPlainGpu] = gpus;
    return node;
  }

  void CheckPartitions() {
    const json card = Card(
        {Partition(4, {{"a", 1}, {"b", 1}, {"c", 1}, {"d", 1}}), Partition(2, {{"a", 1}, {"b", 1}}),
         Partition(2, {{"c", 1}, {"d", 1}}), Partition(1, {{"a", 1}}), Partition(1, {{"b", 1}}),
         Partition(1, {{"c", 1}}), Partition(1, {{"d", 1}})},
        {{"a", 1}, {"b", 1}, {"c", 1}, {"d", 1}});
    const json quarter = AllocatedClaimManifest("taken", card, 3);
    Expect("the quarters of a card", 4, {card}, OfSize(1));
    Expect("the whole card comes first and leaves nothing", 1, {card}, OneRequest());
    Expect("a quarter in use spoils one half", 1, {card, quarter}, OfSize(2));
    Expect("a quarter in use spoils the whole", 0, {card, quarter}, OfSize(4));
    Expect("three parts are a half and two quarters", 1, {card}, OneRequest(R"({"count": 3})"));

    json between = With(Card(JsonList(6, Partition(1, {{"links", 2}})), {{"links", 9}}),
                        R"({"spec": {"nodeName": null, "perDeviceNodeSelection": true}})");
    for (int i = 0; i < 6; ++i) between["spec"]["devices"][i]["nodeName"] = i < 3 ? "n0" : "n1";
    Expect("two nodes draw on one counter", 4, {between}, OneRequest());
    Expect("another node's device has drawn on it", 3,
           {between, AllocatedClaimManifest("taken", between, 5)}, OneRequest());
  }

  void CheckConsumableCapacity() {
    const json by_default = Shared(R"({"default": "10Gi"})");
    const json values = Shared(R"({"default": "8Gi", "validValues": ["8Gi", "20Gi"]})");
    const json steps =
        Shared(R"({"default": "8Gi", "validRange": {"min": "8Gi", "max": "16Gi", "step": "4Gi"}})");
    Expect("a share as requested", 3, {Shared()}, OfMemory("11Gi"));
    Expect("the default share", 4, {by_default}, OneRequest());
    Expect("no default means all of it", 1, {Shared()}, OneRequest());
    Expect("up to a valid value", 2, {values}, OfMemory("9Gi"));
    Expect("beyond the valid values", 0, {values}, OfMemory("21Gi"));
    Expect("up to the minimum", 5, {steps}, OfMemory("1Gi"));
    Expect("up to a step", 3, {steps}, OfMemory("9Gi"));
    Expect("beyond the maximum", 0, {steps}, OfMemory("17Gi"));
    Expect(
        "an unrequested capacity costs its default", 2,
        {Shared("null",
                R"({"capacity": {"lanes": {"value": "7", "requestPolicy": {"default": "3"}}}})")},
        OfMemory("1Gi"));
    Expect("an unrequested capacity with no default is used up", 1,
           {Shared("null", R"({"capacity": {"lanes": {"value": "7"}}})")}, OfMemory("1Gi"));
    const json no_capacity = Shared("null", R"({"capacity": null})");
    Expect("a capacity that the device lacks", 0, {no_capacity}, OfMemory("1Gi"));
    Expect("no capacity, no limit", 6, {no_capacity}, OneRequest());
    Expect("an unshared device goes whole", 1,
           {Shared("null", R"({"allowMultipleAllocations": null})")}, OfMemory("1Gi"));
    Expect("a share in use", 2, {by_default, AllocatedClaimManifest("taken", by_default, 0, R"({
              "shareID": "00000000-0000-4000-8000-000000000001",
              "consumedCapacity": {"memory": "15Gi"}})")},
           OneRequest());

    const json spaced = ClassWithoutSpacers(kGpuDriver);
    const json device = by_default["spec"]["devices"][0];
    Expect("the next device, once one is full", 4,
           {spaced, WithSpacers(SliceManifest("n0", {device, device}))}, OfMemory("20Gi"));

    const json uneven = WithSpacers(SliceManifest(
        "n0",
        {With(device, R"({"attributes": {"bus": {"int": 0}}})"),
         With(
             device,
             R"({"attributes": {"bus": {"int": 1}}, "capacity": {"memory": {"value": "10Gi"}}})")}));
    json pair = OneRequest();
    pair["requests"].push_back(With(pair["requests"][0], R"({"name": "r1"})"));
    Expect("two requests may share a device", 2, {spaced, uneven}, pair);
    Expect("two requests on distinct buses", 1, {spaced, uneven},
           With(pair, R"({"constraints": [{"distinctAttribute": "gpu.example.com/bus"}]})"));
  }

  void CheckTaints() {
    const json slice = SliceManifest("n0", json::parse(R"([{},
        {"taints": [{"key": "hot", "value": "yes", "effect": "NoSchedule"}]},
        {"taints": [{"key": "hot", "value": "very", "effect": "NoSchedule"}]},
        {"taints": [{"key": "worn", "effect": "NoExecute"}]}])"));
    const auto tolerating = [](const std::string& toleration) {
      return OneRequest(R"({"tolerations": [)" + toleration + "]}");
    };
    Expect("no toleration", 1, {slice}, OneRequest());
    Expect("a toleration of a value", 2, {slice}, tolerating(R"({"key": "hot", "value": "yes"})"));
    Expect("a toleration of a key", 3, {slice},
           tolerating(R"({"key": "hot", "operator": "Exists"})"));
    Expect("a toleration of an effect", 2, {slice},
           tolerating(R"({"operator": "Exists", "effect": "NoExecute"})"));
    Expect("all of them, though some are tainted", 0, {slice},
           OneRequest(R"({"allocationMode": "All"})"));
    const json own = ClaimTemplateManifest("own", OneRequest());
    ExpectOfWorkload(
        "the pod's tolerations do not count", 1, {slice, own},
        With(Using({own}),
             R"({"spec": {"template": {"spec": {"tolerations": [{"operator": "Exists"}]}}}})"));
  }

  void CheckExtendedResources() {
    const json gpus = ExtendedClass();
    const json five = Plain("n0", 5);
    ExpectOfWorkload("a node that lists no GPU", 2, {gpus, five}, AskingForGpus(2));
    ExpectOfWorkload("no class has the name", 0, {five}, AskingForGpus(1));
    ExpectOfWorkload("one node of each sort", 3, {gpus, five, ListingGpus("n1", 3)},
                     AskingForGpus(2));
    ExpectOfWorkload("allocatable GPUs hide a node's devices", 2,
                     {gpus, five, ListingGpus("n0", 2)}, AskingForGpus(1));
    ExpectOfWorkload("a claim holds one of the devices", 4,
                     {gpus, five, AllocatedClaimManifest("taken", five, 0)}, AskingForGpus(1));

    // These are the counts of Kubernetes 1.34. In later releases an init container reuses the
    // devices of the containers after it.
    const json six = Plain("n0", 6);
    const json with_init = AskingForGpus(1, {WithGpus("init", 2)});
    ExpectOfWorkload("an init container has devices of its own", 2, {gpus, six}, with_init);
    ExpectOfWorkload("an init container reuses allocatable GPUs", 3, {gpus, ListingGpus("n0", 6)},
                     with_init);
    ExpectOfWorkload(
        "a sidecar has devices of its own", 3, {gpus, six},
        AskingForGpus(1, {With(WithGpus("sidecar", 1), R"({"restartPolicy": "Always"})")}));
  }

  void CheckAdminAccess() {
    const json one = Plain("n0", 1);
    const json admin = OneRequest(R"({"adminAccess": true})");
    Expect("admin access to a device in use", 6, {one, AllocatedClaimManifest("taken", one, 0)},
           admin);
    Expect("admin access still needs enough devices", 0, {one},
           OneRequest(R"({"adminAccess": true, "count": 2})"));
    Expect("another's admin access takes nothing", 1,
           {one, AllocatedClaimManifest("taken", one, 0, R"({"adminAccess": true})")},
           OneRequest());
  }

  void CheckQuotas() {
    const json gpus = Plain("n0", 8);
    const auto devices = [](int hard) {
      return DeviceQuotaManifest(absl::StrCat(kGpuDriver, ".deviceclass.resource.k8s.io/devices"),
                                 hard);
    };
    const auto claims = [](int hard) {
      return DeviceQuotaManifest("count/resourceclaims.resource.k8s.io", hard);
    };
    const json idle = ClaimManifest("idle", OneRequest(R"({"count": 2})"));
    Expect("a quota of devices", 2, {gpus, devices(5)}, OneRequest(R"({"count": 2})"));
    Expect("a claim that is not allocated costs too", 3, {gpus, idle, devices(5)}, OneRequest());
    Expect("a quota of claims", 2, {gpus, idle, claims(3)}, OneRequest());
    Expect("all of them cost 32", 1, {gpus, Plain("n1", 1), devices(63)},
           OneRequest(R"({"allocationMode": "All"})"));
    Expect("admin access costs too", 2, {gpus, devices(2)}, OneRequest(R"({"adminAccess": true})"));
    Expect("the largest alternative is charged, though not taken", 2, {gpus, devices(7)},
           json::parse(R"({"requests": [{"name": "r0", "firstAvailable": [
               {"name": "few", "deviceClassName": "gpu.example.com"},
               {"name": "many", "deviceClassName": "gpu.example.com", "count": 3}]}]})"));
    ExpectOfWorkload("a shared claim is charged once", 6, {gpus, idle, devices(2)}, Using({idle}));
    ExpectOfWorkload("a plain request is charged to the pod", 3,
                     {ExtendedClass(), gpus, DeviceQuotaManifest("requests.nvidia.com/gpu", 3)},
                     AskingForGpus(1));
    ExpectOfWorkload("the scheduler's claim is charged to the class", 2,
                     {ExtendedClass(), gpus, devices(5)}, AskingForGpus(2));
  }

  void CheckSharedClaims() {
    const json gpus = Plain("n0", 1);
    const json held = AllocatedClaimManifest("held", gpus, 0);
    const json holder = ClaimHolderManifest(held, "n0");
    ExpectOfWorkload("an allocated claim keeps its pods on its node", 5,
                     {gpus, Plain("n1", 4), held, holder}, Using({held}));
    const json nic = ClaimTemplateManifest("nic", OneRequest("{}", kNicDriver));
    ExpectOfWorkload(
        "beside a claim for each pod", 2,
        {gpus, Plain("n0", 2, kNicDriver), Plain("n1", 4, kNicDriver), held, holder, nic},
        Using({held, nic}));
    const json fabric = With(gpus, R"({"spec": {"nodeName": null, "allNodes": true}})");
    ExpectOfWorkload("an allocated claim that every node reaches", 11,
                     {fabric, AllocatedClaimManifest("held", fabric, 0), holder}, Using({held}));
  }

 private:
  static constexpr const char* kPlainGpu = "nvidia.com/gpu";
};

TEST_F(DeviceGates, PlimsollAndTheSchedulerReachEachKnownCount) {
  CheckPartitions();
  CheckConsumableCapacity();
  CheckTaints();
  CheckExtendedResources();
  CheckAdminAccess();
  CheckQuotas();
  CheckSharedClaims();
}

}  // namespace
}  // namespace plimsoll::test
