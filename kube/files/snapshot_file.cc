#include "kube/files/snapshot_file.h"

#include <algorithm>
#include <set>

#include "estimator_core/base/errors.h"
#include "estimator_core/snapshot/cluster_state.h"
#include "kube/convert/cluster_objects.h"
#include "kube/files/bind.h"
#include "kube/files/manifests.h"

namespace plimsoll::kube {

absl::StatusOr<std::shared_ptr<const Snapshot>> LoadSnapshotFile(const std::string& path,
                                                                 absl::Span<const Kind> kinds) {
  ClusterState state;
  std::set<Kind> seen;
  PLIMSOLL_RETURN_IF_ERROR(ForEachManifest(path, [&](const Manifest& manifest) {
    const std::optional<Kind> kind = FindKind(manifest.group, manifest.kind);
    if (!kind || std::ranges::find(kinds, *kind) == kinds.end()) return absl::OkStatus();
    absl::StatusOr<ClusterObject> object = ReadClusterObject(
        *kind, [&](google::protobuf::Message& message) { return Bind(manifest.body, message); });
    if (!object.ok()) return InManifest(manifest, object.status());
    seen.insert(*kind);
    state.AddToList(*std::move(object));
    return absl::OkStatus();
  }));
  for (const Kind kind : seen) state.FinishList(kind);
  return state.Publish();
}

std::vector<std::string> GapsIn(const Snapshot& loaded) {
  if (!loaded.Lists(Kind::kNode)) return {"the snapshot holds no nodes, so nothing fits"};
  if (!loaded.Lists(Kind::kPod))
    return {"the snapshot holds no pods, so every node counts as empty"};
  return {};
}

}  // namespace plimsoll::kube
