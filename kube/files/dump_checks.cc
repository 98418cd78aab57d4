#include "kube/files/dump_checks.h"

#include "absl/hash/hash.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "estimator_core/base/errors.h"
#include "kube/files/unknown_kinds.h"

namespace plimsoll::kube {
namespace {

size_t HashOfTree(const YamlNode& tree) {
  size_t hash = absl::HashOf(tree.text);
  for (const YamlNode* item : tree.items) hash = absl::HashOf(hash, HashOfTree(*item));
  // A sum, so that the order of the keys makes no difference.
  for (const auto& [key, value] : tree.fields) hash += absl::HashOf(key, HashOfTree(*value));
  return hash;
}

}  // namespace

void DumpChecks::Names::Use(absl::string_view name, const Manifest& user) {
  if (name.empty()) return;
  if (const auto [entry, is_new] = users_.try_emplace(name); is_new) entry->second = user.Title();
}

std::map<std::string, std::string> DumpChecks::Names::Missing() const {
  std::map<std::string, std::string> missing;
  for (const auto& entry : users_) {
    if (!entry.second.empty()) missing.insert(entry);
  }
  return missing;
}

void DumpChecks::Note(const char* topic, const std::string& text) {
  auto& [first, count] = signs_[topic];
  if (count++ == 0) first = text;
}

void DumpChecks::Add(const Manifest& manifest, std::optional<Kind> kind) {
  // `kubectl get` prints a plain List.
  if (manifest.kind == "EventList" && !signs_.contains("cluster-info")) {
    Note(
        "cluster-info",
        "a `kubectl cluster-info dump` has no quotas, LimitRanges, classes or volumes, and without "
        "-A it has the pods of two namespaces only; counts may be too high");
  }
  if (!kind) {
    if (absl::EndsWith(manifest.kind, "List")) return;
    if (const std::optional<Kind> meant = NearMissOf(manifest, kAllKinds)) {
      Note("kind",
           absl::StrCat("the snapshot's ", manifest.Title(), " is left out; ", Suggest(*meant)));
    }
    return;
  }
  NoteIfTwice(manifest, *kind);
  if (kind == Kind::kPod) AddPod(manifest);
  if (kind == Kind::kNamespace) {
    has_namespaces_ = true;
    namespaces_.Define(manifest.name());
  } else if (kind == Kind::kNode) {
    has_nodes_ = true;
    nodes_.Define(manifest.name());
    const YamlNode& status = manifest.body.At("status");
    if (status.At("allocatable").fields.empty() && status.At("capacity").fields.empty()) {
      Note("node",
           absl::StrCat("the snapshot's ", manifest.Title(),
                        " has no status.allocatable, so it takes no pod; is the file whole?"));
    }
  }
}

void DumpChecks::AddPod(const Manifest& pod) {
  const YamlNode& spec = pod.body.At("spec");
  const YamlNode& status = pod.body.At("status");
  // The API server gives every pod a UID and a status, which kubectl prints last. A person who
  // writes a pod that waits for a node may give it a status only.
  const bool is_stored = !pod.body.At("metadata").TextOf("uid").empty();
  const bool lacks_containers = spec.At("containers").items.empty();
  const bool lacks_status = status.fields.empty();
  if (is_stored ? lacks_containers || lacks_status : lacks_containers && lacks_status) {
    Note("pod", absl::StrCat("the snapshot's ", pod.Title(), " has no ",
                             lacks_containers ? "containers" : "status", "; is the file whole?"));
  }
  if (status.TextOf("phase") != "Succeeded" && status.TextOf("phase") != "Failed")
    nodes_.Use(spec.TextOf("nodeName"), pod);
  if (is_stored) namespaces_.Use(pod.name_space(), pod);
}

void DumpChecks::NoteIfTwice(const Manifest& manifest, Kind kind) {
  const YamlNode& metadata = manifest.body.At("metadata");
  const absl::string_view stored_version = metadata.TextOf("resourceVersion");
  const size_t version = stored_version.empty()
                             ? HashOfTree(manifest.body)
                             : absl::HashOf(metadata.TextOf("uid"), stored_version);
  const absl::string_view home = manifest.name_space() == "default" ? "" : manifest.name_space();
  const auto [known, is_new] =
      versions_.try_emplace(absl::HashOf(kind, home, manifest.name()), version);
  if (std::exchange(known->second, version) == version) return;
  Note("twice", absl::StrCat("the snapshot has ", manifest.Title(),
                             " twice, and the two differ; the later one counts"));
}

std::vector<std::string> DumpChecks::Warnings() && {
  if (has_nodes_) {
    for (const auto& [node, pod] : nodes_.Missing()) {
      Note("missing node", absl::StrCat("the snapshot lacks node ", Quoted(node), " of ", pod,
                                        ", so no count heeds that node or its pods"));
    }
  }
  if (has_namespaces_) {
    for (const auto& [name_space, pod] : namespaces_.Missing()) {
      Note("missing namespace",
           absl::StrCat("the snapshot lacks namespace ", Quoted(name_space), " of ", pod));
    }
  }
  std::vector<std::string> warnings;
  for (const auto& [topic, sign] : signs_) {
    const auto& [first, count] = sign;
    warnings.push_back(count == 1 ? first
                                  : absl::StrCat(first, " (and ", count - 1, " more such)"));
  }
  return warnings;
}

}  // namespace plimsoll::kube
