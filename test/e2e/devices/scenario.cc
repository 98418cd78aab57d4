#include "test/e2e/devices/scenario.h"

#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "test/e2e/devices/objects.h"
#include "test/harness/dice.h"

namespace plimsoll::test {
namespace {

using nlohmann::json;

class DeviceGenerator : Dice {
 public:
  explicit DeviceGenerator(unsigned seed) : Dice(seed), scenario_{absl::StrCat("seed ", seed)} {}

  DeviceScenario Make() && {
    for (int i = 0; i < nodes_; ++i) AddNode(i);
    AddDriver(kGpuDriver);
    if (Chance(60)) AddDriver(kNicDriver);
    if (Chance(20)) AddDriver("fpga.example.com");
    MakeWorkload();
    scenario_.needs_consumable_capacity = has_consumable_;
    // After the claims, which it could refuse.
    if (Chance(15)) AddQuota();
    return std::move(scenario_);
  }

 private:
  static constexpr const char* kExtendedName = "example.com/gpu";

  void Add(json object) { scenario_.objects.push_back(std::move(object)); }
  void Publish(const json& slice) { Add(has_consumable_ ? WithSpacers(slice) : slice); }
  std::string AnyNode() { return absl::StrCat("n", Between(0, nodes_ - 1)); }
  std::string AnyDriver() { return Chance(50) ? drivers_[0] : Pick(drivers_); }
  std::string AnyModel() { return Pick({"a100", "a100", "h100", "L4"}); }
  std::string AnyVersion() { return Pick({"1.2.0", "1.10.0", "2.0.0-rc.1", "2.0.0"}); }
  bool IsPresent() { return !has_gaps_ || Chance(75); }

  void AddNode(int index) {
    json node =
        NodeManifest(absl::StrCat("n", index), "any", Between(4, 8), index % 2 == 0 ? "a" : "b");
    node["status"]["allocatable"]["pods"] = "8";
    // Never 0, which Kubernetes 1.34 and 1.36 read differently.
    if (has_extended_ && Chance(25)) node["status"]["allocatable"][kExtendedName] = Between(1, 3);
    Add(node);
  }

  void AddDriver(const char* driver) {
    drivers_.push_back(driver);
    json device_class = has_consumable_ ? ClassWithoutSpacers(driver) : DeviceClassManifest(driver);
    if (Chance(10)) device_class["spec"]["selectors"].push_back(CelSelector(Expression(driver, 0)));
    if (has_extended_ && drivers_.size() == 1)
      device_class["spec"]["extendedResourceName"] = kExtendedName;
    Add(device_class);

    const bool is_local = Chance(drivers_.size() == 1 ? 90 : 60);
    for (int i = 0; is_local && i < nodes_; ++i) {
      if (i == 0 || Chance(85)) AddPool(AnySlice(driver, absl::StrCat("n", i)));
    }
    for (int i = is_local ? Chance(8) : Between(1, 2); i > 0; --i) {
      json slice = AnySlice(driver, absl::StrCat("fabric", i));
      ReachManyNodes(slice["spec"]);
      AddPool(slice);
    }
  }

  json AnyReach(int percent_one_node) {
    if (Chance(percent_one_node)) return {{"nodeName", AnyNode()}};
    if (Chance(50)) return {{"allNodes", true}};
    const json in_zone = {{"key", kZone},
                          {"operator", Pick({"In", "NotIn"})},
                          {"values", JsonList(1, Pick({"a", "b"}))}};
    json reach;
    reach["nodeSelector"]["nodeSelectorTerms"].push_back({{"matchExpressions", JsonList{in_zone}}});
    return reach;
  }

  void ReachManyNodes(json& spec) {
    spec.erase("nodeName");
    if (!Chance(spec.contains("sharedCounters") ? 60 : 15)) return spec.update(AnyReach(0));
    spec["perDeviceNodeSelection"] = true;
    for (json& device : spec["devices"]) device.update(AnyReach(60));
  }

  json AnyDevice(bool is_shared) {
    json device;
    json& attributes = device["attributes"];
    attributes["model"]["string"] = AnyModel();
    if (IsPresent()) attributes["numa"]["int"] = Between(0, 1);
    if (IsPresent()) attributes["fast"]["bool"] = Chance(75);
    if (IsPresent()) attributes["firmware"]["version"] = AnyVersion();
    if (IsPresent()) device["capacity"]["memory"]["value"] = Pick({"16Gi", "24Gi", "40G"});
    if (is_shared) MakeShared(device);
    return device;
  }

  void MakeShared(json& device) {
    device["allowMultipleAllocations"] = true;
    if (Chance(30))
      device["capacity"]["lanes"] = {{"value", "6"},
                                     {"requestPolicy", {{"default", Pick({"2", "3"})}}}};
    if (!device.contains("/capacity/memory"_json_pointer) || Chance(25)) return;
    device["capacity"]["memory"]["requestPolicy"] = json::parse(Pick(
        {R"({"default": "8Gi"})", R"({"default": "8Gi", "validValues": ["4Gi", "8Gi", "16Gi"]})",
         R"({"default": "8Gi", "validRange": {"min": "7Gi"}})",
         R"({"default": "8Gi", "validRange": {"min": "4Gi", "max": "12Gi", "step": "4Gi"}})"}));
  }

  json AnySlice(const std::string& driver, const std::string& pool) {
    const bool is_shared = has_shares_ && Chance(70);
    JsonList devices(is_shared ? Between(1, 3) : Between(2, 6), AnyDevice(is_shared));
    const bool is_mixed = Chance(45);
    for (json& device : devices) {
      if (is_mixed) device = AnyDevice(is_shared && Chance(80));
      // Under a domain that the drivers share.
      if (IsPresent()) device["attributes"]["example.com/root"]["string"] = Pick({"pci0", "pci1"});
      if (IsPresent()) device["attributes"]["example.com/serial"]["int"] = serials_++;
      if (has_taints_ && Chance(35)) {
        device["taints"].push_back({{"key", Pick({"hot", "worn"})},
                                    {"value", Pick({"yes", "very"})},
                                    {"effect", Pick({"NoSchedule", "NoSchedule", "NoExecute"})}});
      }
    }
    json slice = SliceManifest(pool, devices, driver);
    // Kubernetes 1.34 miscounts the counters of a shared device.
    if (has_counters_ && !is_shared && Chance(70)) AddCounters(slice["spec"]);
    return slice;
  }

  void AddCounters(json& spec) {
    spec["sharedCounters"].push_back(
        {{"name", "card"},
         {"counters", CountersOf({{"cores", Between(3, 6)}, {"left", 1}, {"right", 1}})}});
    const bool are_alike = Chance(50);
    for (json& device : spec["devices"]) {
      std::map<std::string, int> takes = {{"cores", are_alike ? 1 : Between(1, 3)}};
      if (!are_alike && Chance(40)) takes[Pick({"left", "right"})] = 1;
      device["consumesCounters"].push_back(
          {{"counterSet", "card"}, {"counters", CountersOf(takes)}});
    }
  }

  // Publishes the devices of `slice`, in one slice or two.
  void AddPool(json slice) {
    const std::string name = slice["metadata"]["name"];
    json& spec = slice["spec"];
    if (Chance(12)) {
      json old = With(slice, R"({"spec": {"pool": {"generation": 1}}})");
      old["metadata"]["name"] = "old." + name;
      old["spec"]["devices"][0]["name"] = "gone";
      Publish(old);
    }
    if (Chance(30)) AddAllocatedClaim(slice);
    // Kubernetes 1.34 wants counters in the slice of their devices.
    if (spec["devices"].size() > 1 && !spec.contains("sharedCounters") && Chance(25)) {
      spec["pool"]["resourceSliceCount"] = 2;
      json rest = slice;
      rest["metadata"]["name"] = "rest." + name;
      rest["spec"]["devices"] = JsonList(1, spec["devices"][0]);
      spec["devices"].erase(0);
      if (Chance(95)) Publish(rest);
    }
    Publish(slice);
  }

  void AddAllocatedClaim(const json& slice) {
    const json& devices = slice["spec"]["devices"];
    const int index = Between(0, static_cast<int>(devices.size()) - 1);
    json result = json::object();
    if (devices[index].contains("allowMultipleAllocations")) {
      result["shareID"] = absl::StrFormat("00000000-0000-4000-8000-%012d", allocated_.size());
      const json capacities = devices[index].value("capacity", json::object());
      for (const auto& each : capacities.items())
        result["consumedCapacity"][each.key()] = each.key() == "memory" ? "8Gi" : "2";
    } else if (Chance(15)) {
      result["adminAccess"] = true;
    }
    Add(allocated_.emplace_back(AllocatedClaimManifest(absl::StrCat("taken", allocated_.size()),
                                                       slice, index, result.dump())));
  }

  // $A and $C stand for the driver's attributes and capacities. Most hold for most devices.
  std::string Condition() {
    // These fail on a device that lacks the name.
    if (Chance(has_gaps_ ? 5 : 25)) {
      return Pick({"$A.fast", "$A['numa'] <= $N", "$A.firmware.compareTo(semver('$V')) >= 0",
                   "$C.memory.compareTo(quantity('$Q')) >= 0"});
    }
    if (has_consumable_ && Chance(8))
      return "(device.allowMultipleAllocations || $A.model != '$M')";
    return Pick({"$A.model != '$M'",
                 "$A.model in ['a100', '$M']",
                 "$A.model.matches('^[ah][0-9]+$')",
                 "$A.model.lowerAscii().matches('l4|a1')",
                 "$A.model.endsWith('00')",
                 "has($A.fast)",
                 "'numa' in $A",
                 "!has(device.attributes['nowhere.example.com'].model)",
                 "has(device.attributes['example.com'].root)",
                 "(has($A.numa) && $A.numa <= $N)",
                 "($A.numa >= $N && 'numa' in $A)",
                 "(!has($A.fast) || $A.fast)",
                 "($A.fast || !has($A.fast))",
                 "(has($A.numa) ? $A.numa + $N < 2 : true)",
                 "$A.?numa.orValue($N) <= $N",
                 "$A[?'fast'].orValue(false)",
                 "$A.?firmware.hasValue()",
                 "$A.?firmware.orValue(semver('1.0.0')).compareTo(semver('$V')) >= 0",
                 "(has($A.firmware) && $A.firmware.isLessThan(semver('2.0.0')))",
                 "(has($A.firmware) && $A.firmware.major() + $A.firmware.minor() < 10)",
                 "(has($C.memory) && $C.memory.compareTo(quantity('$Q')) >= 0)",
                 "$C.?memory.orValue(quantity('0')).isGreaterThan(quantity('$Q'))",
                 "['numa', 'fast'].all(name, name in $A)",
                 "['a', 'L'].exists(start, $A.model.startsWith(start))",
                 "['a100', 'h100', '$M'].exists_one(model, model == $A.model)",
                 "['numa', 'fast', 'firmware'].filter(name, name in $A).size() >= 2",
                 "$A.model in ['a', 'h'].map(start, start + '100')",
                 "$A.exists(name, name == 'firmware')",
                 "cel.bind(own, $A, own.model != '$M' || has(own.numa))"});
  }

  std::string Expression(const std::string& driver, int depth) {
    if (depth > 0 && Chance(45)) {
      const std::string left = Expression(driver, depth - 1);
      const std::string form = Pick({"($L && $R)", "($L || $R)", "($L || $R)", "(!($L) || $R)"});
      return absl::StrReplaceAll(form, {{"$L", left}, {"$R", Expression(driver, depth - 1)}});
    }
    const std::string condition = Condition();
    return absl::StrReplaceAll(condition, {{"$A", "device.attributes['" + driver + "']"},
                                           {"$C", "device.capacity['" + driver + "']"},
                                           {"$M", AnyModel()},
                                           {"$N", Pick({"0", "1"})},
                                           {"$Q", Pick({"16Gi", "17G", "24576Mi"})},
                                           {"$V", Pick({"1.2.0", "1.9.0", "2.0.0-rc.1"})}});
  }

  // What an exact request and an alternative have in common.
  json AnyDemand() {
    const std::string driver = AnyDriver();
    json demand = {{"deviceClassName", driver}};
    // There are too few spacers for All.
    if (!has_consumable_ && Chance(14)) {
      demand["allocationMode"] = "All";
    } else if (!has_shares_ && Chance(33)) {
      // Kubernetes 1.34 may count one shared device twice toward this, and later releases do not.
      demand["count"] = Chance(85) ? 2 : 3;
    }
    for (const int percent : {55, 8}) {
      if (Chance(percent)) demand["selectors"].push_back(CelSelector(Expression(driver, 2)));
    }
    if (has_consumable_ && Chance(has_shares_ ? 65 : 20))
      demand["capacity"]["requests"]["memory"] = Pick({"5Gi", "8Gi", "9Gi", "13Gi", "20Gi"});
    if (has_taints_ && Chance(60)) {
      demand["tolerations"].push_back(
          json::parse(Pick({R"({"operator": "Exists"})", R"({"key": "hot", "operator": "Exists"})",
                            R"({"key": "worn", "value": "yes"})",
                            R"({"operator": "Exists", "effect": "NoSchedule"})"})));
    }
    return demand;
  }

  json AnyRequest(const std::string& name) {
    json request = {{"name", name}};
    if (Chance(20)) {
      for (int i = 0, count = Between(2, 3); i < count; ++i) {
        request["firstAvailable"].push_back(AnyDemand());
        request["firstAvailable"][i]["name"] = absl::StrCat("a", i);
      }
    } else {
      request["exactly"] = AnyDemand();
      if (Chance(6)) request["exactly"]["adminAccess"] = true;
    }
    return request;
  }

  json AnyConstraint(const json& requests) {
    // Kubernetes 1.34.3 takes any two devices to differ, so their values really must.
    if (has_consumable_ && Chance(has_shares_ ? 70 : 30))
      return {{"distinctAttribute", "example.com/serial"}};
    const json& first = requests[0];
    const json& demand = first.contains("exactly") ? first["exactly"] : first["firstAvailable"][0];
    const std::string own = absl::StrCat(demand.value("deviceClassName", ""), "/",
                                         Pick({"numa", "model", "fast", "firmware"}));
    const bool is_own = Chance(40);
    json constraint = {{"matchAttribute", is_own ? own : "example.com/root"}};
    if (is_own || Chance(15))
      constraint["requests"].push_back(first.contains("exactly") || Chance(50) ? "r0" : "r0/a0");
    return constraint;
  }

  json AnyClaimedDevices(int percent_two_requests) {
    json devices;
    devices["requests"].push_back(AnyRequest("r0"));
    if (Chance(has_consumable_ ? percent_two_requests * 3 / 2 : percent_two_requests))
      devices["requests"].push_back(AnyRequest("r1"));
    const bool wants_several = devices["requests"].size() > 1 ||
                               devices.contains("/requests/0/exactly/count"_json_pointer);
    if (Chance(wants_several ? 55 : 10)) {
      const json constraint = AnyConstraint(devices["requests"]);
      devices["constraints"].push_back(constraint);
    }
    return devices;
  }

  static std::string NodeThatReaches(const json& claim) {
    const json term =
        claim.value("/status/allocation/nodeSelector/nodeSelectorTerms/0"_json_pointer, json());
    if (term.contains("matchFields")) return term["matchFields"][0]["values"][0];
    if (term.is_null()) return "n0";
    const json& zone = term["matchExpressions"][0];
    return (zone["operator"] == "In") == (zone["values"][0] == "a") ? "n0" : "n1";
  }

  // Adds a template, or a claim for all replicas, and returns a pod's entry for it.
  json AddClaimSource(const std::string& name, int percent_shared, int percent_two_requests) {
    const bool is_shared = Chance(percent_shared);
    if (is_shared && !allocated_.empty() && Chance(50)) {
      const json claim = allocated_.back();
      allocated_.clear();
      // Without a pod that holds it, the scheduler may take its allocation away.
      Add(ClaimHolderManifest(claim, NodeThatReaches(claim)));
      return UseOfClaim(claim);
    }
    const json devices = AnyClaimedDevices(percent_two_requests);
    Add(is_shared ? ClaimManifest(name, devices) : ClaimTemplateManifest(name, devices));
    return UseOfClaim(scenario_.objects.back());
  }

  void MakeWorkload() {
    scenario_.workload =
        ControllerManifest("web", 1, Pick({"100m", "100m", "100m", "500m", "1", "2"}));
    json& spec = scenario_.workload["spec"]["template"]["spec"];
    if (Chance(5)) spec["nodeSelector"][kZone] = "a";
    if (has_extended_) {
      spec["containers"][0]["resources"]["limits"][kExtendedName] =
          std::min(Between(1, 2), has_shares_ ? 1 : 2);
      if (Chance(70)) return;
    }
    const bool has_two = !has_extended_ && Chance(28);
    spec["resourceClaims"].push_back(AddClaimSource("first", 5, has_two ? 8 : 30));
    if (has_two) spec["resourceClaims"].push_back(AddClaimSource("second", 30, 8));
  }

  void AddQuota() {
    const std::string entry = Chance(30) ? "count/resourceclaims.resource.k8s.io"
                                         : AnyDriver() + ".deviceclass.resource.k8s.io/devices";
    Add(DeviceQuotaManifest(entry, Chance(85) ? Between(4, 9) : 40));
  }

  const int nodes_ = Between(2, 4);
  // Some devices lack some attributes and capacities.
  const bool has_gaps_ = Chance(50);
  const bool has_counters_ = Chance(22);
  // The gate that brings shared devices, capacity requests and distinctAttribute.
  const bool has_consumable_ = Chance(35);
  const bool has_shares_ = has_consumable_ && Chance(65);
  const bool has_taints_ = Chance(22);
  const bool has_extended_ = Chance(12);
  std::vector<const char*> drivers_;
  int serials_ = 0;
  JsonList allocated_;
  DeviceScenario scenario_;
};

}  // namespace

DeviceScenario MakeDeviceScenario(unsigned seed) { return DeviceGenerator(seed).Make(); }

}  // namespace plimsoll::test
