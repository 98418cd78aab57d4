#include "kube/convert/storage_objects.h"

#include <algorithm>
#include <array>

#include "absl/strings/str_split.h"
#include "kube/convert/metadata.h"
#include "kube/convert/resources.h"
#include "kube/convert/selectors.h"

namespace plimsoll::kube {
namespace {

Sharing SharingOf(const k8s::PersistentVolumeClaim::Spec& spec) {
  const auto allows = [&](const char* mode) {
    return std::ranges::count(spec.access_modes(), mode) > 0;
  };
  if (allows("ReadWriteOncePod")) return Sharing::kOnePod;
  return allows("ReadWriteMany") || allows("ReadOnlyMany") ? Sharing::kManyNodes
                                                           : Sharing::kOneNode;
}

// The CSI driver that has taken over from an in-tree plugin, and whose attach limit applies.
std::string DriverFor(const std::string& plugin) {
  if (plugin == "kubernetes.io/aws-ebs") return "ebs.csi.aws.com";
  if (plugin == "kubernetes.io/gce-pd") return "pd.csi.storage.gke.io";
  if (plugin == "kubernetes.io/azure-disk") return "disk.csi.azure.com";
  if (plugin == "kubernetes.io/cinder") return "cinder.csi.openstack.org";
  return plugin;
}

// The in-tree plugin of a volume or of a pod's inline one, or "".
std::string PluginOf(const auto& source) {
  if (source.has_aws_elastic_block_store()) return "kubernetes.io/aws-ebs";
  if (source.has_gce_persistent_disk()) return "kubernetes.io/gce-pd";
  if (source.has_azure_disk()) return "kubernetes.io/azure-disk";
  if (source.has_cinder()) return "kubernetes.io/cinder";
  return "";
}

internal::VolumeModes ModesOf(const auto& spec) {
  constexpr std::array kAccessModes = {"ReadWriteOnce", "ReadOnlyMany", "ReadWriteMany",
                                       "ReadWriteOncePod"};
  internal::VolumeModes modes{.is_block = spec.volume_mode() == "Block"};
  for (size_t bit = 0; bit < kAccessModes.size(); ++bit) {
    if (std::ranges::count(spec.access_modes(), kAccessModes[bit]) > 0)
      modes.access |= static_cast<uint8_t>(1U << bit);
  }
  return modes;
}

absl::Status ConvertIfAvailable(const k8s::PersistentVolume& volume, PersistentVolume& out) {
  const std::string& phase = volume.status().phase();
  if (volume.metadata().has_deletion_timestamp() || (!phase.empty() && phase != "Available"))
    return absl::OkStatus();
  const k8s::PersistentVolume::Spec& spec = volume.spec();
  ResourceList capacity;
  PLIMSOLL_RETURN_IF_ERROR(ConvertResources("spec.capacity", spec.capacity(), capacity));
  out.available = {volume.metadata().annotations().contains(kOldStorageClassAnnotation)
                       ? AnnotationOf(volume.metadata(), kOldStorageClassAnnotation)
                       : spec.storage_class_name(),
                   capacity.Get("storage"), ModesOf(spec),
                   PackedLabels::From(volume.metadata().labels())};
  if (spec.has_claim_ref())
    out.available->reserved_for =
        absl::StrCat(spec.claim_ref().namespace_(), "/", spec.claim_ref().name());
  return absl::OkStatus();
}

// kube-scheduler gives a volume only a node's labels, so any requirement on its name passes.
absl::Status ConvertVolumeTerm(const k8s::NodeSelector::Term& term, NodeSelectorTerm& out) {
  if (!term.match_fields().empty()) out.on_name.push_back({.op = SelectorOperator::kNotIn});
  return ForEachItem("matchExpressions", term.match_expressions(), [&](const auto& each) {
    return ConvertRequirement(each, out.on_labels.emplace_back());
  });
}

}  // namespace

absl::Status Convert(const k8s::PersistentVolumeClaim& claim, Claim& out) {
  const k8s::ObjectMeta& metadata = claim.metadata();
  out.name_space = NamespaceOf(metadata);
  out.name = metadata.name();
  if (metadata.annotations().contains(kOldStorageClassAnnotation)) {
    out.storage_class = AnnotationOf(metadata, kOldStorageClassAnnotation);
  } else if (claim.spec().has_storage_class_name()) {
    out.storage_class = claim.spec().storage_class_name();
  }
  out.sharing = SharingOf(claim.spec());
  out.volume = claim.spec().volume_name();
  out.bound = !out.volume.empty() && (metadata.annotations().contains(kBindCompletedAnnotation) ||
                                      claim.status().phase() == "Bound");
  out.selected_node = AnnotationOf(metadata, kSelectedNodeAnnotation);
  out.unusable = metadata.has_deletion_timestamp() || claim.status().phase() == "Lost";
  ResourceList requests;
  absl::Status status =
      ConvertResources("spec.resources.requests", claim.spec().resources().requests(), requests);
  out.size = requests.Get("storage");
  out.modes = ModesOf(claim.spec());
  status.Update(
      Within("spec.selector", ConvertLabelSelector(claim.spec().selector(), out.selector)));
  return status;
}

absl::Status Convert(const k8s::PersistentVolume& volume, PersistentVolume& out) {
  out.name = volume.metadata().name();
  const k8s::PersistentVolume::Source& source = volume.spec().inlined();
  const std::string plugin = PluginOf(source);
  out.is_in_tree = !plugin.empty();
  out.driver = out.is_in_tree ? DriverFor(plugin) : source.csi().driver();
  PLIMSOLL_RETURN_IF_ERROR(ConvertIfAvailable(volume, out));
  out.handle = source.has_csi() ? source.csi().volume_handle() : out.name;
  for (const auto& [key, value] : volume.metadata().labels()) {
    if (key == "topology.kubernetes.io/zone" || key == "topology.kubernetes.io/region" ||
        key == "failure-domain.beta.kubernetes.io/zone" ||
        key == "failure-domain.beta.kubernetes.io/region") {
      out.zones[key] = value;
    }
  }
  if (!volume.spec().node_affinity().has_required()) return absl::OkStatus();
  if (const auto& claim = volume.spec().claim_ref(); volume.status().phase() == "Bound")
    out.claim = absl::StrCat(claim.namespace_(), "/", claim.name());
  NodeAffinity& terms = out.node_affinity.emplace();
  return ForEachItem(
      "spec.nodeAffinity.required.nodeSelectorTerms",
      volume.spec().node_affinity().required().node_selector_terms(),
      [&](const auto& term) { return ConvertVolumeTerm(term, terms.emplace_back()); });
}

absl::Status Convert(const k8s::StorageClass& storage, StorageClass& out) {
  const k8s::ObjectMeta& metadata = storage.metadata();
  out.name = metadata.name();
  if (storage.provisioner() != "kubernetes.io/no-provisioner")
    out.provisioner = DriverFor(storage.provisioner());
  out.waits_for_pod = storage.volume_binding_mode() == "WaitForFirstConsumer";
  out.is_default = AnnotationOf(metadata, kDefaultClassAnnotation) == "true" ||
                   AnnotationOf(metadata, kOldDefaultClassAnnotation) == "true";
  out.created = metadata.creation_timestamp().seconds();
  if (!storage.allowed_topologies().empty()) out.allowed_topologies.emplace();
  for (const auto& topology : storage.allowed_topologies()) {
    NodeSelectorTerm& term = out.allowed_topologies->emplace_back();
    for (const auto& each : topology.match_label_expressions()) {
      term.on_labels.push_back(
          {each.key(), SelectorOperator::kIn, {each.values().begin(), each.values().end()}});
    }
  }
  return absl::OkStatus();
}

absl::Status Convert(const k8s::CSIDriver& driver, CsiDriver& out) {
  out = {driver.metadata().name(), driver.spec().storage_capacity()};
  return absl::OkStatus();
}

absl::Status Convert(const k8s::CSINode& node, CsiNode& out) {
  out.name = node.metadata().name();
  for (const auto& driver : node.spec().drivers()) {
    if (driver.allocatable().has_count())
      out.attach_limits[driver.name()] = driver.allocatable().count();
  }
  const std::string plugins = AnnotationOf(node.metadata(), kMigratedPluginsAnnotation);
  for (const absl::string_view plugin : absl::StrSplit(plugins, ',', absl::SkipEmpty())) {
    std::string driver = DriverFor(std::string(plugin));
    if (driver != plugin) out.migrated_drivers.push_back(std::move(driver));
  }
  return absl::OkStatus();
}

absl::Status Convert(const k8s::VolumeAttachment& attachment, internal::VolumeAttachment& out) {
  const k8s::VolumeAttachment::Spec& spec = attachment.spec();
  out = {attachment.metadata().name(), spec.attacher(), spec.source().persistent_volume_name(),
         spec.node_name()};
  return absl::OkStatus();
}

// The schema does not read a disk's ID. The pods of one controller mount the same disk under each
// volume's name, and any others are taken to mount different ones.
std::vector<std::pair<std::string, std::string>> DisksOf(const k8s::Pod& pod) {
  std::vector<std::pair<std::string, std::string>> disks;
  for (const k8s::Volume& volume : pod.spec().volumes()) {
    const std::string plugin = PluginOf(volume.inlined());
    if (plugin.empty()) continue;
    std::string user = pod.metadata().name();
    for (const k8s::OwnerReference& owner : pod.metadata().owner_references()) {
      if (owner.controller()) user = owner.kind() + " " + owner.name();
    }
    disks.emplace_back(DriverFor(plugin), absl::StrCat("disk ", NamespaceOf(pod.metadata()), "/",
                                                       user, "/", volume.name()));
  }
  return disks;
}

}  // namespace plimsoll::kube
