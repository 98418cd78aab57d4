#include "kube/kinds/objects.h"

#include <algorithm>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "estimator_core/base/errors.h"
#include "kube/files/bind.h"

namespace plimsoll::kube {
namespace {

bool IsSavedWorkload(const Manifest& manifest) {
  return manifest.group == "plimsoll" && manifest.kind == kSavedWorkloadKind;
}

}  // namespace

KeptObject KeptObject::From(const Manifest& manifest) {
  constexpr size_t kFirstBlock = 4096;
  const auto arena = std::make_shared<NodeArena>(kFirstBlock);
  KeptObject object{.type = {manifest.group, manifest.kind},
                    .name_space = std::string(manifest.name_space()),
                    .name = std::string(manifest.name()),
                    .is_saved = IsSavedWorkload(manifest),
                    .body = {arena, arena->Keep(manifest.body)}};
  if (object.is_saved) {
    const YamlNode& of = manifest.body.At("of");
    object.type = {std::string(of.TextOf("group")), std::string(of.TextOf("kind"))};
  }
  return object;
}

KeptObject KeptObject::From(const GroupKind& type, const ApiJson& object) {
  NodeArena arena;
  return From({type.group, type.kind, *NodeOf(object, arena)});
}

absl::StatusOr<KeptObject> ObjectSource::Get(const GroupKind& type, const std::string& name_space,
                                             const std::string& name) {
  PLIMSOLL_ASSIGN_OR_RETURN(std::vector<KeptObject> found, List({type, name_space, name}));
  if (!found.empty()) return std::move(found.front());
  return absl::NotFoundError(
      absl::StrCat("there is no ", FullNameOf(type), " ", Quoted(name),
                   name_space.empty() ? "" : " in namespace " + Quoted(name_space)));
}

void ObjectStore::Add(KeptObject object) {
  if (object.name_space.empty()) object.name_space = "default";
  KeptObject& kept =
      objects_[{object.type.group, object.type.kind, object.name_space, object.name}];
  kept = std::move(object);
}

void ObjectStore::AddIfOfUse(const Manifest& manifest, const KindTable& table) {
  if (IsSavedWorkload(manifest) || MayBeReferredTo(manifest) ||
      (absl::StrContains(manifest.group, '.') &&
       table.Find({manifest.group, manifest.kind}) != nullptr))
    Add(KeptObject::From(manifest));
}

absl::StatusOr<std::vector<KeptObject>> ObjectStore::List(const ObjectQuery& query) {
  const bool is_one = !query.name_space.empty() && !query.name.empty();
  std::vector<KeptObject> found;
  for (auto next = objects_.lower_bound(
           {query.type.group, query.type.kind, query.name_space, is_one ? query.name : ""});
       next != objects_.end() && next->second.type == query.type; ++next) {
    const KeptObject& object = next->second;
    if (!query.name_space.empty() && object.name_space != query.name_space) break;
    const YamlNode& labels = object.body->At("metadata").At("labels");
    const auto has = [&](const auto& label) { return labels.TextOf(label.first) == label.second; };
    if ((query.name.empty() || object.name == query.name) && std::ranges::all_of(query.labels, has))
      found.push_back(object);
    if (is_one) break;
  }
  return found;
}

absl::StatusOr<std::vector<KeptObject>> ObjectChain::List(const ObjectQuery& query) {
  absl::StatusOr<std::vector<KeptObject>> found = first_.List(query);
  return found.ok() && found->empty() ? second_.List(query) : found;
}

bool MayBeReferredTo(const Manifest& manifest) {
  const std::string& kind = manifest.kind;
  if (manifest.group == "apps") {
    return kind == "Deployment" || kind == "StatefulSet" ||
           (kind == "ReplicaSet" &&
            manifest.body.At("metadata").At("ownerReferences").items.empty());
  }
  return (manifest.group.empty() && kind == "PodTemplate") ||
         (manifest.group == "kueue.x-k8s.io" && kind == "Topology") ||
         (manifest.group == "trainer.kubeflow.org" &&
          (kind == "TrainingRuntime" || kind == "ClusterTrainingRuntime"));
}

}  // namespace plimsoll::kube
