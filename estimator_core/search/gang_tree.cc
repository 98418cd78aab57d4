#include "estimator_core/search/gang_tree.h"

#include <algorithm>
#include <map>
#include <tuple>

namespace plimsoll::internal {
namespace {

void PutLargestFirst(const Trial& trial, GangTree& tree) {
  for (GangTree& each : tree.narrower) PutLargestFirst(trial, each);
  std::ranges::sort(tree.narrower, {}, [](const GangTree& each) {
    return std::tuple(-each.Size(), each.AllPods().front().pod_class);
  });
  // The pods with the fewest places to go must not find them taken.
  std::map<ClassId, int64_t> places;
  for (const auto& [id, pods] : tree.members) {
    PodClass anywhere{trial[id].footprint, trial[id].eligible};
    anywhere.eligible.Grow(trial.room().slots());
    places[id] = trial.room().Count(anywhere);
  }
  std::ranges::sort(tree.members, {}, [&](const Wanted& each) {
    return std::pair(places[each.pod_class], each.pod_class);
  });
}

}  // namespace

std::vector<Wanted> GangTree::AllPods() const {
  std::vector<Wanted> all = members;
  for (const GangTree& each : narrower) {
    for (const auto& [id, pods] : each.AllPods()) all.push_back({id, pods * each.copies});
  }
  return all;
}

int64_t GangTree::Size() const {
  int64_t size = 0;
  for (const Wanted& each : AllPods()) size += each.pods;
  return size;
}

bool GangTree::HasExclusive() const {
  return !exclusive_among.empty() || std::ranges::any_of(narrower, &GangTree::HasExclusive);
}

GangTree GangsOf(const Trial& trial, absl::Span<const Wanted> wanted) {
  GangTree root;
  for (auto [id, pods] : wanted) {
    GangTree* tree = &root;
    for (const Gang& gang : trial.PodOf(id).spec.gangs) {
      // A quota may leave a plan only a part of a group, which is of no use.
      const int64_t copies = pods / gang.pods;
      auto own = std::ranges::find_if(tree->narrower, [&](const GangTree& each) {
        return !gang.name.empty() && each.name == gang.name;
      });
      if (own == tree->narrower.end())
        own = tree->narrower.insert(own,
                                    {gang.topology_keys, gang.exclusive_among, gang.name, copies});
      own->copies = std::min(own->copies, copies);
      tree = &*own;
      pods = gang.pods;
    }
    tree->members.push_back({id, pods});
  }
  PutLargestFirst(trial, root);
  return root;
}

}  // namespace plimsoll::internal
