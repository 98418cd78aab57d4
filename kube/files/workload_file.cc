#include "kube/files/workload_file.h"

#include <algorithm>
#include <filesystem>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "estimator_core/base/errors.h"
#include "kube/api/run_command.h"
#include "kube/convert/device_objects.h"
#include "kube/convert/schema.h"
#include "kube/convert/workloads.h"
#include "kube/files/bind.h"
#include "kube/files/check_fields.h"
#include "kube/files/folders.h"
#include "kube/files/snapshot_file.h"
#include "kube/files/text_input.h"
#include "kube/files/unknown_kinds.h"

namespace plimsoll::kube {
namespace {

using Weight = Remark::Weight;

constexpr const char* kUseKustomize =
    "is a kustomization, whose patches -f would not apply; give its folder to -k";

bool IsHelmTest(const Manifest& manifest) {
  return absl::StartsWith(manifest.body.At("metadata").At("annotations").TextOf("helm.sh/hook"),
                          "test");
}

absl::Status AddWorkload(Kind kind, const Manifest& manifest, WorkloadFiles& out) {
  PLIMSOLL_ASSIGN_OR_RETURN(v1::Workload workload,
                            internal::ReadAppliedWorkload(kind, manifest, out.remarks));
  out.workloads.push_back({kind, std::move(workload), IsHelmTest(manifest)});
  return absl::OkStatus();
}

template <typename Object, typename Message>
absl::Status AddDeviceClaim(const Manifest& manifest, std::vector<Message>& all, Remarks& remarks) {
  PLIMSOLL_RETURN_IF_ERROR(CheckFields(manifest.body, *Message::descriptor()));
  PLIMSOLL_RETURN_IF_ERROR(Bind(manifest.body, all.emplace_back(), BindAs::kApplied, &remarks));
  Object checked;
  return InManifest(manifest, internal::ConvertNew(all.back(), checked));
}

absl::Status AddUnknown(const Manifest& manifest, WorkloadFiles& out) {
  if (manifest.group == "kustomize.config.k8s.io")
    return ErrorAtLine(manifest.body.line, absl::StrCat("this ", kUseKustomize));
  const auto remark = [&](Weight weight, absl::string_view what) {
    out.remarks.push_back(
        {weight, absl::StrCat("line ", manifest.body.line, ": ", manifest.Title(), " ", what)});
  };
  const std::optional<Kind> meant = NearMissOf(manifest, kAllKinds);
  const bool meant_workload = meant && std::ranges::count(kWorkloadKinds, *meant) > 0;
  if (meant_workload && LooksLike(manifest.kind, NamesOf(*meant).kind))
    return ErrorAtLine(manifest.body.line, Suggest(*meant));
  if (meant) {
    remark(Weight::kOmission, "is of no known kind, and is not counted; " + Suggest(*meant));
  } else if (HoldsPodTemplate(manifest)) {
    remark(Weight::kOmission,
           "has a pod template, but its kind is unknown, so it is not counted; --workload-kinds "
           "can describe it");
  } else if (MayMakePods(manifest)) {
    remark(Weight::kDoubt, "may make pods, but its kind is unknown, so they are not counted");
  }
  return absl::OkStatus();
}

absl::Status Add(const Manifest& manifest, WorkloadFiles& out) {
  // A List within a List still has its items, which have been visited.
  if (absl::EndsWith(manifest.kind, "List") && manifest.body.Find("spec") == nullptr)
    return absl::OkStatus();
  const absl::StatusOr<bool> is_taken =
      out.take_first ? out.take_first(manifest, out.remarks) : false;
  if (is_taken.value_or(true)) return is_taken.status();
  const std::optional<Kind> kind = FindKind(manifest.group, manifest.kind);
  if (!kind) return AddUnknown(manifest, out);
  if (kind == Kind::kDaemonSet || std::ranges::count(kWorkloadKinds, *kind) > 0)
    return AddWorkload(*kind, manifest, out);
  if (kind == Kind::kPersistentVolumeClaim)
    return Bind(manifest.body, out.claims.emplace_back(), BindAs::kApplied, &out.remarks);
  if (kind == Kind::kResourceClaim)
    return AddDeviceClaim<internal::ResourceClaim>(manifest, out.resource_claims, out.remarks);
  if (kind == Kind::kResourceClaimTemplate)
    return AddDeviceClaim<internal::ResourceClaimTemplate>(manifest, out.resource_claim_templates,
                                                           out.remarks);
  if (kind == Kind::kNamespace) out.namespaces.emplace(manifest.name());
  if (kind == Kind::kLimitRange || kind == Kind::kResourceQuota || kind == Kind::kPriorityClass ||
      kind == Kind::kRuntimeClass || kind == Kind::kStorageClass || kind == Kind::kDeviceClass ||
      kind == Kind::kResourceSlice) {
    out.skipped_kinds.insert(manifest.kind);
  }
  return absl::OkStatus();
}

absl::Status AddFrom(const std::string& source, const Manifest& manifest, WorkloadFiles& out) {
  const size_t earlier = out.remarks.size();
  out.source = source;
  absl::Status status = Add(manifest, out);
  for (Remark& remark : absl::MakeSpan(out.remarks).subspan(earlier))
    remark.text = absl::StrCat(source, ": ", remark.text);
  return status;
}

bool IsKustomizationFile(const std::filesystem::path& file) {
  return file.stem() == "kustomization" || file.filename() == "Kustomization";
}

}  // namespace

absl::Status LoadWorkloads(const std::string& path, WorkloadFiles& out, bool is_recursive) {
  if (absl::StartsWith(path, "http://") || absl::StartsWith(path, "https://"))
    return absl::InvalidArgumentError("-f fetches no URL; pipe it in, as in: curl URL | ... -f -");
  std::vector<std::string> subfolders;
  PLIMSOLL_ASSIGN_OR_RETURN(const std::vector<std::string> files,
                            ManifestFilesIn(path, is_recursive ? nullptr : &subfolders));
  if (const auto file = std::ranges::find_if(files, IsKustomizationFile); file != files.end())
    return absl::InvalidArgumentError(absl::StrCat(*file, ": ", kUseKustomize));
  if (!subfolders.empty()) {
    out.remarks.push_back({Weight::kDoubt, "without -R these subfolders are not read: " +
                                               absl::StrJoin(subfolders, ", ")});
  }
  for (const std::string& file : files) {
    PLIMSOLL_RETURN_IF_ERROR(ForEachManifest(
        file, [&](const Manifest& manifest) { return AddFrom(NameOfInput(file), manifest, out); }));
  }
  return absl::OkStatus();
}

absl::Status LoadKustomization(const std::string& folder, WorkloadFiles& out) {
  const std::string source = "kubectl kustomize " + folder;
  const absl::StatusOr<std::string> text = RunCommand(
      {.arguments = {"kubectl", "kustomize", folder.starts_with('-') ? "./" + folder : folder},
       .most_output = size_t{256} << 20},
      {});
  if (absl::IsNotFound(text.status()))
    return absl::NotFoundError("-k runs `kubectl kustomize`, and kubectl is not in PATH");
  if (!text.ok()) return WithContext(source, text.status());
  return WithContext(source, ForEachManifestIn(*text, [&](const Manifest& manifest) {
                       return AddFrom(source, manifest, out);
                     }));
}

absl::StatusOr<v1::Workload> FindWorkloadInDump(absl::Span<const std::string> paths, Kind kind,
                                                const std::string& name_space,
                                                const std::string& name) {
  absl::StatusOr<v1::Workload> found = absl::NotFoundError("");
  const auto take = [&](const std::string& /*file*/, const Manifest& manifest) {
    const absl::string_view own = manifest.name_space();
    if (FindKind(manifest.group, manifest.kind) != kind || manifest.name() != name ||
        (own.empty() ? "default" : own) != name_space) {
      return absl::OkStatus();
    }
    found = ReadWorkload(
        kind, [&](auto& message) { return Bind(manifest.body, message, BindAs::kStored); });
    return found.status();
  };
  PLIMSOLL_RETURN_IF_ERROR(ForEachInDump(paths, take));
  return found;
}

}  // namespace plimsoll::kube

namespace plimsoll::internal {

absl::StatusOr<v1::Workload> ReadAppliedWorkload(Kind kind, const kube::Manifest& manifest,
                                                 kube::Remarks& remarks) {
  PLIMSOLL_RETURN_IF_ERROR(CheckFields(manifest.body, *kube::NewMessageFor(kind)->GetDescriptor()));
  PLIMSOLL_ASSIGN_OR_RETURN(v1::Workload workload, kube::ReadWorkload(kind, [&](auto& message) {
                              return Bind(manifest.body, message, kube::BindAs::kApplied, &remarks);
                            }));
  // The estimator checks this too, but cannot say where in the file the fault is.
  PLIMSOLL_RETURN_IF_ERROR(InManifest(manifest, kube::CheckWorkload(kind, workload)));
  return workload;
}

void AddWhatComesWithIt(const kube::WorkloadFiles& files, const std::string& home,
                        v1::Workload& workload) {
  const auto is_beside_it = [&](const auto& object) {
    const std::string& own = object.metadata().namespace_();
    return (own.empty() ? home : own) == workload.namespace_();
  };
  // As with kubectl apply, the later of two with one name counts.
  const auto add_last = [&](const auto& all, const std::string& name, auto& out) {
    const auto last = std::find_if(all.rbegin(), all.rend(), [&](const auto& each) {
      return each.metadata().name() == name && is_beside_it(each);
    });
    if (last != all.rend()) *out.Add() = *last;
  };
  workload.set_new_namespace(files.namespaces.contains(workload.namespace_()));
  for (const k8s::PersistentVolumeClaim& claim : files.claims) {
    if (is_beside_it(claim)) *workload.add_new_claims() = claim;
  }
  for (const auto& entry : workload.pod_template().spec().resource_claims()) {
    add_last(files.resource_claims, entry.resource_claim_name(),
             *workload.mutable_new_resource_claims());
    add_last(files.resource_claim_templates, entry.resource_claim_template_name(),
             *workload.mutable_new_resource_claim_templates());
  }
}

}  // namespace plimsoll::internal
