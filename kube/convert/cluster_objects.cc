#include "kube/convert/cluster_objects.h"

#include <google/protobuf/arena.h>
#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

#include <algorithm>
#include <array>

#include "absl/hash/hash.h"
#include "absl/strings/numbers.h"
#include "estimator_core/base/errors.h"
#include "estimator_core/rules/admission.h"
#include "kube/convert/field_error.h"
#include "kube/convert/node_constraints.h"
#include "kube/convert/resources.h"
#include "proto/k8s/apps.pb.h"
#include "proto/k8s/core.pb.h"

namespace plimsoll::kube {
namespace {

// A written file may leave it out.
std::string NamespaceOf(const k8s::ObjectMeta& metadata) {
  return metadata.namespace_().empty() ? "default" : metadata.namespace_();
}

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

absl::Status Convert(const k8s::Node& node, Node& out) {
  out.name = node.metadata().name();
  out.labels.insert(node.metadata().labels().begin(), node.metadata().labels().end());
  out.cordoned = node.spec().unschedulable();
  PLIMSOLL_RETURN_IF_ERROR(ForEachItem("spec.taints", node.spec().taints(), [&](const auto& taint) {
    return ConvertTaintEffect(taint.effect(),
                              out.taints.emplace_back(Taint{taint.key(), taint.value()}).effect);
  }));
  // The API server defaults the one to the other.
  if (node.status().allocatable().empty()) {
    return ConvertResources("status.capacity", node.status().capacity(), out.allocatable);
  }
  return ConvertResources("status.allocatable", node.status().allocatable(), out.allocatable);
}

absl::Status Convert(const k8s::Pod& pod, Pod& out) {
  out.name_space = NamespaceOf(pod.metadata());
  out.name = pod.metadata().name();
  out.node = pod.spec().node_name();
  out.finished = pod.status().phase() == "Succeeded" || pod.status().phase() == "Failed";
  out.terminating = pod.metadata().has_deletion_timestamp();
  const auto* scheduled = FindCondition(pod.status(), "PodScheduled");
  if (scheduled != nullptr && scheduled->status() == "False" &&
      scheduled->reason() == "Unschedulable") {
    out.unschedulable_since = absl::FromUnixSeconds(scheduled->last_transition_time().seconds());
    out.owners = OwnersOf(pod.metadata());
  }
  PodResources resources;
  PLIMSOLL_RETURN_IF_ERROR(Within("spec", ConvertPodResources(pod.spec(), resources)));
  PLIMSOLL_RETURN_IF_ERROR(Within("status", ConvertResizeStatus(pod.status(), resources)));
  // The API server has done this already, but a pod written into a file by hand may lack it.
  if (pod.metadata().uid().empty()) DefaultRequestsFromLimits(resources);
  out.requests = PodRequests(resources);
  return absl::OkStatus();
}

QuotaScope ScopeNamed(absl::string_view name) {
  // In the order of the enum, whose last value stands for any other name.
  constexpr std::array<absl::string_view, static_cast<size_t>(QuotaScope::kOther)> kNames = {
      "Terminating",   "NotTerminating", "BestEffort",
      "NotBestEffort", "PriorityClass",  "CrossNamespacePodAffinity"};
  return static_cast<QuotaScope>(std::ranges::find(kNames, name) - kNames.begin());
}

absl::Status Convert(const k8s::ResourceQuota& quota, ResourceQuota& out) {
  out.name_space = NamespaceOf(quota.metadata());
  out.name = quota.metadata().name();
  for (const std::string& scope : quota.spec().scopes()) {
    out.scopes.push_back({.scope = ScopeNamed(scope)});
  }
  PLIMSOLL_RETURN_IF_ERROR(
      ForEachItem("spec.scopeSelector.matchExpressions",
                  quota.spec().scope_selector().match_expressions(), [&](const auto& each) {
                    out.scopes.push_back({.scope = ScopeNamed(each.scope_name()),
                                          .values = {each.values().begin(), each.values().end()}});
                    return ConvertOperator(each.operator_(), out.scopes.back().op);
                  }));
  PLIMSOLL_RETURN_IF_ERROR(ConvertResources("status.hard", quota.status().hard(), out.hard));
  return ConvertResources("status.used", quota.status().used(), out.used);
}

// Covers the fields that the schema does not declare too, since protobuf keeps them.
uint64_t DigestOf(k8s::PodTemplateSpec pod_template) {
  pod_template.mutable_metadata()->mutable_labels()->erase("pod-template-hash");
  std::string bytes;
  {
    google::protobuf::io::StringOutputStream output(&bytes);
    google::protobuf::io::CodedOutputStream coded(&output);
    coded.SetSerializationDeterministic(true);
    pod_template.SerializeToCodedStream(&coded);
  }
  return absl::Hash<std::string>()(bytes);
}

absl::Status Convert(const k8s::ObjectMeta& metadata, Workload& out) {
  out.name_space = NamespaceOf(metadata);
  out.name = metadata.name();
  out.uid = metadata.uid();
  out.owners = OwnersOf(metadata);
  const auto revision = metadata.annotations().find("deployment.kubernetes.io/revision");
  if (revision == metadata.annotations().end() ||
      !absl::SimpleAtoi(revision->second, &out.revision)) {
    out.revision = 0;
  }
  return absl::OkStatus();
}

absl::Status Convert(const k8s::AnyObject& object, Workload& out) {
  return Convert(object.metadata(), out);
}

absl::Status Convert(const k8s::ReplicatedWorkload& workload, Workload& out) {
  if (workload.spec().has_template_()) out.template_digest = DigestOf(workload.spec().template_());
  return Convert(workload.metadata(), out);
}

template <typename Message, typename Object>
absl::StatusOr<ClusterObject> Read(Decode decode, Object object) {
  // Room for a usual object's messages, so that decoding one seldom allocates.
  alignas(8) std::array<char, 16384> space;
  google::protobuf::Arena arena(space.data(), space.size());
  Message& message = *static_cast<Message*>(Message::default_instance().New(&arena));
  PLIMSOLL_RETURN_IF_ERROR(decode(message));
  if (message.metadata().name().empty()) return FieldError("metadata.name", "is missing");
  PLIMSOLL_RETURN_IF_ERROR(Convert(message, object));
  return ClusterObject(std::move(object));
}

}  // namespace

absl::StatusOr<ClusterObject> ReadClusterObject(Kind kind, Decode decode) {
  if (kind == Kind::kNode) return Read<k8s::Node>(decode, Node());
  if (kind == Kind::kPod) return Read<k8s::Pod>(decode, Pod());
  if (kind == Kind::kResourceQuota) return Read<k8s::ResourceQuota>(decode, ResourceQuota());
  if (NeedsOnlyMetadata(kind)) return Read<k8s::AnyObject>(decode, Workload{.kind = kind});
  return Read<k8s::ReplicatedWorkload>(decode, Workload{.kind = kind});
}

bool NeedsOnlyMetadata(Kind kind) { return kind == Kind::kStatefulSet || kind == Kind::kJob; }

std::string GroupOf(absl::string_view api_version) {
  const size_t slash = api_version.find('/');
  return slash == absl::string_view::npos ? "" : std::string(api_version.substr(0, slash));
}

}  // namespace plimsoll::kube
