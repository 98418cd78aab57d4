#include "kube/files/workload_file.h"

#include <filesystem>
#include <set>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "estimator_core/base/errors.h"
#include "kube/convert/schema.h"
#include "kube/convert/workloads.h"
#include "kube/files/bind.h"
#include "kube/files/check_fields.h"
#include "kube/files/manifests.h"

namespace plimsoll::kube {
namespace {

absl::StatusOr<v1::Workload> Read(Kind kind, const Manifest& manifest) {
  return ReadWorkload(
      kind, [&](google::protobuf::Message& message) { return Bind(manifest.body, message); });
}

bool IsHelmTest(const Manifest& manifest) {
  const YamlNode* metadata = manifest.body.Find("metadata");
  const YamlNode* annotations = metadata != nullptr ? metadata->Find("annotations") : nullptr;
  return annotations != nullptr && absl::StartsWith(annotations->TextOf("helm.sh/hook"), "test");
}

absl::Status Add(const Manifest& manifest, WorkloadFiles& out) {
  const std::optional<Kind> known = FindKind(manifest.group, manifest.kind);
  if (known == Kind::kPersistentVolumeClaim) return Bind(manifest.body, out.claims.emplace_back());
  if (known == Kind::kLimitRange || known == Kind::kResourceQuota ||
      known == Kind::kPriorityClass || known == Kind::kRuntimeClass ||
      known == Kind::kStorageClass || (manifest.group == "apps" && manifest.kind == "DaemonSet")) {
    out.skipped_kinds.insert(manifest.kind);
  }
  // A custom kind's group has a dot, and it may have any name.
  if (manifest.group.find('.') != std::string::npos) return absl::OkStatus();
  for (const Kind kind : kWorkloadKinds) {
    const KindNames& names = NamesOf(kind);
    if (!LooksLike(manifest.kind, names.kind)) continue;
    if (manifest.kind != names.kind || manifest.group != names.group) {
      return ErrorAtLine(manifest.body.line, absl::StrCat("did you mean kind: ", names.kind,
                                                          " with apiVersion: ", names.group,
                                                          names.group.empty() ? "" : "/", "v1?"));
    }
    PLIMSOLL_RETURN_IF_ERROR(CheckFields(manifest.body, *NewMessageFor(kind)->GetDescriptor()));
    PLIMSOLL_ASSIGN_OR_RETURN(v1::Workload workload, Read(kind, manifest));
    // The estimator checks this too, but cannot say where in the file the fault is.
    PLIMSOLL_RETURN_IF_ERROR(InManifest(manifest, CheckWorkload(kind, workload)));
    out.workloads.push_back({kind, std::move(workload), IsHelmTest(manifest)});
  }
  return absl::OkStatus();
}

absl::StatusOr<std::set<std::string>> FilesAt(const std::string& path) {
  namespace fs = std::filesystem;
  std::error_code error;
  if (path == "-" || !fs::is_directory(path, error)) return std::set{path};
  std::set<std::string> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(path, error)) {
    const fs::path extension = entry.path().extension();
    if (extension == ".yaml" || extension == ".yml" || extension == ".json")
      files.insert(entry.path());
  }
  if (error) return absl::ErrnoToStatus(error.value(), "cannot read " + Quoted(path));
  return files;
}

}  // namespace

absl::Status LoadWorkloads(const std::string& path, WorkloadFiles& out) {
  PLIMSOLL_ASSIGN_OR_RETURN(const std::set<std::string> files, FilesAt(path));
  for (const std::string& file : files) {
    PLIMSOLL_RETURN_IF_ERROR(
        ForEachManifest(file, [&](const Manifest& manifest) { return Add(manifest, out); }));
  }
  return absl::OkStatus();
}

absl::StatusOr<v1::Workload> FindWorkloadInFile(const std::string& path, Kind kind,
                                                const std::string& name_space,
                                                const std::string& name) {
  absl::StatusOr<v1::Workload> found = absl::NotFoundError("");
  PLIMSOLL_RETURN_IF_ERROR(ForEachManifest(path, [&](const Manifest& manifest) {
    const YamlNode* metadata = manifest.body.Find("metadata");
    if (FindKind(manifest.group, manifest.kind) != kind || metadata == nullptr)
      return absl::OkStatus();
    const absl::string_view own = metadata->TextOf("namespace");
    if (metadata->TextOf("name") != name || (own.empty() ? "default" : own) != name_space)
      return absl::OkStatus();
    found = Read(kind, manifest);
    return found.status();
  }));
  return found;
}

}  // namespace plimsoll::kube
