#include "kube/kinds/cluster_sources.h"

#include "absl/strings/str_join.h"
#include "estimator_core/base/errors.h"
#include "kube/files/snapshot_file.h"

namespace plimsoll::kube {

absl::StatusOr<std::vector<KeptObject>> LiveObjects::List(const ObjectQuery& query) {
  std::vector<KeptObject> found;
  // No object has such a name, and it must not get into a selector.
  if ((!query.name.empty() && !IsName(query.name)) ||
      (!query.name_space.empty() && !IsName(query.name_space)))
    return found;
  const absl::StatusOr<Discovery::Resource> resource = discovery_.Find(query.type);
  if (absl::IsNotFound(resource.status())) return found;
  PLIMSOLL_RETURN_IF_ERROR(WithContext("cannot find " + FullNameOf(query.type), resource.status()));
  const absl::Status status = api_->List(
      CollectionPath(resource->api_version, query.name_space, resource->plural),
      absl::StrJoin(query.labels, ",", absl::PairFormatter("=")),
      [&](const ApiJson& item) {
        found.push_back(KeptObject::From(query.type, item));
        return absl::OkStatus();
      },
      query.name.empty() ? "" : "metadata.name=" + query.name);
  PLIMSOLL_RETURN_IF_ERROR(WithContext("cannot list " + resource->plural, status));
  return found;
}

absl::StatusOr<std::vector<KeptObject>> DumpObjects::List(const ObjectQuery& query) {
  if (!CanBeReadAgain(paths_))
    return absl::InvalidArgumentError("this reads --snapshot twice, so that cannot be a pipe");
  std::optional<std::string> pods_in;
  if (query.type == GroupKind{"", "Pod"}) pods_in = query.name_space;
  if (read_.contains(pods_in)) return store_.List(query);
  PLIMSOLL_RETURN_IF_ERROR(
      ForEachInDump(paths_, [&](const std::string& /*file*/, const Manifest& manifest) {
        const absl::string_view own = manifest.name_space();
        if (!pods_in) {
          store_.AddIfOfUse(manifest, *table_);
        } else if (manifest.kind == "Pod" && (own.empty() ? "default" : own) == *pods_in) {
          store_.Add(KeptObject::From(manifest));
        }
        return absl::OkStatus();
      }));
  read_.insert(pods_in);
  return store_.List(query);
}

}  // namespace plimsoll::kube
