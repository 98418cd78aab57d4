#include "client/autoscaler/providers/machines.h"

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "kube/convert/metadata.h"

namespace plimsoll::autoscaler {
namespace {

using kube::ApiJson;
using kube::TextAt;

// A node and its Machine may spell the rest differently. In an Azure scale set the last part is a
// mere index.
std::string Comparable(const std::string& provider_id) {
  const bool is_in_scale_set = absl::StartsWith(provider_id, "azure://") &&
                               absl::StrContains(provider_id, "virtualMachineScaleSets");
  return is_in_scale_set ? absl::AsciiStrToLower(provider_id)
                         : provider_id.substr(provider_id.rfind('/') + 1);
}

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

}  // namespace

std::string ScalableName(absl::string_view kind, const ApiJson& object) {
  return absl::StrCat(kind, "/", TextAt(object, {"metadata", "namespace"}), "/",
                      TextAt(object, {"metadata", "name"}));
}

Machines::Machines(const Nodes& nodes) {
  for (const NodePointer& node : nodes) {
    const k8s::ObjectMeta& metadata = node->object.metadata();
    by_provider_id_[Comparable(node->provider_id)] = node;
    by_machine_[absl::StrCat("Machine/",
                             kube::AnnotationOf(metadata, "cluster.x-k8s.io/cluster-namespace"),
                             "/", kube::AnnotationOf(metadata, "cluster.x-k8s.io/machine"))] = node;
    by_name_[node->name()] = node;
  }
}

bool Machines::AddSet(const ApiJson& set) {
  const std::string deployment = OwnerOf(set, "MachineDeployment");
  if (!deployment.empty()) deployment_of_set_[ScalableName("MachineSet", set)] = deployment;
  return deployment.empty();
}

NodePointer Machines::NodeOf(const ApiJson& machine) const {
  const std::string provider_id = TextAt(machine, {"spec", "providerID"});
  if (NodePointer node = FindNode(by_provider_id_, Comparable(provider_id))) return node;
  if (NodePointer node = FindNode(by_machine_, ScalableName("Machine", machine))) return node;
  // A name alone could be that of a node in another cluster.
  return provider_id.empty() ? FindNode(by_name_, TextAt(machine, {"status", "nodeRef", "name"}))
                             : nullptr;
}

void Machines::AddMachine(const ApiJson& machine) {
  const std::string set = OwnerOf(machine, "MachineSet");
  const auto deployment = deployment_of_set_.find(set);
  const std::string owner = set.empty() ? OwnerOf(machine, "MachinePool") : set;
  if (owner.empty()) return;
  Members& members = members_[deployment == deployment_of_set_.end() ? owner : deployment->second];
  members.sets.insert(set);
  members.provider_ids.insert(Comparable(TextAt(machine, {"spec", "providerID"})));
  const NodePointer node = NodeOf(machine);
  members.instances.push_back(
      {.id = TextAt(machine, {"metadata", "name"}),
       .node = node,
       .is_being_deleted = !TextAt(machine, {"metadata", "deletionTimestamp"}).empty(),
       // If it has a node that we do not see, that may be in another cluster, and in use.
       .can_be_deleted = node != nullptr || kube::At(machine, {"status", "nodeRef"}).is_null(),
       .failure = FailureOf(machine)});
}

void Machines::Fill(const ApiJson& scalable, Group& group) const {
  const auto found = members_.find(group.name());
  Members members = found == members_.end() ? Members() : found->second;
  group.instances = std::move(members.instances);
  // During a rollout, fewer replicas could cost another set's Machine.
  group.may_shrink = members.sets.size() <= 1;
  for (const ApiJson& listed : kube::ItemsAt(scalable, {"spec", "providerIDList"})) {
    const std::string id = TextAt(listed, {});
    if (members.provider_ids.contains(Comparable(id))) continue;
    group.instances.push_back(
        {.id = id, .node = FindNode(by_provider_id_, Comparable(id)), .can_be_deleted = false});
  }
}

}  // namespace plimsoll::autoscaler
