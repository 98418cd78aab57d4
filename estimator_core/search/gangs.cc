#include "estimator_core/search/gangs.h"

#include <algorithm>
#include <memory>

#include "absl/strings/str_join.h"
#include "estimator_core/base/words.h"
#include "estimator_core/resources/saturating.h"
#include "estimator_core/search/first_fit.h"

namespace plimsoll::internal {

// Places a gang's groups on some nodes, domain after domain. Room only shrinks meanwhile, so a
// domain that has failed once is not tried again.
class GangPlacer::Domains {
 public:
  Domains(GangPlacer& placer, const GangTree& gang, const std::vector<Slot>& nodes);

  bool PlaceGroup();
  Miss WhyNot();

 private:
  struct Domain {
    std::vector<Slot> nodes;
    // A bound on how many more it holds of the group's most numerous class.
    int64_t room = 0;
    std::string exclusive_key;
  };

  int64_t RoomOn(Slot slot) const;
  bool IsTaken(const Domain& domain) const { return placer_.taken_.contains(domain.exclusive_key); }
  std::string NameOf(const Domain& domain) const;

  GangPlacer& placer_;
  const GangTree& gang_;
  Wanted lead_;
  // The fullest first.
  std::vector<Domain> domains_;
  size_t next_ = 0;
  std::unique_ptr<Filler> filler_;
};

// Places a gang's groups in one domain. It is of no more use once a group has failed.
class GangPlacer::Filler {
 public:
  Filler(GangPlacer& placer, const GangTree& gang, const std::vector<Slot>& nodes)
      : placer_(placer), gang_(gang), nodes_(nodes) {
    narrower_.reserve(gang.narrower.size());
    for (const GangTree& each : gang.narrower) narrower_.emplace_back(placer, each, nodes);
    for (const Wanted& each : gang.members)
      searches_.emplace_back(placer.trial_, each.pod_class, nodes);
  }

  // Returns how many of the group's pods found no node. Unless `miss` is null, it goes on after the
  // first of those, and says why that one did.
  int64_t PlaceGroup(std::optional<Miss>* miss) {
    int64_t unplaced = 0;
    for (size_t i = 0; i < narrower_.size(); ++i) {
      int64_t left = gang_.narrower[i].copies;
      while (left > 0 && narrower_[i].PlaceGroup()) --left;
      if (left == 0) continue;
      unplaced += left * gang_.narrower[i].Size();
      if (miss == nullptr) return unplaced;
      if (!*miss) *miss = narrower_[i].WhyNot();
    }
    PlaceMembers();
    for (size_t i = 0; i < left_.size(); ++i) {
      unplaced += left_[i];
      if (left_[i] > 0 && miss != nullptr && !*miss) *miss = {WhyNot(gang_.members[i].pod_class)};
    }
    return unplaced;
  }

 private:
  // With pod affinity, one class may have to wait for another.
  void PlaceMembers() {
    left_.clear();
    for (const Wanted& each : gang_.members) left_.push_back(each.pods);
    for (bool progressed = true; std::exchange(progressed, false);) {
      for (size_t i = 0; i < left_.size(); ++i) {
        if (left_[i] == 0) continue;
        if (std::ranges::any_of(placer_.trial_.RulesOf(gang_.members[i].pod_class),
                                &DomainRule::is_join))
          searches_[i].Rewind();
        const int64_t placed = searches_[i].Place(left_[i], placer_.log_, placer_.should_stop_);
        left_[i] -= placed;
        progressed |= placed > 0;
      }
    }
  }

  Reason WhyNot(ClassId id) {
    Trial& trial = placer_.trial_;
    for (const Slot slot : nodes_) {
      const DomainRule* rule =
          trial.HasRoom(trial[id], slot) ? RuleAgainst(trial.RulesOf(id), slot) : nullptr;
      if (rule != nullptr) return rule->reason;
    }
    return trial.WhyNoRoom(id, nodes_);
  }

  GangPlacer& placer_;
  const GangTree& gang_;
  const std::vector<Slot>& nodes_;
  std::vector<Domains> narrower_;
  std::vector<FirstFit> searches_;
  std::vector<int64_t> left_;
};

GangPlacer::Domains::Domains(GangPlacer& placer, const GangTree& gang,
                             const std::vector<Slot>& nodes)
    : placer_(placer), gang_(gang), lead_(std::ranges::max(gang.AllPods(), {}, &Wanted::pods)) {
  using Path = absl::InlinedVector<int64_t, 4>;
  std::vector<const Topology*> topologies;
  topologies.reserve(gang.topology_keys.size());
  for (const std::string& key : gang.topology_keys)
    topologies.push_back(&placer.trial_.context().ByLabel(key));
  absl::flat_hash_map<Path, size_t> positions;
  Path path;
  for (const Slot slot : nodes) {
    path.clear();
    for (const Topology* topology : topologies) path.push_back(placer.DomainOf(*topology, slot));
    if (std::ranges::any_of(path, [](int64_t domain) { return domain < 0; })) continue;
    const auto [position, is_new] = positions.try_emplace(path, domains_.size());
    Domain& domain = is_new ? domains_.emplace_back() : domains_[position->second];
    if (is_new && !gang.exclusive_among.empty()) {
      domain.exclusive_key =
          absl::StrCat(gang.exclusive_among, "\n", absl::StrJoin(gang.topology_keys, ","), "\n",
                       absl::StrJoin(path, ","));
    }
    domain.nodes.push_back(slot);
    domain.room += RoomOn(slot);
  }
  std::ranges::sort(domains_, {},
                    [](const Domain& each) { return std::pair(each.room, each.nodes[0]); });
}

int64_t GangPlacer::Domains::RoomOn(Slot slot) const {
  const Trial& trial = placer_.trial_;
  const Trial::Class& pods = trial[lead_.pod_class];
  if (!trial.HasRoom(pods, slot)) return 0;
  int64_t room = kMaxCount;
  for (const Trial::Need& need : pods.needs)
    room = std::min(room, trial.Free(need.column, slot) / need.amount);
  return room;
}

bool GangPlacer::Domains::PlaceGroup() {
  for (; next_ < domains_.size() && !placer_.should_stop_(); ++next_, filler_.reset()) {
    Domain& domain = domains_[next_];
    if (domain.room < lead_.pods || IsTaken(domain)) continue;
    if (filler_ == nullptr) filler_ = std::make_unique<Filler>(placer_, gang_, domain.nodes);
    Attempt attempt(placer_);
    if (filler_->PlaceGroup(nullptr) > 0) continue;
    attempt.Keep();
    domain.room -= lead_.pods;
    if (!domain.exclusive_key.empty()) {
      placer_.taken_.insert(domain.exclusive_key);
      placer_.taken_in_order_.push_back(domain.exclusive_key);
    }
    return true;
  }
  return false;
}

std::string GangPlacer::Domains::NameOf(const Domain& domain) const {
  const Trial& trial = placer_.trial_;
  return absl::StrJoin(gang_.topology_keys, ",", [&](std::string* name, const std::string& key) {
    absl::StrAppend(name, key, "=", trial.NodeAt(domain.nodes[0]).labels.Find(key).value_or(""));
  });
}

GangPlacer::Miss GangPlacer::Domains::WhyNot() {
  const std::string keys = absl::StrJoin(gang_.topology_keys, ",");
  std::vector<const Domain*> open;
  for (const Domain& domain : domains_) {
    if (!IsTaken(domain)) open.push_back(&domain);
  }
  if (open.empty()) {
    return {{"gang", keys,
             domains_.empty() ? "a lack of nodes with the label " + keys
                              : absl::StrCat("exclusive topology: each ", keys, " has a group")}};
  }
  // The bound says which domains are worth a closer look.
  constexpr size_t kMostExamined = 16;
  std::ranges::sort(open, {},
                    [](const Domain* each) { return std::pair(-each->room, each->nodes[0]); });
  open.resize(std::min(open.size(), kMostExamined));
  ClosestDomain closest{.pods = gang_.Size(), .room_for = -1};
  for (const Domain* domain : open) {
    const Attempt attempt(placer_);
    std::optional<Miss> miss;
    const int64_t unplaced = Filler(placer_, gang_, domain->nodes).PlaceGroup(&miss);
    if (gang_.topology_keys.empty()) return miss.value_or(Miss());
    if (closest.pods - unplaced > closest.room_for)
      closest = {NameOf(*domain), closest.pods, closest.pods - unplaced,
                 miss.value_or(Miss()).reason};
  }
  return {{"gang", keys,
           absl::StrCat("the room for ", Counted(closest.pods, "pod"),
                        " within one domain: ", closest.domain, " comes closest, with room for ",
                        closest.room_for, ", limited by ", closest.lacks.message)},
          closest};
}

GangPlacer::Attempt::~Attempt() {
  if (is_kept_) return;
  placer_.log_.resize(placements_);
  for (; placer_.taken_in_order_.size() > domains_; placer_.taken_in_order_.pop_back())
    placer_.taken_.erase(placer_.taken_in_order_.back());
}

int64_t GangPlacer::DomainOf(const Topology& topology, Slot slot) const {
  const Slot origin = trial_.added().OriginOf(slot);
  const int32_t domain = topology.domain_of[origin];
  return topology.is_per_node && origin != slot && domain >= 0 ? int64_t{topology.domains} + slot
                                                               : domain;
}

int64_t GangPlacer::Place(const GangTree& gang, int64_t groups, const std::vector<Slot>& nodes) {
  Domains domains(*this, gang, nodes);
  int64_t placed = 0;
  while (placed < groups && domains.PlaceGroup()) ++placed;
  return placed;
}

GangPlacer::Miss GangPlacer::WhyNot(const GangTree& gang, const std::vector<Slot>& nodes) {
  return Domains(*this, gang, nodes).WhyNot();
}

std::vector<Slot> GangPlacer::BesideNew(const GangTree& gang, size_t node_template,
                                        const std::vector<Slot>& nodes) {
  std::vector<Slot> beside = nodes;
  for (const std::string& key : gang.topology_keys) {
    const Topology& topology = trial_.context().ByLabel(key);
    const int64_t own = DomainOf(topology, trial_.added().SlotOfTemplate(node_template));
    std::erase_if(beside, [&](Slot slot) { return DomainOf(topology, slot) != own; });
  }
  return beside;
}

}  // namespace plimsoll::internal
