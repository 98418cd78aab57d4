#include "estimator_core/rules/set_aside.h"

#include "absl/functional/function_ref.h"

namespace plimsoll::internal {
namespace {

// One tenant may have any number of them, and an answer must stay short.
bool NoteThoseThat(const Snapshot& snapshot, const SetAside::Key& first,
                   absl::FunctionRef<bool(const SetAside&)> matters,
                   std::vector<std::string>& not_modelled) {
  constexpr int kMostNames = 5;
  const auto& [kind, name_space, name] = first;
  int count = 0;
  for (auto entry = snapshot.set_aside->lower_bound(first);
       entry != snapshot.set_aside->end() && count <= kMostNames; ++entry) {
    const SetAside& object = entry->second;
    if (object.kind != kind || (!name_space.empty() && object.name_space != name_space) ||
        (!name.empty() && object.name != name)) {
      break;
    }
    if (!matters(object)) continue;
    not_modelled.push_back(++count <= kMostNames ? object.Describe()
                                                 : absl::StrCat("more ", NamesOf(kind).plural,
                                                                " that cannot be read"));
  }
  return count > 0;
}

}  // namespace

bool NoteSetAside(const Snapshot& snapshot, Kind kind, const std::string& name_space,
                  const std::string& name, std::vector<std::string>& not_modelled) {
  return !snapshot.set_aside->empty() &&
         NoteThoseThat(
             snapshot, {kind, name_space, name}, [](const SetAside& /*object*/) { return true; },
             not_modelled);
}

void NoteSetAsideOn(const Snapshot& snapshot, const NodeSet& nodes,
                    std::vector<std::string>& not_modelled) {
  NoteSetAside(snapshot, Kind::kNode, "", "", not_modelled);
  const auto matters = [&](const SetAside& pod) {
    if (!pod.node) return true;
    const auto node = snapshot.nodes->by_name->find(*pod.node);
    return node != snapshot.nodes->by_name->end() && nodes.Contains(node->second);
  };
  NoteThoseThat(snapshot, {Kind::kPod, "", ""}, matters, not_modelled);
}

}  // namespace plimsoll::internal
