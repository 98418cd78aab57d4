// Works out a board's rules, batches and free room from a snapshot.

#include <tuple>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/strip.h"
#include "estimator_core/resources/saturating.h"
#include "estimator_core/rules/scheduling/filters.h"
#include "estimator_core/rules/scheduling/shortage.h"
#include "estimator_core/rules/scheduling/taints.h"
#include "estimator_core/scaling/board/board.h"
#include "estimator_core/scaling/node_taints.h"
#include "estimator_core/snapshot/volume_use.h"

namespace plimsoll::scaling {
namespace {

Snapshot WithPrototypes(Snapshot snapshot, const std::vector<Prototype>& prototypes) {
  if (prototypes.empty()) return snapshot;
  // No writer gets this far, so each part is copied before it is changed.
  constexpr Epoch kOwn{UINT64_MAX};
  NodeIndex& index = snapshot.nodes.Edit(kOwn);
  auto slot = static_cast<Slot>(index.slots);
  index.slots += (prototypes.size() + kSlotsPerBlock - 1) / kSlotsPerBlock * kSlotsPerBlock;
  for (const Prototype& prototype : prototypes) {
    index.present.Insert(slot);
    for (const auto& [key, value] : prototype.node.labels.Unpacked())
      index.AddLabel(kOwn, slot, key, value);
    for (const Taint& taint : prototype.node.taints) index.by_taint[taint].Insert(slot);
    ++slot;
  }
  return snapshot;
}

NodeSet WithPrototypes(NodeSet present, const Snapshot& before, const Snapshot& after,
                       size_t prototypes) {
  present.Grow(after.nodes->slots);
  for (size_t i = 0; i < prototypes; ++i)
    present.Insert(static_cast<Slot>(before.nodes->slots + i));
  return present;
}

}  // namespace

Board::Board(const Snapshot& snapshot, Classifier::Classes classes, Setting setting,
             ShouldStop should_stop)
    : prototypes_(std::move(setting.prototypes)),
      snapshot_(WithPrototypes(snapshot, prototypes_)),
      scene_(snapshot_,
             WithPrototypes(std::move(setting.present), snapshot, snapshot_, prototypes_.size()),
             std::move(classes.pods)),
      new_nodes_(static_cast<Slot>(snapshot.nodes->slots),
                 static_cast<Slot>(snapshot_.nodes->slots)),
      lots_(std::move(classes.lots)),
      classes_(scene_.new_pods().size()),
      batch_of_(lots_.size()) {
  scene_.moves_bound_pods = setting.moves_bound_pods;
  scene_.StopWhen(&should_stop);
  const absl::Cleanup forget = [this] { scene_.StopWhen(nullptr); };
  absl::flat_hash_map<std::tuple<size_t, Amounts, std::vector<uint64_t>, std::string>, size_t>
      numbers;
  bool all_preempt = true;
  for (size_t i = 0; i < lots_.size(); ++i) {
    const Lot& lot = lots_[i];
    if (!lot.is_placed) continue;
    const bool is_new_class = !classes_[lot.pod_class].is_prepared;
    if (is_new_class) PrepareClass(lot.pod_class);
    if ((is_new_class || i % 16 == 0) && should_stop()) return;
    all_preempt &= (lot.sample == nullptr || lot.sample->spec->preempts);
    Batch batch = BatchFor(lot, classes.footprints[lot.pod_class]);
    const absl::Span<const uint64_t> words = batch.eligible.words();
    const auto [entry, is_new] = numbers.try_emplace({lot.pod_class,
                                                      batch.footprint,
                                                      {words.begin(), words.end()},
                                                      batch.impossible.value_or(Reason()).message},
                                                     batches_.size());
    batch_of_[i] = entry->second;
    if (!is_new) continue;
    for (const auto& [resource, amount] : batch.footprint)
      batch.needs.push_back({ColumnOf(resource), amount});
    batches_.push_back(std::move(batch));
  }
  if (all_preempt) ReleaseRoomBelow(setting.expendable_below);
  ReserveForNominees();
}

void Board::PrepareClass(size_t pod_class) {
  const AdmittedPod& pod = scene_.new_pods()[pod_class];
  ClassState& state = classes_[pod_class];
  Conditions& conditions = state.conditions;
  conditions.impossible = pod.refusal;
  AddLocalFilters(scene_, pod, /*claims_may_follow=*/false, conditions);
  const size_t first_affinity = AddTopologyFilters(scene_, pod, conditions);

  state.is_prepared = true;
  state.eligible = scene_.present();
  for (const Conditions::Barrier& barrier : conditions.barriers)
    state.eligible.Remove(barrier.nodes);
  state.rules.reserve(conditions.rules.size());
  const auto affinity_total = std::make_shared<int64_t>();
  const bool tolerates_removal =
      internal::Tolerates(pod.spec.constraints.tolerations, {kToBeDeletedTaint});
  auto spread = pod.spec.spread.begin();
  for (DomainRule& rule : conditions.rules) {
    if (scene_.HasStopped()) break;
    LiveRule::Setting setting = SettingFor(rule, pod_class);
    if (rule.type == DomainRule::Type::kSpread)
      setting.overlooks_leaving = spread++->honors_taints && !tolerates_removal;
    setting.total =
        state.rules.size() < first_affinity ? std::make_shared<int64_t>() : affinity_total;
    const std::vector<bool> counted = std::exchange(rule.counts_class, {});
    LiveRule& live = state.rules.emplace_back(std::move(rule), new_nodes_, std::move(setting));
    if (live.overlooks_leaving()) overlooking_.push_back(&live);
    for (size_t other = 0; other < counted.size(); ++other) {
      if (counted[other]) classes_[other].counted_by.push_back(&live);
    }
  }
  conditions.rules.clear();
}

LiveRule::Setting Board::SettingFor(const DomainRule& rule, size_t pod_class) {
  LiveRule::Setting setting{.is_per_node = rule.topology == &scene_.ByNode() ||
                                           rule.topology == &scene_.ByLabel(kHostnameLabel),
                            .counts_own = rule.counts_class[pod_class]};
  for (size_t pool = 0; pool < prototypes_.size(); ++pool) {
    for (const size_t lot : prototypes_[pool].daemon_lots) {
      if (!rule.counts_class[lots_[lot].pod_class]) continue;
      setting.daemons.resize(prototypes_.size());
      ++setting.daemons[pool];
    }
  }
  return setting;
}

// A volume counts against a node's attach limit once for each pod, even if pods there share it.
Batch Board::BatchFor(const Lot& lot, const Amounts& footprint) {
  const ClassState& state = classes_[lot.pod_class];
  const PodProfile& profile = scene_.new_pods()[lot.pod_class].profile;
  Conditions own{.attachments = state.conditions.attachments,
                 .impossible = state.conditions.impossible};
  for (const std::string& claim : lot.unshared_claims)
    AddUnsharedClaim(scene_, profile.name_space, claim, own);
  for (const auto* claims : {&profile.claims, &lot.unshared_claims}) {
    for (const auto& [driver, handle] : VolumesOf(snapshot_, profile.name_space, *claims))
      ++own.attachments[driver];
  }

  Batch batch{.pod_class = lot.pod_class,
              .footprint = footprint,
              .eligible = own.impossible ? scene_.index().None() : state.eligible,
              .impossible = own.impossible,
              .barriers = std::move(own.barriers),
              .limits_itself = std::ranges::any_of(state.rules, &LiveRule::limits_own)};
  for (const Conditions::Barrier& barrier : batch.barriers) batch.eligible.Remove(barrier.nodes);
  for (const auto& [driver, count] : own.attachments)
    batch.footprint.emplace_back(absl::StrCat(kVolumesOf, driver), count);
  std::ranges::sort(batch.footprint);
  return batch;
}

size_t Board::ColumnOf(const std::string& resource) {
  const auto [entry, is_new] = column_numbers_.try_emplace(resource, free_.size());
  if (!is_new) return entry->second;
  if (absl::string_view driver = resource; absl::ConsumePrefix(&driver, kVolumesOf)) {
    free_.push_back(AttachColumn(std::string(driver)));
    return entry->second;
  }
  const auto columns = snapshot_.resources.find(resource);
  Column& column =
      free_.emplace_back(columns == snapshot_.resources.end() ? Column() : *columns->second.free);
  column.resize(new_nodes_.first());
  for (size_t pool = 0; pool < prototypes_.size(); ++pool)
    column[new_nodes_.PrototypeOf(pool)] = AmountOf(prototypes_[pool].free, resource);
  return entry->second;
}

Column Board::AttachColumn(const std::string& driver) {
  Column column = AttachRoom(scene_, driver);
  for (size_t pool = 0; pool < prototypes_.size(); ++pool) {
    if (prototypes_[pool].like.empty())
      scene_.not_modelled().emplace_back("the attach limits of node groups that have no node");
    const CsiNode* like = snapshot_.All<CsiNode>().Find(prototypes_[pool].like);
    if (like != nullptr && like->attach_limits.contains(driver))
      column[new_nodes_.PrototypeOf(pool)] = like->attach_limits.at(driver);
  }
  return column;
}

void Board::ReleaseRoomBelow(int32_t priority) {
  if (priority <= 0 && snapshot_.bound_pods_below_priority_zero == 0) return;
  const auto stays = [&](const StoredPod& pod) { return pod.spec->priority >= priority; };
  scene_.present().ForEach([&](Slot slot) {
    const absl::Span<const StoredPod> pods = snapshot_.PodsOn(slot);
    if (std::ranges::all_of(pods, stays)) return;
    for (const auto& [resource, amount] : (*snapshot_.stored_nodes.Find(slot))->allocatable) {
      const auto column = column_numbers_.find(resource);
      if (column == column_numbers_.end()) continue;
      absl::int128 free = amount;
      for (const StoredPod& pod : pods)
        free -= stays(pod) ? AmountOf(pod.spec->footprint, resource) : 0;
      free_[column->second][slot] = ClampToAmount(free);
    }
  });
}

void Board::ReserveForNominees() {
  for (const auto& [pod, slot] : scene_.NomineesAhead(INT32_MIN)) {
    for (const auto& [resource, column] : column_numbers_) {
      int64_t& free = free_[column][slot];
      free -= std::min(free, AmountOf(pod->footprint, resource));
    }
  }
}

}  // namespace plimsoll::scaling
