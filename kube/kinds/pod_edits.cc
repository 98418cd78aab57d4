#include "kube/kinds/pod_edits.h"

#include <algorithm>

namespace plimsoll::kube {
namespace {

template <typename Message>
Message& EntryNamed(const std::string& name, google::protobuf::RepeatedPtrField<Message>& all) {
  const auto found = std::find_if(all.begin(), all.end(),
                                  [&](const Message& each) { return each.name() == name; });
  Message& entry = found != all.end() ? *found : *all.Add();
  entry.set_name(name);
  return entry;
}

// Leaves `patches` empty.
template <typename Message>
void MergeByName(google::protobuf::RepeatedPtrField<Message>& patches,
                 google::protobuf::RepeatedPtrField<Message>& all) {
  for (const Message& patch : patches) EntryNamed(patch.name(), all).MergeFrom(patch);
  patches.Clear();
}

}  // namespace

k8s::Container& ContainerNamed(const std::string& name, k8s::PodSpec& pod) {
  return EntryNamed(name, *pod.mutable_containers());
}

void SetResources(const Amounts& requests, const Amounts& limits, k8s::Container& container) {
  k8s::ResourceRequirements& resources = *container.mutable_resources();
  for (const auto& [name, amount] : requests)
    (*resources.mutable_requests())[name].set_string(amount);
  for (const auto& [name, amount] : limits) (*resources.mutable_limits())[name].set_string(amount);
}

void MergePod(k8s::PodTemplateSpec patch, k8s::PodTemplateSpec& pod) {
  k8s::PodSpec& from = *patch.mutable_spec();
  k8s::PodSpec& to = *pod.mutable_spec();
  MergeByName(*from.mutable_containers(), *to.mutable_containers());
  MergeByName(*from.mutable_init_containers(), *to.mutable_init_containers());
  MergeByName(*from.mutable_volumes(), *to.mutable_volumes());
  if (!from.tolerations().empty()) to.clear_tolerations();
  if (from.affinity().node_affinity().has_required()) to.mutable_affinity()->clear_node_affinity();
  if (!from.affinity().pod_affinity().required().empty())
    to.mutable_affinity()->clear_pod_affinity();
  if (!from.affinity().pod_anti_affinity().required().empty())
    to.mutable_affinity()->clear_pod_anti_affinity();
  pod.MergeFrom(patch);
}

k8s::Affinity::ToPods::Term& AddAntiAffinity(const std::string& topology_key, k8s::PodSpec& pod) {
  k8s::Affinity::ToPods::Term& term =
      *pod.mutable_affinity()->mutable_pod_anti_affinity()->add_required();
  term.set_topology_key(topology_key);
  return term;
}

}  // namespace plimsoll::kube
