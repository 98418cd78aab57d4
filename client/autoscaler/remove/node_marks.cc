#include "client/autoscaler/remove/node_marks.h"

#include "absl/strings/str_cat.h"

namespace plimsoll::autoscaler {
namespace {

using kube::ApiJson;

absl::Status EditNode(kube::JsonApi& api, const NodeView& node,
                      absl::FunctionRef<void(ApiJson&)> edit) {
  return api.Edit(NodePath(node), [&](ApiJson& object) {
    if (kube::TextAt(object, {"metadata", "uid"}) != node.uid())
      return absl::NotFoundError("the node has been replaced");
    edit(object);
    return absl::OkStatus();
  });
}

auto IsTaint(const char* key) {
  return [key](const ApiJson& taint) { return kube::TextAt(taint, {"key"}) == key; };
}

// Both return whether they changed it.
bool AddTaint(ApiJson& node, const char* key, const char* effect, absl::Time now) {
  if (std::ranges::any_of(kube::ItemsAt(node, {"spec", "taints"}), IsTaint(key))) return false;
  node["spec"]["taints"].push_back(
      {{"key", key}, {"value", absl::StrCat(absl::ToUnixSeconds(now))}, {"effect", effect}});
  return true;
}

bool RemoveTaint(ApiJson& node, const char* key) {
  ApiJson::array_t taints = kube::ItemsAt(node, {"spec", "taints"});
  if (std::erase_if(taints, IsTaint(key)) == 0) return false;
  node["spec"]["taints"] = taints;
  return true;
}

}  // namespace

std::string NodePath(const NodeView& node) {
  return kube::ObjectPath("v1", "", "nodes", node.name());
}

absl::Status MarkAsCandidate(kube::JsonApi& api, const NodeView& node, absl::Time now) {
  return EditNode(api, node, [&](ApiJson& object) {
    AddTaint(object, scaling::kDeletionCandidateTaint, "PreferNoSchedule", now);
  });
}

absl::Status MarkForDeletion(kube::JsonApi& api, const NodeView& node, bool cordons,
                             absl::Time now) {
  return EditNode(api, node, [&](ApiJson& object) {
    if (!AddTaint(object, scaling::kToBeDeletedTaint, "NoSchedule", now)) return;
    if (kube::At(object, {"metadata", "annotations"}).is_object())
      object["metadata"]["annotations"].erase(kDeletionAnnotation);
    const bool adds_cordon = cordons && kube::At(object, {"spec", "unschedulable"}) != true;
    object["metadata"]["annotations"][kRemovalAnnotation] = adds_cordon ? "cordoned" : "tainted";
    if (adds_cordon) object["spec"]["unschedulable"] = true;
  });
}

absl::Status NoteDeletion(kube::JsonApi& api, const NodeView& node, const char* step) {
  return EditNode(api, node, [&](ApiJson& object) {
    object["metadata"]["annotations"][kDeletionAnnotation] = step;
  });
}

absl::Status ClearMarks(kube::JsonApi& api, const NodeView& node, bool cordons,
                        bool even_if_asked) {
  return EditNode(api, node, [&](ApiJson& object) {
    if (!kube::At(object, {"metadata", "annotations", kDeletionAnnotation}).is_null()) {
      if (!even_if_asked) return;
      object["metadata"]["annotations"].erase(kDeletionAnnotation);
    }
    RemoveTaint(object, scaling::kDeletionCandidateTaint);
    if (!RemoveTaint(object, scaling::kToBeDeletedTaint)) return;
    const std::string ours = kube::TextAt(object, {"metadata", "annotations", kRemovalAnnotation});
    if (ours.empty() ? cordons : ours == "cordoned") object["spec"].erase("unschedulable");
    if (!ours.empty()) object["metadata"]["annotations"].erase(kRemovalAnnotation);
  });
}

absl::Status ClearCandidateMark(kube::JsonApi& api, const NodeView& node) {
  return EditNode(api, node,
                  [](ApiJson& object) { RemoveTaint(object, scaling::kDeletionCandidateTaint); });
}

}  // namespace plimsoll::autoscaler
