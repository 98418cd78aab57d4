#include "client/autoscaler/providers/machines.h"

#include <functional>

#include "absl/strings/str_cat.h"
#include "client/autoscaler/providers/capi_names.h"
#include "kube/convert/metadata.h"

namespace plimsoll::autoscaler {
namespace {

using kube::ApiJson;
using kube::TextAt;

// A deletion of ours that takes longer is stuck. Until then, the next Machine is on its way.
constexpr absl::Duration kUsualDeletion = absl::Minutes(2);

// Empty if it has no owner of that kind.
std::string OwnerOf(const ApiJson& object, absl::string_view kind) {
  for (const ApiJson& owner : kube::ItemsAt(object, {"metadata", "ownerReferences"})) {
    if (TextAt(owner, {"kind"}) == kind)
      return absl::StrCat(kind, "/", TextAt(object, {"metadata", "namespace"}), "/",
                          TextAt(owner, {"name"}));
  }
  return "";
}

std::string FailureOf(const ApiJson& machine) {
  const ApiJson& status = kube::At(machine, {"status"});
  for (const ApiJson* place : {&status, &kube::At(status, {"deprecated", "v1beta1"})}) {
    if (std::string message = TextAt(*place, {"failureMessage"}); !message.empty()) return message;
  }
  return TextAt(status, {"phase"}) == "Failed" ? "its Machine has failed" : "";
}

NodePointer FindNode(const std::map<std::string, NodePointer>& nodes, const std::string& key) {
  const auto node = nodes.find(key);
  return key.empty() || node == nodes.end() ? nullptr : node->second;
}

Machine ReadMachine(const ApiJson& object) {
  Machine machine{.name = TextAt(object, {"metadata", "name"}),
                  .full_name = ScalableName("Machine", object),
                  .provider_id = TextAt(object, {"spec", "providerID"}),
                  .node_name = TextAt(object, {"status", "nodeRef", "name"}),
                  .failure = FailureOf(object)};
  const ApiJson& mark =
      kube::At(object, {"metadata", "annotations", CapiKey("delete-machine").c_str()});
  if (!mark.is_null())
    machine.mark = mark == kOurMark ? Machine::Mark::kOurs : Machine::Mark::kAnothers;
  if (const std::string time = TextAt(object, {"metadata", "deletionTimestamp"}); !time.empty())
    absl::ParseTime(absl::RFC3339_full, time, &machine.deleted_at.emplace(), nullptr);
  return machine;
}

}  // namespace

std::string ScalableName(absl::string_view kind, const ApiJson& object) {
  return absl::StrCat(kind, "/", TextAt(object, {"metadata", "namespace"}), "/",
                      TextAt(object, {"metadata", "name"}));
}

Machines::Machines(const Nodes& nodes) : by_id_(nodes) {
  const std::string namespace_key = CapiKey("cluster-namespace");
  const std::string machine_key = CapiKey("machine");
  for (const NodePointer& node : nodes) {
    const k8s::ObjectMeta& metadata = node->object.metadata();
    by_machine_[absl::StrCat("Machine/", kube::AnnotationOf(metadata, namespace_key), "/",
                             kube::AnnotationOf(metadata, machine_key))] = node;
    by_name_[node->name()] = node;
  }
}

bool Machines::AddSet(const ApiJson& set) {
  const std::string deployment = OwnerOf(set, "MachineDeployment");
  if (deployment.empty()) return true;
  deployment_of_set_[ScalableName("MachineSet", set)] = deployment;
  if (!kube::At(set, {"status", "observedGeneration"}).is_null())
    replicas_of_sets_[deployment] += kube::CountAt(set, {"spec", "replicas"}).value_or(0);
  return false;
}

// Cluster API goes by the whole ID. Older providers leave the zone out of a Machine's.
std::pair<NodePointer, Machines::Evidence> Machines::NodeClaimedBy(const Machine& machine) const {
  const auto is_named = [&](const NodePointer& node) { return node->name() == machine.node_name; };
  Nodes nodes = by_id_.WithId(machine.provider_id);
  if (nodes.size() > 1) std::erase_if(nodes, std::not_fn(is_named));
  if (nodes.size() == 1) return {nodes[0], Evidence::kWholeId};
  if (NodePointer node = FindNode(by_machine_, machine.full_name)) return {node, Evidence::kName};
  // A name alone could be that of a node in another cluster.
  if (machine.provider_id.empty()) return {FindNode(by_name_, machine.node_name), Evidence::kName};
  nodes = by_id_.Resembling(machine.provider_id);
  if (!machine.node_name.empty()) std::erase_if(nodes, std::not_fn(is_named));
  const bool is_clear = nodes.size() == 1 && NodeFinder::IsBare(machine.provider_id);
  return {is_clear ? nodes[0] : nullptr, Evidence::kLastSegment};
}

void Machines::AddMachine(const ApiJson& object) {
  Machine machine = ReadMachine(object);
  if (const auto [node, evidence] = NodeClaimedBy(machine); node) {
    Claim& claim = claims_[node];
    if (evidence > claim.evidence) claim = {evidence};
    if (evidence == claim.evidence) claim.machines.push_back(machine.full_name);
  }
  const std::string set = OwnerOf(object, "MachineSet");
  const auto deployment = deployment_of_set_.find(set);
  const std::string owner = set.empty() ? OwnerOf(object, "MachinePool") : set;
  if (owner.empty()) return;
  Members& members = members_[deployment == deployment_of_set_.end() ? owner : deployment->second];
  members.sets.insert(set);
  members.machines[TextAt(object, {"metadata", "name"})] = std::move(machine);
}

std::vector<Machine> Machines::Of(const std::string& group) const {
  std::vector<Machine> machines;
  if (const auto found = members_.find(group); found != members_.end()) {
    for (const auto& [name, machine] : found->second.machines) machines.push_back(machine);
  }
  return machines;
}

Instance Machines::InstanceOf(const Machine& machine) const {
  const NodePointer claimed = NodeClaimedBy(machine).first;
  const bool is_its_own = claimed && claims_.at(claimed).machines == std::vector{machine.full_name};
  // A node that we do not see may be in another cluster, or under another spelling, and in use.
  const bool may_have_node =
      claimed || !machine.node_name.empty() ||
      std::ranges::any_of(by_id_.Resembling(machine.provider_id),
                          [&](const NodePointer& node) { return !claims_.contains(node); });
  return {.id = machine.name,
          .node = is_its_own ? claimed : nullptr,
          .is_being_deleted = machine.deleted_at.has_value(),
          .can_be_deleted = is_its_own || !may_have_node,
          .failure = machine.failure};
}

void Machines::Fill(const ApiJson& scalable, absl::Time now, Group& group,
                    std::vector<std::string>& warnings) const {
  const std::vector<Machine> machines = Of(group.name());
  group.shows_deletions = true;
  group.may_shrink = !IsRollingOut(group.name());
  std::set<std::string> ids;
  for (const Machine& machine : machines) {
    ids.insert(NodeFinder::Comparable(machine.provider_id));
    Instance& instance = group.instances.emplace_back(InstanceOf(machine));
    // A MachineSet counts the Machines that are in deletion too.
    instance.holds_place =
        machine.deleted_at && !group.name().starts_with("MachinePool/") &&
        (machine.mark != Machine::Mark::kOurs || *machine.deleted_at + kUsualDeletion <= now);
  }
  for (const ApiJson& listed : kube::ItemsAt(scalable, {"spec", "providerIDList"})) {
    const std::string id = TextAt(listed, {});
    if (ids.contains(NodeFinder::Comparable(id))) continue;
    const NodePointer node = NodeClaimedBy({.provider_id = id}).first;
    group.instances.push_back(
        {.id = id, .node = claims_.contains(node) ? nullptr : node, .can_be_deleted = false});
  }

  // The controller takes a surplus from the marked Machines first, in order of name.
  const auto of_sets = replicas_of_sets_.find(group.name());
  int64_t surplus = std::ranges::count(group.instances, false, &Instance::is_being_deleted) -
                    std::min(group.spec.target_size(),
                             of_sets == replicas_of_sets_.end() ? INT32_MAX : of_sets->second);
  std::vector<std::string> marked_by_others;
  for (size_t i = 0; i < machines.size(); ++i) {
    Instance& instance = group.instances[i];
    if (machines[i].mark == Machine::Mark::kNone || instance.is_being_deleted) continue;
    instance.is_being_deleted = surplus-- > 0;
    instance.is_marked = !instance.is_being_deleted && machines[i].mark == Machine::Mark::kOurs;
    if (!instance.is_being_deleted && !instance.is_marked) marked_by_others.push_back(instance.id);
  }
  if (marked_by_others.empty()) return;
  warnings.push_back(absl::StrCat(group.name(), ": Machine ", marked_by_others[0],
                                  " has the annotation ", CapiKey("delete-machine"),
                                  ", so no other can go before it"));
  for (Instance& each : group.instances) each.can_be_deleted &= each.id == marked_by_others[0];
}

}  // namespace plimsoll::autoscaler
