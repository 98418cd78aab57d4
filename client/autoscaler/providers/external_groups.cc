#include "client/autoscaler/providers/external_groups.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "client/autoscaler/providers/node_finder.h"

namespace plimsoll::autoscaler {
namespace {

void SetBoth(absl::Duration time, wire::Options::Duration& now,
             wire::Options::Nanoseconds& before) {
  before.set_count(absl::ToInt64Nanoseconds(time));
  now.set_seconds(absl::ToInt64Seconds(time));
  now.set_nanos(static_cast<int32_t>(absl::ToInt64Nanoseconds(time % absl::Seconds(1))));
}

absl::Duration Either(const wire::Options::Duration& now,
                      const wire::Options::Nanoseconds& before) {
  return std::max({absl::Seconds(now.seconds()) + absl::Nanoseconds(now.nanos()),
                   absl::Nanoseconds(before.count()), absl::ZeroDuration()});
}

}  // namespace

wire::Options OptionsFrom(const GroupDefaults& defaults) {
  wire::Options options;
  options.set_utilization_threshold(defaults.utilization_threshold);
  options.set_gpu_utilization_threshold(defaults.gpu_utilization_threshold);
  options.set_ignore_daemonsets_utilization(defaults.ignore_daemonsets_utilization);
  SetBoth(defaults.unneeded_time, *options.mutable_unneeded_time(),
          *options.mutable_old_unneeded_time());
  SetBoth(defaults.unready_time, *options.mutable_unready_time(),
          *options.mutable_old_unready_time());
  SetBoth(defaults.provision_time, *options.mutable_provision_time(),
          *options.mutable_old_provision_time());
  return options;
}

void ApplyOptions(const wire::Options& options, Group& group) {
  group.spec.set_scale_down_utilization_threshold(options.utilization_threshold());
  group.spec.set_scale_down_gpu_utilization_threshold(options.gpu_utilization_threshold());
  group.spec.set_ignore_daemonsets_utilization(options.ignore_daemonsets_utilization());
  group.unneeded_time = Either(options.unneeded_time(), options.old_unneeded_time());
  group.unready_time = Either(options.unready_time(), options.old_unready_time());
  // With none, every new instance would be given up at once.
  const absl::Duration provision_time =
      Either(options.provision_time(), options.old_provision_time());
  if (provision_time > absl::ZeroDuration()) group.provision_time = provision_time;
  if (options.zero_or_max())
    group.frozen = "it scales only to zero or its maximum, which Plimsoll cannot do";
}

Instance InstanceFrom(const wire::Instances::Instance& listed, NodePointer node) {
  using Status = wire::Instances::Status;
  const Status& status = listed.status();
  const bool has_error = !status.failure().code().empty();
  const bool failed_to_boot = has_error && status.state() == Status::CREATING;
  const bool has_node = node != nullptr;
  return {.id = listed.id(),
          .node = std::move(node),
          .is_being_deleted = status.state() == Status::DELETING,
          .failure = failed_to_boot
                         ? absl::StrCat(status.failure().code(), ": ", status.failure().message())
                         : "",
          .is_left_alone = has_error && !failed_to_boot && !has_node};
}

void AdoptNodes(const Nodes& nodes, Group& group) {
  std::vector<Instance>& instances = group.instances;
  const NodeFinder finder(nodes);
  Nodes unpaired = nodes;
  for (Instance& instance : instances) {
    const Nodes alike = instance.node ? Nodes() : finder.Resembling(instance.id);
    if (alike.size() != 1 || std::erase(unpaired, alike[0]) == 0) continue;
    instance.node = alike[0];
    instance.is_left_alone = false;
  }
  if (unpaired.empty()) return;
  // Any instance without a node may be one of these under another name, and in use.
  for (Instance& instance : instances) instance.can_be_deleted &= instance.node != nullptr;
  for (const NodePointer& node : unpaired) {
    const auto twin = std::ranges::find_if(instances, [](const Instance& each) {
      return !each.node && !each.is_being_deleted && each.failure.empty();
    });
    if (twin != instances.end()) instances.erase(twin);
    // A Node outlasts its instance for a while.
    const bool is_gone = std::ranges::count(instances, false, &Instance::is_being_deleted) >=
                         group.spec.target_size();
    instances.push_back({.id = node->name(), .node = node, .is_being_deleted = is_gone});
  }
}

wire::Deletion::Node Describe(const NodeView& node) {
  wire::Deletion::Node described;
  described.set_provider_id(node.provider_id);
  described.set_name(node.name());
  *described.mutable_labels() = node.object.metadata().labels();
  *described.mutable_annotations() = node.object.metadata().annotations();
  return described;
}

wire::Deletion::Node MadeUpNodeFor(const Instance& instance) {
  wire::Deletion::Node node;
  node.set_provider_id(instance.id);
  node.set_name(instance.id);
  (*node.mutable_annotations())["k8s.io/cluster-autoscaler/fake-node-reason"] =
      instance.failure.empty() ? "unregistered" : "create-error";
  return node;
}

}  // namespace plimsoll::autoscaler
