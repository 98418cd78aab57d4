#include "estimator_core/rules/context.h"

#include <algorithm>
#include <utility>

#include "estimator_core/devices/ledger.h"
#include "estimator_core/rules/missing.h"
#include "estimator_core/rules/scheduling/node_affinity.h"

namespace plimsoll::internal {

RuleContext::RuleContext(const Snapshot& snapshot, NodeSet present,
                         std::vector<AdmittedPod> new_pods)
    : snapshot_(snapshot),
      index_(snapshot.nodes),
      present_(std::move(present)),
      new_pods_(std::move(new_pods)) {
  for (size_t i = 0; i < new_pods_.size(); ++i) {
    const PodProfile& pod = new_pods_[i].profile;
    by_namespace_[pod.name_space].push_back(i);
    if (!pod.anti_affinity.empty()) by_reach_[ReachOfAntiAffinity(pod)].push_back(i);
  }
}

void RuleContext::AddTemplate(const StoredNode& node, const std::string& like,
                              ResourceSlices slices) {
  // No writer gets as far as this epoch, so each part of the index is copied before it is changed.
  constexpr Epoch kOwn{UINT64_MAX};
  NodeIndex& index = index_.Edit(kOwn);
  const auto slot = static_cast<Slot>(snapshot_.nodes->slots + templates_.size());
  if (slot == index.slots) index.slots += kSlotsPerBlock;
  index.present.Insert(slot);
  for (const auto& [key, value] : node.labels.Unpacked()) index.AddLabel(kOwn, slot, key, value);
  for (const Taint& taint : node.taints) index.by_taint[taint].Insert(slot);
  present_.Grow(index.slots);
  present_.Insert(slot);
  templates_.emplace_back(slot, like);
  devices_of_templates_.emplace_back(node.allocatable, std::move(slices));
}

DeviceLedger& RuleContext::devices() {
  if (devices_ != nullptr) return *devices_;
  std::vector<DeviceLedger::NodeTemplate> templates;
  templates.reserve(devices_of_templates_.size());
  for (auto& [allocatable, slices] : devices_of_templates_)
    templates.push_back(
        {{templates_[templates.size()].first, std::move(slices)}, std::move(allocatable)});
  // Other calls use the index that comes of this, so this one's deadline must not cut it short.
  devices_ = std::make_shared<DeviceLedger>(
      snapshot_, index(), std::move(templates), [nodes = index_](const NodeAffinity& terms) {
        return NodesMatchingAffinity(*nodes, {.affinity = terms});
      });
  return *devices_;
}

bool RuleContext::Provide(const std::string& resource, absl::FunctionRef<Supply()> work_out) {
  const auto [entry, is_new] = supplies_.try_emplace(resource);
  if (is_new) entry->second = work_out();
  return !entry->second.free.empty();
}

const NodeSet& RuleContext::Remembered(const std::string& name,
                                       absl::FunctionRef<NodeSet()> work_out) {
  const auto known = remembered_.find(name);
  return known != remembered_.end() ? known->second
                                    : remembered_.emplace(name, work_out()).first->second;
}

NodeSet RuleContext::NodeNamed(const std::string& name) const {
  return NodesMatching({.affinity = NodeAffinity{{.on_name = {{.values = {name}}}}}});
}

std::vector<std::string> RuleContext::AllNotModelled() const {
  std::vector<std::string> names = not_modelled_;
  if (devices_ != nullptr && devices_->has_given_up()) {
    names.push_back(absl::StrCat("device allocations that take more than ",
                                 DeviceAllocator::kMostSteps,
                                 " steps; they are taken to fail, so the count is a floor"));
  }
  for (const AdmittedPod& pod : new_pods_)
    names.insert(names.end(), pod.spec.not_modelled.begin(), pod.spec.not_modelled.end());
  std::ranges::sort(names);
  names.erase(std::unique(names.begin(), names.end()), names.end());
  return names;
}

std::vector<Nominee> RuleContext::NomineesAhead(int32_t priority) const {
  std::vector<Nominee> nominees = plimsoll::NomineesAhead(snapshot_, priority);
  std::erase_if(nominees, [&](const Nominee& each) { return !present_.Contains(each.slot); });
  return nominees;
}

NodeSet RuleContext::NodesMatching(const NodeConstraints& constraints) const {
  return NodesMatchingAffinity(index(), constraints, [this] { return HasStopped(); });
}

const Topology& RuleContext::ByLabel(const std::string& key) {
  const auto [entry, is_new] = by_label_.try_emplace(key);
  Topology& topology = entry->second;
  if (!is_new) return topology;
  topology = index().Labelled(key).AsTopology();
  topology.is_per_node = key == kHostnameLabel;
  topology.domain_of.resize(index().slots, Topology::kNone);
  NodeSet gone = index().All();
  gone.Remove(present_);
  gone.ForEach([&](Slot slot) { topology.domain_of[slot] = Topology::kNone; });
  return topology;
}

Topology RuleContext::Numbered(absl::FunctionRef<int32_t(Slot)> domain_of, int32_t domains) const {
  Topology topology{std::vector<int32_t>(index().slots, Topology::kNone), domains};
  present_.ForEach([&](Slot slot) { topology.domain_of[slot] = domain_of(slot); });
  return topology;
}

const Topology& RuleContext::ByNode() {
  if (by_node_.domain_of.empty()) {
    by_node_ = Numbered([](Slot slot) { return static_cast<int32_t>(slot); },
                        static_cast<int32_t>(index().slots));
    by_node_.is_per_node = true;
  }
  return by_node_;
}

const Topology& RuleContext::AsOne() {
  if (as_one_.domain_of.empty()) as_one_ = Numbered([](Slot) { return 0; }, 1);
  return as_one_;
}

void RuleContext::Count(const PodGroup& group, DomainRule& rule) const {
  const bool counts_all = rule.counted_nodes.words().empty();
  for (const auto& [slot, count] : group.counts) {
    const int32_t domain = rule.topology->domain_of[slot];
    if (counts_all ? domain == Topology::kNone : !rule.counted_nodes.Contains(slot)) continue;
    rule.counted_pods += count;
    if (domain != Topology::kNone) rule.counts[domain] += count;
  }
}

void RuleContext::CountNewPods(PodTest test, DomainRule& rule) const {
  for (const AdmittedPod& pod : new_pods_) rule.counts_class.push_back(test(pod.profile));
}

void RuleContext::CountNewPodsIn(const std::string& name_space, PodTest test, DomainRule& rule) {
  rule.counts_class.resize(new_pods_.size());
  rule.may_count = &NewPodsIn(name_space);
  for (const size_t i : *rule.may_count) rule.counts_class[i] = test(new_pods_[i].profile);
}

bool RuleContext::Covers(const PodAffinityTerm& term, const std::string& home,
                         const std::string& name_space) {
  if (std::ranges::find(term.namespaces, name_space) != term.namespaces.end()) return true;
  if (!term.namespace_selector) return term.namespaces.empty() && name_space == home;
  if (term.namespace_selector->empty()) return true;
  if (const Namespace* known = snapshot_.All<Namespace>().Find(name_space)) {
    return known->labels.Match(*term.namespace_selector);
  }
  if (!snapshot_.Lists(Kind::kNamespace) && !std::exchange(noted_namespaces_, true) &&
      !NoteIfHidden(snapshot_, Kind::kNamespace, not_modelled_)) {
    not_modelled_.emplace_back("namespace selectors (the snapshot has no namespaces)");
  }
  return PackedLabels({{"kubernetes.io/metadata.name", name_space}})
      .Match(*term.namespace_selector);
}

// Asking takes about as long as a usual match, and a match with a huge selector a millisecond.
bool RuleContext::MayMatch() {
  constexpr uint32_t kMatchesBetweenChecks = 8;
  if (++matches_ % kMatchesBetweenChecks == 0) stopped_matching_ = HasStopped();
  return !stopped_matching_;
}

bool RuleContext::Selects(const LabelSelector& selector, const PackedLabels& labels) {
  return MayMatch() && labels.Match(selector);
}

bool RuleContext::Matches(const PodAffinityTerm& term, const std::string& home,
                          const PodProfile& pod) {
  if (!term.selector || !MayMatch()) return false;
  // Names are the cheaper test. A namespace selector comes last, since it may add to not_modelled.
  if (!term.namespace_selector)
    return Covers(term, home, pod.name_space) && pod.labels.Match(*term.selector);
  return pod.labels.Match(*term.selector) && Covers(term, home, pod.name_space);
}

void RuleContext::ForEachGroupMatching(const PodAffinityTerm& term, const std::string& home,
                                       absl::FunctionRef<void(const PodGroup&)> visit) {
  if (!term.selector || HasStopped()) return;
  const LabelBits required = BitsRequiredBy(*term.selector);
  const auto search = [&](const PodGroups& groups) {
    groups.ForEachWith(required, [&](const PodGroup& group) {
      if (Matches(term, home, *group.profile)) visit(group);
    });
  };
  if (term.namespace_selector || !term.namespaces.empty()) {
    snapshot_.pods.by_namespace.ForEach(search);
  } else if (const PodGroups* at_home = snapshot_.pods.by_namespace.Find(home)) {
    search(*at_home);
  }
}

}  // namespace plimsoll::internal
