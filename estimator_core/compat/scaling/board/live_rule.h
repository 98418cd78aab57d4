#pragma once

#include <memory>
#include <numeric>
#include <optional>

#include "estimator_core/packing/domain_rule.h"
#include "estimator_core/scaling/board/new_nodes.h"

namespace plimsoll::scaling {

// A DomainRule with the nodes that it follows. See there for the methods.
class LiveRule {
 public:
  struct Setting {
    bool is_per_node = false;
    bool counts_own = false;
    std::vector<int64_t> daemons;
    // The counted pods, which a pod's affinity terms have in common.
    std::shared_ptr<int64_t> total;
  };

  // `nodes` must outlive the rule.
  LiveRule(DomainRule rule, NewNodes& nodes, Setting setting)
      : own_(std::move(rule)), nodes_(&nodes.added()), total_(std::move(setting.total)) {
    own_->counts_own = setting.counts_own;
    own_->may_start = own_->open = false;
    own_->Follow(nodes.own(), setting.is_per_node, std::move(setting.daemons));
    if (is_join()) *total_ += std::accumulate(own_->counts.begin(), own_->counts.end(), int64_t{0});
  }
  // A view of a trial's rule.
  LiveRule(DomainRule* of_trial, const internal::AddedNodes& nodes)
      : of_trial_(of_trial), nodes_(&nodes) {}

  void CatchUp() {
    Tally([&] { rule().CatchUp(*nodes_); });
  }
  bool Allows(Slot slot) const { return rule().Allows(slot) || IsOpenOn(slot); }
  bool AllowsNew(size_t pool) const {
    return rule().AllowsNew(*nodes_, pool) || IsOpenOn(nodes_->SlotOfTemplate(pool));
  }
  int64_t MostPerNode() const { return rule().MostPerNewNode(); }
  int64_t MostPerPool() const { return rule().MostPerTemplate(); }
  void Count(Slot slot, int64_t change) {
    Tally([&] { rule().Count(slot, change); });
  }
  void NoteUse(Slot slot) { rule().NotePlacement(slot); }
  void Expect(size_t pool) { rule().ExpectZoneOf(*nodes_, pool); }
  bool is_expecting() const { return !rule().growth.expected_domains.empty(); }
  bool IsUpset() {
    CatchUp();
    return rule().HasOutdatedPlacements(*nodes_);
  }
  void StartOver() {
    CatchUp();
    rule().StartOver(*nodes_);
  }
  int64_t KeyOf(Slot slot) const { return rule().KeyOf(slot); }
  bool is_spread() const { return rule().is_spread(); }
  bool is_join() const { return rule().is_join(); }
  bool is_per_node() const { return rule().topology->is_per_node; }
  bool limits_own() const { return rule().limits_own(); }
  const Reason& reason() const { return rule().reason; }

 private:
  DomainRule& rule() { return own_ ? *own_ : *of_trial_; }
  const DomainRule& rule() const { return own_ ? *own_ : *of_trial_; }
  // Keeps the caller's total in step with `change`.
  void Tally(const auto& change) {
    const int64_t before = rule().counted_pods;
    change();
    if (total_ && is_join()) *total_ += rule().counted_pods - before;
  }
  bool IsOpenOn(Slot slot) const {
    return total_ && is_join() && rule().counts_own && *total_ == 0 &&
           rule().topology->domain_of[slot] != Topology::kNone;
  }

  std::optional<DomainRule> own_;
  DomainRule* of_trial_ = nullptr;
  const internal::AddedNodes* nodes_;
  std::shared_ptr<int64_t> total_;
};

}  // namespace plimsoll::scaling
