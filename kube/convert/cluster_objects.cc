#include "kube/convert/cluster_objects.h"

#include <google/protobuf/arena.h>
#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

#include <algorithm>
#include <array>
#include <tuple>

#include "absl/hash/hash.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "estimator_core/base/errors.h"
#include "estimator_core/resources/saturating.h"
#include "estimator_core/rules/admission/defaults.h"
#include "kube/convert/device_objects.h"
#include "kube/convert/field_error.h"
#include "kube/convert/metadata.h"
#include "kube/convert/nodes.h"
#include "kube/convert/pod_relations.h"
#include "kube/convert/pod_template.h"
#include "kube/convert/policy_objects.h"
#include "kube/convert/resources.h"
#include "kube/convert/scaling_objects.h"
#include "kube/convert/storage_objects.h"
#include "proto/k8s/apps.pb.h"
#include "proto/k8s/core.pb.h"

namespace plimsoll::kube {
namespace {

// The controller alone if there is one. Some operators mark none of their references as such.
std::vector<Owner> OwnersOf(const k8s::ObjectMeta& metadata) {
  std::vector<Owner> owners;
  for (const k8s::OwnerReference& reference : metadata.owner_references()) {
    Owner owner{GroupOf(reference.api_version()), reference.kind(), reference.name(),
                reference.uid()};
    if (reference.controller()) return {std::move(owner)};
    owners.push_back(std::move(owner));
  }
  return owners;
}

absl::Status ConvertRequests(const k8s::Pod& pod, Pod& out) {
  PodResources resources;
  absl::Status status = Within("spec", ConvertPodResources(pod.spec(), resources));
  status.Update(Within("status", ConvertResizeStatus(pod.status(), resources)));
  // The API server has done this already, but a pod written into a file by hand may lack it.
  if (pod.metadata().uid().empty()) DefaultRequestsFromLimits(resources);
  out.requests = PodRequests(resources);
  out.spec.limits = PodLimits(resources);
  const auto asks_for = [&](absl::string_view name) {
    return out.requests.Get(name) > resources.overhead.Get(name) ||
           out.spec.limits.Get(name).positive();
  };
  out.spec.best_effort = !asks_for(kCpu) && !asks_for(kMemory);
  return status;
}

// For a pod with too many resources to add up.
k8s::Pod WithStandardResourcesOnly(k8s::Pod pod) {
  pod.clear_status();
  for (auto* containers :
       {pod.mutable_spec()->mutable_init_containers(), pod.mutable_spec()->mutable_containers()}) {
    for (k8s::Container& container : *containers) {
      QuantityMap requests;
      for (const auto& [name, amount] : container.resources().requests()) {
        if (name == kCpu || name == kMemory || name == kEphemeralStorage) requests[name] = amount;
      }
      container.clear_resources();
      container.mutable_resources()->mutable_requests()->swap(requests);
    }
  }
  return pod;
}

// It goes on after an error, so that the pod still takes its room.
absl::Status Convert(const k8s::Pod& pod, Pod& out) {
  out.name = pod.metadata().name();
  out.node = pod.spec().node_name();
  out.priority = pod.spec().priority();
  if (UsesDefaultScheduler(pod.spec())) out.nominated_node = pod.status().nominated_node_name();
  out.finished = pod.status().phase() == "Succeeded" || pod.status().phase() == "Failed";
  absl::Status status = Within("spec", ConvertProfile(pod, out.profile));
  if (!status.ok()) out.profile.anti_affinity.pop_back();

  const auto* scheduled = FindCondition(pod.status(), "PodScheduled");
  if (scheduled != nullptr && scheduled->status() == "False" &&
      scheduled->reason() == "Unschedulable") {
    out.unschedulable_since = absl::FromUnixSeconds(scheduled->last_transition_time().seconds());
    out.scheduler_message = scheduled->message();
    out.owners = OwnersOf(pod.metadata());
  }

  const absl::Status count = Within("spec", CheckResourceCount(pod.spec(), pod.status()));
  status.Update(count);
  out.spec = StoredSpecOf(pod);
  out.spec.traits = ScopeTraitsOf(pod.spec());
  out.profile.disks = DisksOf(pod);
  status.Update(count.ok() ? ConvertRequests(pod, out)
                           : ConvertRequests(WithStandardResourcesOnly(pod), out));
  if (!status.ok()) out.spec.unplannable = "a pod that cannot be read";
  out.times = TimesOf(pod);
  return status;
}

// Covers the fields that the schema does not declare too, since protobuf keeps them.
uint64_t DigestOf(k8s::PodTemplateSpec pod_template) {
  pod_template.mutable_metadata()->mutable_labels()->erase("pod-template-hash");
  std::string bytes;
  {
    google::protobuf::io::StringOutputStream output(&bytes);
    google::protobuf::io::CodedOutputStream coded(&output);
    coded.SetSerializationDeterministic(true);
    // It fails only past 2 GiB, which no object reaches.
    std::ignore = pod_template.SerializeToCodedStream(&coded);
  }
  return absl::Hash<std::string>()(bytes);
}

void KeepTemplate(const k8s::PodTemplateSpec& stated, Workload& out) {
  PodTemplate pod;
  if (out.replicas == 0 || !ConvertPodTemplate(stated, pod).ok()) return;
  out.pod_template.value =
      std::make_shared<const internal::ControllerTemplate>(internal::ControllerTemplate{
          pod.resources, std::move(pod.constraints.node_selector),
          std::move(pod.constraints.affinity), std::move(pod.node_name),
          std::move(pod.traits.priority_class), std::move(pod.runtime_class)});
}

absl::Status Convert(const k8s::ObjectMeta& metadata, Workload& out) {
  out.name_space = NamespaceOf(metadata);
  out.name = metadata.name();
  out.uid = metadata.uid();
  out.owners = OwnersOf(metadata);

  if (!absl::SimpleAtoi(AnnotationOf(metadata, kRevisionAnnotation), &out.revision))
    out.revision = 0;
  return absl::OkStatus();
}

absl::Status Convert(const k8s::AnyObject& object, Workload& out) {
  return Convert(object.metadata(), out);
}

absl::Status Convert(const k8s::ReplicatedWorkload& workload, Workload& out) {
  if (workload.spec().has_template_()) out.template_digest = DigestOf(workload.spec().template_());
  if (out.kind != Kind::kDeployment && workload.spec().has_replicas())
    out.replicas = workload.spec().replicas();
  if (out.kind != Kind::kDeployment) KeepTemplate(workload.spec().template_(), out);
  return Convert(workload.metadata(), out);
}

absl::Status Convert(const k8s::StatefulSet& set, Workload& out) {
  if (set.spec().has_replicas()) out.replicas = set.spec().replicas();
  out.is_parallel = set.spec().pod_management_policy() == "Parallel";
  KeepTemplate(set.spec().template_(), out);
  return Convert(set.metadata(), out);
}

absl::Status Convert(const k8s::Job& job, Workload& out) {
  const k8s::Job::Spec& spec = job.spec();
  out.waits_for_failure =
      spec.pod_replacement_policy() == "Failed" || spec.has_pod_failure_policy();
  // With either of these, a lost pod need not count against the limit.
  if (!spec.has_pod_failure_policy() && !spec.has_backoff_limit_per_index())
    out.failures_left =
        ClampToCount(std::max<int64_t>(int64_t{spec.backoff_limit()} - job.status().failed(), 0));
  KeepTemplate(spec.template_(), out);
  return Convert(job.metadata(), out);
}

using kube::Convert;

// What is read of an object, and the first thing that could not be.
struct Attempt {
  std::optional<ClusterObject> object;
  absl::Status status;
};

template <typename Message, typename Object>
Attempt Read(Decode decode, Object object) {
  // Room for a usual object's messages, so that decoding one seldom allocates.
  alignas(8) std::array<char, 16384> space;
  google::protobuf::Arena arena(space.data(), space.size());
  Message& message = *static_cast<Message*>(Message::default_instance().New(&arena));
  if (absl::Status decoded = decode(message); !decoded.ok()) return {.status = std::move(decoded)};
  if (message.metadata().name().empty())
    return {.status = FieldError("metadata.name", "is missing")};
  absl::Status status = Convert(message, object);
  return {std::move(object), std::move(status)};
}

Attempt TryToRead(Kind kind, Decode decode) {
  switch (kind) {
    case Kind::kNode:
      return Read<k8s::Node>(decode, Node());
    case Kind::kPod:
      return Read<k8s::Pod>(decode, Pod());
    case Kind::kResourceQuota:
      return Read<k8s::ResourceQuota>(decode, ResourceQuota());
    case Kind::kNamespace:
      return Read<k8s::AnyObject>(decode, Namespace());
    case Kind::kLimitRange:
      return Read<k8s::LimitRange>(decode, LimitRange());
    case Kind::kRuntimeClass:
      return Read<k8s::RuntimeClass>(decode, RuntimeClass());
    case Kind::kPriorityClass:
      return Read<k8s::PriorityClass>(decode, PriorityClass());
    case Kind::kPersistentVolumeClaim:
      return Read<k8s::PersistentVolumeClaim>(decode, Claim());
    case Kind::kPersistentVolume:
      return Read<k8s::PersistentVolume>(decode, PersistentVolume());
    case Kind::kStorageClass:
      return Read<k8s::StorageClass>(decode, StorageClass());
    case Kind::kCsiDriver:
      return Read<k8s::CSIDriver>(decode, CsiDriver());
    case Kind::kCsiNode:
      return Read<k8s::CSINode>(decode, CsiNode());
    case Kind::kVolumeAttachment:
      return Read<k8s::VolumeAttachment>(decode, internal::VolumeAttachment());
    case Kind::kDeviceClass:
      return Read<k8s::DeviceClass>(decode, internal::DeviceClass());
    case Kind::kResourceSlice:
      return Read<k8s::ResourceSlice>(decode, internal::ResourceSlice());
    case Kind::kResourceClaim:
      return Read<k8s::ResourceClaim>(decode, internal::ResourceClaim());
    case Kind::kResourceClaimTemplate:
      return Read<k8s::ResourceClaimTemplate>(decode, internal::ResourceClaimTemplate());
    case Kind::kDaemonSet:
      return Read<k8s::DaemonSet>(decode, DaemonSet());
    case Kind::kPodDisruptionBudget:
      return Read<k8s::PodDisruptionBudget>(decode, DisruptionBudget());
    case Kind::kConfigMap:
      return Read<k8s::ConfigMap>(decode, ExpanderPriorities());
    case Kind::kDeployment:
    case Kind::kReplicaSet:
    case Kind::kReplicationController:
      return Read<k8s::ReplicatedWorkload>(decode, Workload{.kind = kind});
    case Kind::kStatefulSet:
      return Read<k8s::StatefulSet>(decode, Workload{.kind = kind});
    case Kind::kJob:
      return Read<k8s::Job>(decode, Workload{.kind = kind});
    case Kind::kCronJob:
      break;
  }
  return Read<k8s::AnyObject>(decode, Workload{.kind = kind});
}

// The room that a pod takes, the volume or the devices of a claim, that a DaemonSet exists, and
// that a budget may forbid evictions.
bool IsSaferInPart(Kind kind) {
  return kind == Kind::kPod || kind == Kind::kPersistentVolumeClaim || kind == Kind::kDaemonSet ||
         kind == Kind::kPodDisruptionBudget || kind == Kind::kResourceClaim;
}

// For an object without a UID, which a person wrote. The API server validates these parts in full.
bool IsSlip(Kind kind, const Attempt& attempt) {
  return !attempt.object || kind == Kind::kNode || kind == Kind::kResourceQuota ||
         (kind == Kind::kPod && absl::StartsWith(attempt.status.message(), "spec."));
}

std::optional<std::string> OnlyNodeOf(const Attempt& attempt) {
  const Pod* pod = attempt.object ? std::get_if<Pod>(&*attempt.object) : nullptr;
  if (pod == nullptr) return std::nullopt;
  const std::string& node = pod->node.empty() ? pod->nominated_node : pod->node;
  if (pod->finished || node.empty()) return "";
  // Anti-affinity reaches other nodes too.
  if (absl::StartsWith(attempt.status.message(), "spec.affinity")) return std::nullopt;
  return node;
}

bool IsNamespaced(Kind kind) {
  constexpr std::array kOthers = {
      Kind::kNode,          Kind::kNamespace,        Kind::kRuntimeClass,
      Kind::kPriorityClass, Kind::kPersistentVolume, Kind::kStorageClass,
      Kind::kCsiDriver,     Kind::kCsiNode,          Kind::kVolumeAttachment,
      Kind::kDeviceClass,   Kind::kResourceSlice};
  return std::ranges::count(kOthers, kind) == 0;
}

internal::SetAside IdentityOf(Kind kind, const k8s::ObjectMeta& metadata) {
  return {kind, IsNamespaced(kind) ? NamespaceOf(metadata) : "", metadata.name()};
}

}  // namespace

absl::StatusOr<ClusterObject> ReadClusterObject(Kind kind, Decode decode) {
  Attempt attempt = TryToRead(kind, decode);
  if (!attempt.status.ok()) return attempt.status;
  return *std::move(attempt.object);
}

absl::StatusOr<Reading> ReadOrSetAside(Kind kind, Decode decode) {
  Attempt attempt = TryToRead(kind, decode);
  if (attempt.status.ok()) return Reading{std::move(attempt.object)};
  k8s::AnyObject any;
  if (!decode(any).ok() || any.metadata().name().empty() ||
      (any.metadata().uid().empty() && IsSlip(kind, attempt))) {
    return attempt.status;
  }
  Reading reading{.set_aside = IdentityOf(kind, any.metadata())};
  reading.set_aside->why = std::string(attempt.status.message());
  reading.set_aside->node = OnlyNodeOf(attempt);
  if (IsSaferInPart(kind)) reading.object = std::move(attempt.object);
  return reading;
}

absl::StatusOr<internal::SetAside> Identify(Kind kind, Decode decode) {
  k8s::AnyObject any;
  PLIMSOLL_RETURN_IF_ERROR(decode(any));
  return IdentityOf(kind, any.metadata());
}

bool NeedsOnlyMetadata(Kind kind) { return kind == Kind::kCronJob; }

std::string GroupOf(absl::string_view api_version) {
  const size_t slash = api_version.find('/');
  return slash == absl::string_view::npos ? "" : std::string(api_version.substr(0, slash));
}

}  // namespace plimsoll::kube
