#include "kube/files/snapshot_file.h"

#include <algorithm>
#include <set>

#include "absl/strings/str_split.h"
#include "estimator_core/base/errors.h"
#include "kube/files/bind.h"
#include "kube/files/manifests.h"
#include "kube/watch/state_sink.h"

namespace plimsoll::kube {
namespace {

absl::Status ReadListAnnotations(const YamlNode& list, std::set<std::string>& hidden) {
  const YamlNode* metadata = list.Find("metadata");
  const YamlNode* annotations = metadata != nullptr ? metadata->Find("annotations") : nullptr;
  if (annotations == nullptr || annotations->Find(kFormatAnnotation) == nullptr)
    return absl::OkStatus();
  if (annotations->TextOf(kFormatAnnotation) != kSnapshotFormat) {
    return ErrorAtLine(annotations->line, "a newer Plimsoll saved this snapshot");
  }
  hidden = absl::StrSplit(annotations->TextOf(kHiddenAnnotation), ',');
  return absl::OkStatus();
}

// Other ConfigMaps are of no use, and may hold anything.
bool IsExpanderPriorities(const YamlNode& config) {
  const YamlNode* metadata = config.Find("metadata");
  return metadata != nullptr && metadata->TextOf("name") == ExpanderPriorities::kName;
}

}  // namespace

absl::Status ReadDump(const std::string& path, absl::Span<const Kind> kinds, ObjectSink& sink,
                      const std::function<absl::Status(const Manifest&)>& also) {
  bool is_empty = true;
  std::set<Kind> seen;
  std::set<std::string> hidden;
  PLIMSOLL_RETURN_IF_ERROR(ForEachManifest(path, [&](const Manifest& manifest) {
    is_empty = false;
    if (manifest.kind == "List") return ReadListAnnotations(manifest.body, hidden);
    if (absl::Status taken = also ? also(manifest) : absl::OkStatus(); !taken.ok()) return taken;
    const std::optional<Kind> kind = FindKind(manifest.group, manifest.kind);
    if (!kind || std::ranges::find(kinds, *kind) == kinds.end()) return absl::OkStatus();
    if (kind == Kind::kConfigMap && !IsExpanderPriorities(manifest.body)) return absl::OkStatus();
    seen.insert(*kind);
    return InManifest(manifest, sink.AddToList(*kind, [&](auto& message) {
      return Bind(manifest.body, message);
    }));
  }));
  if (is_empty) return absl::InvalidArgumentError(path + ": holds no Kubernetes object");
  for (const Kind kind : kinds) {
    if (seen.contains(kind)) {
      sink.FinishList(kind);
    } else if (hidden.contains(std::string(NamesOf(kind).plural))) {
      sink.Hide(kind);
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<std::shared_ptr<const Snapshot>> LoadSnapshotFile(const std::string& path,
                                                                 absl::Span<const Kind> kinds) {
  StateSink sink;
  PLIMSOLL_RETURN_IF_ERROR(ReadDump(path, kinds, sink));
  return sink.Publish();
}

std::vector<std::string> GapsIn(const Snapshot& loaded, absl::Span<const Kind> wanted) {
  if (!loaded.Lists(Kind::kNode) && std::ranges::count(wanted, Kind::kNode) > 0)
    return {"the snapshot holds no nodes, so nothing fits"};
  if (!loaded.Lists(Kind::kPod))
    return {"the snapshot holds no pods, so every node counts as empty"};
  return {};
}

}  // namespace plimsoll::kube
