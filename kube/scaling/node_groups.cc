#include "kube/scaling/node_groups.h"

#include <cmath>
#include <set>

#include "estimator_core/base/errors.h"
#include "kube/convert/device_objects.h"
#include "kube/convert/nodes.h"
#include "kube/convert/request_limits.h"
#include "kube/convert/selectors.h"
#include "kube/scaling/price_list.h"

namespace plimsoll::kube {
namespace {

using Of = scaling::TotalLimit::Of;

absl::Status ConvertTemplate(const k8s::Node& node, Node& out) {
  PLIMSOLL_RETURN_IF_ERROR(CheckLimit(
      "status", std::max(node.status().allocatable_size(), node.status().capacity_size()),
      kMaxResourcesPerList));
  PLIMSOLL_RETURN_IF_ERROR(Convert(node, out));
  if (out.allocatable.Get(kCpu).positive() && out.allocatable.Get(kMemory).positive())
    return absl::OkStatus();
  return FieldError("status.allocatable", "needs cpu and memory");
}

// All slices of one driver make one whole pool.
absl::Status ConvertSlices(const v1::NodeGroup& group, scaling::NodeGroup& out) {
  constexpr size_t kMostSlices = 64;
  PLIMSOLL_RETURN_IF_ERROR(CheckLimit("resourceSlices", group.resource_slices_size(), kMostSlices));
  return ForEachItem("resourceSlices", group.resource_slices(), [&](k8s::ResourceSlice given) {
    given.mutable_metadata()->set_name(
        absl::StrCat(absl::Dec(out.resource_slices.size(), absl::kZeroPad2)));
    k8s::ResourceSlice::Spec& spec = *given.mutable_spec();
    spec.clear_per_device_node_selection();
    spec.clear_node_selector();
    spec.set_node_name(group.name());
    spec.clear_pool();
    spec.mutable_pool()->set_name(group.name());
    spec.mutable_pool()->set_resource_slice_count(std::ranges::count_if(
        group.resource_slices(),
        [&](const auto& other) { return other.spec().driver() == spec.driver(); }));
    const auto slice = std::make_shared<internal::ResourceSlice>();
    out.resource_slices.push_back(slice);
    return internal::Convert(given, *slice);
  });
}

absl::Status ConvertSizes(const v1::NodeGroup& group, scaling::NodeGroup& out) {
  constexpr int32_t kLargestGroup = 1'000'000;
  for (const auto& [field, size] :
       {std::pair("minSize", group.min_size()), std::pair("maxSize", group.max_size()),
        std::pair("targetSize", group.target_size()),
        std::pair("upcomingNodes", group.upcoming_nodes()),
        std::pair("overdueNodes", group.overdue_nodes())}) {
    if (size < 0) return FieldError(field, "must not be negative");
  }
  if (std::max(group.target_size(), group.upcoming_nodes()) > kLargestGroup)
    return FieldError("targetSize", absl::StrCat("is above the limit of ", kLargestGroup));
  if (group.min_size() > group.max_size()) return FieldError("minSize", "is above maxSize");
  out.min_size = group.min_size();
  out.max_size = group.max_size();
  if (group.has_target_size()) out.target_size = group.target_size();
  if (group.has_upcoming_nodes()) out.upcoming = group.upcoming_nodes();
  out.overdue = group.overdue_nodes();
  if (!(group.startup_seconds() >= 0)) return FieldError("startupSeconds", "must be 0 or more");
  if (group.has_startup_seconds()) out.startup_time = absl::Seconds(group.startup_seconds());
  return absl::OkStatus();
}

absl::Status ConvertThresholds(const v1::NodeGroup& group, scaling::NodeGroup& out) {
  if (group.has_scale_down_utilization_threshold())
    out.utilization_threshold = group.scale_down_utilization_threshold();
  if (group.has_scale_down_gpu_utilization_threshold())
    out.gpu_utilization_threshold = group.scale_down_gpu_utilization_threshold();
  if (group.has_ignore_daemonsets_utilization())
    out.ignore_daemonsets_utilization = group.ignore_daemonsets_utilization();
  const auto is_share = [](double value) { return value >= 0 && value <= 1; };
  if (is_share(out.utilization_threshold.value_or(0)) &&
      is_share(out.gpu_utilization_threshold.value_or(0)))
    return absl::OkStatus();
  return absl::InvalidArgumentError("its utilization thresholds must be from 0 to 1");
}

}  // namespace

absl::StatusOr<internal::TaintKeys> ConvertTaintKeys(const v1::TaintKeys& keys) {
  PLIMSOLL_RETURN_IF_ERROR(
      CheckLimit("taints", keys.startup_size() + keys.startup_prefixes_size() + keys.status_size(),
                 kMaxTaintKeys));
  if (std::ranges::count(keys.startup_prefixes(), "") > 0)
    return FieldError("taints.startup_prefixes", "must not hold an empty one");
  return internal::TaintKeys{{keys.startup().begin(), keys.startup().end()},
                             {keys.startup_prefixes().begin(), keys.startup_prefixes().end()},
                             {keys.status().begin(), keys.status().end()}};
}

absl::Status ConvertNodeGroup(const v1::NodeGroup& group, scaling::NodeGroup& out) {
  if (group.name().empty()) return FieldError("name", "is missing");
  out = {.name = group.name(),
         .node_names = {group.node_names().begin(), group.node_names().end()},
         .template_is_fallback = group.template_is_fallback(),
         .held_back = group.held_back()};
  PLIMSOLL_RETURN_IF_ERROR(ConvertSizes(group, out));
  PLIMSOLL_RETURN_IF_ERROR(ConvertThresholds(group, out));
  if (group.has_hourly_price()) out.hourly_price = group.hourly_price();
  if (!internal::IsPrice(group.hourly_price()))
    return FieldError("hourlyPrice", absl::StrCat("must be ", internal::kRangeOfPrices));
  if (group.has_node_selector()) {
    PLIMSOLL_RETURN_IF_ERROR(Within(
        "nodeSelector", ConvertLabelSelector(group.node_selector(), out.node_selector.emplace())));
    for (const Requirement& each : *out.node_selector)
      PLIMSOLL_RETURN_IF_ERROR(Within("nodeSelector", CheckOnLabel(each)));
  }
  PLIMSOLL_RETURN_IF_ERROR(ConvertSlices(group, out));
  if (!group.has_node_template()) return absl::OkStatus();
  return Within("template", ConvertTemplate(group.node_template(), out.node_template.emplace()));
}

absl::StatusOr<std::vector<scaling::NodeGroup>> ConvertNodeGroups(const NodeGroups& groups) {
  PLIMSOLL_RETURN_IF_ERROR(CheckLimit("node_groups", groups.size(), kMaxNodeGroups));
  std::vector<scaling::NodeGroup> converted;
  std::set<std::string> names;
  const auto add = [&](const v1::NodeGroup& group) {
    if (!names.insert(group.name()).second)
      return FieldError("name", Quoted(group.name()) + " is used twice");
    return ConvertNodeGroup(group, converted.emplace_back());
  };
  PLIMSOLL_RETURN_IF_ERROR(ForEachItem("node_groups", groups, add));
  return converted;
}

absl::StatusOr<std::vector<scaling::TotalLimit>> ConvertLimits(const v1::TotalLimits& limits) {
  PLIMSOLL_RETURN_IF_ERROR(CheckLimit("limits.gpus", limits.gpus_size(), kMaxResourcesPerList));
  std::vector<scaling::TotalLimit> converted;
  const auto add = [&](Of of, const v1::TotalLimits::Range& range, const std::string& type) {
    converted.push_back({of, range.min(), range.has_max() ? range.max() : kMaxAmount, type});
  };
  if (limits.max_nodes() != 0) converted.push_back({Of::kNodes, 0, limits.max_nodes()});
  if (limits.has_cores()) add(Of::kCores, limits.cores(), "");
  if (limits.has_memory_gib()) add(Of::kMemory, limits.memory_gib(), "");
  for (const auto& [type, range] : limits.gpus()) add(Of::kGpus, range, type);
  for (const scaling::TotalLimit& limit : converted) {
    if (limit.min < 0 || limit.max < limit.min)
      return FieldError("limits", "each needs 0 <= min <= max");
  }
  return converted;
}

}  // namespace plimsoll::kube
