// The half of device_objects.h that is about offering devices.

#include <algorithm>

#include "estimator_core/base/errors.h"
#include "kube/convert/device_objects.h"
#include "kube/convert/node_constraints.h"
#include "kube/convert/request_limits.h"

namespace plimsoll::internal {
namespace {

absl::Status ConvertAmount(absl::string_view field, const k8s::Quantity& quantity, Quantity& out) {
  const absl::StatusOr<Quantity> amount = Quantity::Parse(quantity.string());
  if (!amount.ok()) return kube::FieldError(field, amount.status().message());
  out = *amount;
  return absl::OkStatus();
}

absl::Status AddCounters(const std::string& set,
                         const google::protobuf::Map<std::string, k8s::DeviceCounter>& counters,
                         NamedQuantities& out) {
  for (const auto& [name, counter] : counters) {
    out.emplace_back(absl::StrCat(set, "/", name), Quantity());
    PLIMSOLL_RETURN_IF_ERROR(ConvertAmount("counters", counter.value(), out.back().second));
  }
  std::ranges::sort(out);
  return absl::OkStatus();
}

absl::Status ConvertCapacity(const k8s::Device::Capacity& capacity, DeviceCapacity& out) {
  absl::Status status = ConvertAmount("value", capacity.value(), out.value);
  if (!capacity.has_request_policy()) return status;
  const k8s::Device::Capacity::Policy& policy = capacity.request_policy();
  DeviceCapacity::Policy& own = out.policy.emplace();
  const auto read = [&](const k8s::Quantity& quantity, std::optional<Quantity>& amount) {
    if (quantity.has_string())
      status.Update(ConvertAmount("requestPolicy", quantity, amount.emplace()));
  };
  read(policy.default_value(), own.by_default);
  read(policy.valid_range().min(), own.min);
  read(policy.valid_range().max(), own.max);
  read(policy.valid_range().step(), own.step);
  for (const k8s::Quantity& value : policy.valid_values())
    status.Update(ConvertAmount("requestPolicy", value, own.valid_values.emplace_back()));
  std::ranges::sort(own.valid_values);
  return status;
}

std::string TextOf(const k8s::Device::Attribute& value) {
  const auto tagged = [](AttributeType type, const auto& text) {
    return absl::StrCat(std::string(1, static_cast<char>(type)), text);
  };
  if (value.has_int_value()) return tagged(AttributeType::kInt, value.int_value());
  if (value.has_bool_value())
    return tagged(AttributeType::kBool, value.bool_value() ? "true" : "false");
  if (value.has_version()) return tagged(AttributeType::kVersion, value.version());
  // Packed labels end at a zero byte.
  const bool is_text =
      value.has_string_value() && value.string_value().find('\0') == std::string::npos;
  return is_text ? tagged(AttributeType::kString, value.string_value())
                 : tagged(AttributeType::kOther, "");
}

// From a slice, or from a device.
absl::Status ConvertReach(const auto& reach, DeviceTraits& out) {
  out.node_name = reach.node_name();
  if (reach.has_node_selector()) {
    return kube::Within("nodeSelector", kube::ConvertNodeAffinity(reach.node_selector(),
                                                                  out.node_selector.emplace()));
  }
  // It names no node in any way, and so none reaches it.
  if (out.node_name.empty() && !reach.all_nodes()) out.node_selector.emplace();
  return absl::OkStatus();
}

absl::Status ConvertTraits(const k8s::Device& device, const k8s::ResourceSlice::Spec& slice,
                           DeviceTraits& out) {
  out.allows_multiple_allocations = device.allow_multiple_allocations();
  out.binds_to_node = device.binds_to_node();
  out.has_binding_conditions = !device.binding_conditions().empty();
  for (const k8s::Device::Taint& taint : device.taints()) {
    if (taint.effect() == "NoSchedule") out.taints.push_back({taint.key(), taint.value()});
    if (taint.effect() == "NoExecute")
      out.taints.push_back({taint.key(), taint.value(), TaintEffect::kNoExecute});
  }
  for (const auto& [name, capacity] : device.capacity()) {
    const absl::string_view bare = NameWithin(slice.driver(), name);
    out.capacity.push_back({.name = std::string(bare), .has_drivers_domain = bare != name});
    PLIMSOLL_RETURN_IF_ERROR(kube::Within(absl::StrCat("capacity[", Quoted(name), "]"),
                                          ConvertCapacity(capacity, out.capacity.back())));
  }
  std::ranges::sort(out.capacity, {}, &DeviceCapacity::name);
  PLIMSOLL_RETURN_IF_ERROR(
      kube::ForEachItem("consumesCounters", device.consumes_counters(), [&](const auto& each) {
        return AddCounters(each.counter_set(), each.counters(), out.consumes_counters);
      }));
  return slice.per_device_node_selection() ? ConvertReach(device, out) : ConvertReach(slice, out);
}

// Takes the attributes that all devices have alike out of theirs.
Labels TakeCommon(std::vector<Labels>& attributes) {
  Labels common = attributes.empty() ? Labels() : attributes.front();
  std::erase_if(common, [&](const auto& attribute) {
    return std::ranges::any_of(attributes, [&](const Labels& own) {
      const auto found = own.find(attribute.first);
      return found == own.end() || found->second != attribute.second;
    });
  });
  for (Labels& own : attributes)
    std::erase_if(own, [&](const auto& attribute) { return common.contains(attribute.first); });
  return common;
}

absl::Status ConvertSliceSpec(const k8s::ResourceSlice::Spec& spec, ResourceSlice& out) {
  // Several times what the API server allows.
  constexpr size_t kMostDevices = 1024;
  if (spec.driver().empty()) return kube::FieldError("driver", "is missing");
  PLIMSOLL_RETURN_IF_ERROR(kube::CheckLimit("devices", spec.devices_size(), kMostDevices));
  PLIMSOLL_RETURN_IF_ERROR(
      kube::ForEachItem("sharedCounters", spec.shared_counters(), [&](const auto& each) {
        return AddCounters(each.name(), each.counters(), out.shared_counters);
      }));
  std::vector<Labels> attributes;
  for (const k8s::Device& device : spec.devices()) {
    Labels& own = attributes.emplace_back();
    for (const auto& [name, value] : device.attributes())
      own[std::string(NameWithin(spec.driver(), name))] = TextOf(value);
  }
  const PackedLabels common(TakeCommon(attributes));
  out.devices.reserve(spec.devices_size());
  return kube::ForEachItem("devices", spec.devices(), [&](const k8s::Device& device) {
    DeviceTraits traits{.attributes = common};
    PLIMSOLL_RETURN_IF_ERROR(ConvertTraits(device, spec, traits));
    const bool is_as_before = !out.devices.empty() && *out.devices.back().traits == traits;
    out.devices.push_back({device.name(), PackedLabels(attributes[out.devices.size()]),
                           is_as_before ? out.devices.back().traits
                                        : std::make_shared<const DeviceTraits>(std::move(traits))});
    return absl::OkStatus();
  });
}

}  // namespace

absl::Status Convert(const k8s::ResourceSlice& slice, ResourceSlice& out) {
  const k8s::ResourceSlice::Spec& spec = slice.spec();
  out = {.name = slice.metadata().name(),
         .driver = spec.driver(),
         .pool = spec.pool().name(),
         .generation = spec.pool().generation(),
         .slices_in_pool = std::max<int64_t>(spec.pool().resource_slice_count(), 1),
         .node_name = spec.node_name()};
  return kube::Within("spec", ConvertSliceSpec(spec, out));
}

}  // namespace plimsoll::internal
