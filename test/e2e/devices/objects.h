// The objects of Dynamic Resource Allocation, in the namespace "default". Each driver has one class
// of the same name.
#pragma once

#include <map>

#include "test/harness/manifests.h"

namespace plimsoll::test {

inline constexpr const char* kGpuDriver = "gpu.example.com";
inline constexpr const char* kNicDriver = "nic.example.com";

using JsonList = std::vector<nlohmann::json>;

inline nlohmann::json DraManifest(const std::string& kind, const std::string& name,
                                  const nlohmann::json& spec) {
  nlohmann::json object = {{"apiVersion", "resource.k8s.io/v1"},
                           {"kind", kind},
                           {"metadata", {{"name", name}}},
                           {"spec", spec}};
  if (kind.starts_with("ResourceClaim")) object["metadata"]["namespace"] = "default";
  return object;
}

inline nlohmann::json CelSelector(const std::string& expression) {
  return {{"cel", {{"expression", expression}}}};
}

inline nlohmann::json DeviceClassManifest(const std::string& driver) {
  return DraManifest("DeviceClass", driver,
                     {{"selectors", JsonList{CelSelector("device.driver == '" + driver + "'")}}});
}

// The whole of a pool, on the node that the pool is named after. Its devices become d0, d1, ...
inline nlohmann::json SliceManifest(const std::string& pool, JsonList devices,
                                    const std::string& driver = kGpuDriver) {
  for (size_t i = 0; i < devices.size(); ++i) devices[i]["name"] = absl::StrCat("d", i);
  return DraManifest("ResourceSlice", absl::StrCat(pool, ".", driver),
                     {{"driver", driver},
                      {"nodeName", pool},
                      {"pool", {{"name", pool}, {"generation", 2}, {"resourceSliceCount", 1}}},
                      {"devices", devices}});
}

// With DRAConsumableCapacity on, kube-scheduler 1.34.3 checks a request's nth device against the
// capacity of the slice's nth device too, and crashes if the slice has fewer. Three large devices
// at the start of each slice hide that fault from requests for up to three.
inline nlohmann::json WithSpacers(nlohmann::json slice) {
  nlohmann::json& devices = slice["spec"]["devices"];
  const std::string first = devices[0]["name"];
  for (int i = 0; i < 3; ++i) {
    const std::string name = absl::StrCat("spacer", i, "-", first);
    nlohmann::json spacer = With({{"name", name}}, R"({"attributes": {"spacer": {"bool": true}},
                                                       "capacity": {"memory": {"value": "1Ti"}}})");
    if (slice["spec"].contains("perDeviceNodeSelection")) spacer["allNodes"] = true;
    devices.insert(devices.begin(), spacer);
  }
  return slice;
}

inline nlohmann::json ClassWithoutSpacers(const std::string& driver) {
  nlohmann::json device_class = DeviceClassManifest(driver);
  device_class["spec"]["selectors"].push_back(
      CelSelector("!has(device.attributes['" + driver + "'].spacer)"));
  return device_class;
}

// What a counter set holds, or what a device takes from it.
inline nlohmann::json CountersOf(const std::map<std::string, int>& amounts) {
  nlohmann::json counters;
  for (const auto& [name, amount] : amounts) counters[name]["value"] = absl::StrCat(amount);
  return counters;
}

// The `devices` of a claim with the one request "r0", which `patch` completes.
inline nlohmann::json OneRequest(const std::string& patch = "{}",
                                 const std::string& driver = kGpuDriver) {
  const nlohmann::json request = {{"name", "r0"},
                                  {"exactly", With({{"deviceClassName", driver}}, patch)}};
  return {{"requests", JsonList{request}}};
}

inline nlohmann::json ClaimManifest(const std::string& name, const nlohmann::json& devices) {
  return DraManifest("ResourceClaim", name, {{"devices", devices}});
}

inline nlohmann::json ClaimTemplateManifest(const std::string& name,
                                            const nlohmann::json& devices) {
  return DraManifest("ResourceClaimTemplate", name, {{"spec", {{"devices", devices}}}});
}

// A claim that holds a device of `slice`. `patch` completes the result of its allocation.
inline nlohmann::json AllocatedClaimManifest(const std::string& name, const nlohmann::json& slice,
                                             int device, const std::string& patch = "{}") {
  const nlohmann::json& spec = slice["spec"];
  const nlohmann::json result = With({{"request", "r0"},
                                      {"driver", spec["driver"]},
                                      {"pool", spec["pool"]["name"]},
                                      {"device", spec["devices"][device]["name"]}},
                                     patch);
  nlohmann::json claim = ClaimManifest(
      name, OneRequest(result.contains("adminAccess") ? R"({"adminAccess": true})" : "{}",
                       spec["driver"]));
  nlohmann::json& allocation = claim["status"]["allocation"];
  allocation["devices"]["results"].push_back(result);
  const nlohmann::json& reach =
      spec.contains("perDeviceNodeSelection") ? spec["devices"][device] : spec;
  if (reach.contains("nodeSelector")) allocation["nodeSelector"] = reach["nodeSelector"];
  if (reach.contains("nodeName")) {
    const nlohmann::json on_node = {
        {"key", "metadata.name"}, {"operator", "In"}, {"values", JsonList(1, reach["nodeName"])}};
    allocation["nodeSelector"]["nodeSelectorTerms"].push_back({{"matchFields", JsonList{on_node}}});
  }
  return claim;
}

inline nlohmann::json DeviceQuotaManifest(const std::string& entry, int hard) {
  return {{"apiVersion", "v1"},
          {"kind", "ResourceQuota"},
          {"metadata", {{"name", "devices"}, {"namespace", "default"}}},
          {"spec", {{"hard", {{entry, hard}}}}}};
}

// The entry of a pod's `resourceClaims` for a claim or a template.
inline nlohmann::json UseOfClaim(const nlohmann::json& source) {
  const std::string name = source["metadata"]["name"];
  return {{"name", name},
          {source["kind"] == "ResourceClaim" ? "resourceClaimName" : "resourceClaimTemplateName",
           name}};
}

// A pod on `node` that keeps `claim` reserved.
inline nlohmann::json ClaimHolderManifest(const nlohmann::json& claim, const std::string& node) {
  nlohmann::json pod = PodManifest("holder", "holder", "1", node);
  pod["spec"]["resourceClaims"].push_back(UseOfClaim(claim));
  return pod;
}

}  // namespace plimsoll::test
