#include "estimator_core/search/covering.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "estimator_core/resources/saturating.h"

namespace plimsoll::internal {
namespace {

bool KeepsApartOnNodes(const DomainRule& rule) {
  return rule.type == DomainRule::Type::kAvoid && rule.topology->is_per_node;
}

// How many of `pods` each domain gets, if each goes to the emptiest, and among equals to the first.
std::vector<std::pair<int32_t, int64_t>> Levelled(const DomainRule& spread,
                                                  const std::vector<int32_t>& domains,
                                                  int64_t pods) {
  int64_t ceiling =
      spread.floor_is_zero && std::ssize(domains) < spread.min_domains ? 0 : kMaxCount;
  for (int32_t domain = 0; domain < std::ssize(spread.exists); ++domain) {
    if (spread.exists[domain] && std::ranges::count(domains, domain) == 0)
      ceiling = std::min(ceiling, spread.counts[domain]);
  }
  ceiling += spread.max_skew;
  const auto pods_up_to = [&](int64_t level) {
    int64_t sum = 0;
    for (const int32_t domain : domains) sum += std::max<int64_t>(level - spread.counts[domain], 0);
    return sum;
  };
  int64_t level = 0;
  for (int64_t step = int64_t{1} << 31; step > 0; step /= 2) {
    if (level + step <= ceiling && pods_up_to(level + step) <= pods) level += step;
  }
  int64_t odd = level < ceiling ? pods - pods_up_to(level) : 0;
  std::vector<std::pair<int32_t, int64_t>> shares;
  shares.reserve(domains.size());
  for (const int32_t domain : domains) {
    const int64_t one_more = odd > 0 && spread.counts[domain] <= level ? 1 : 0;
    odd -= one_more;
    shares.emplace_back(domain, std::max<int64_t>(level - spread.counts[domain], 0) + one_more);
  }
  return shares;
}

}  // namespace

Covering::Covering(Trial& trial, Purpose purpose, absl::Span<const Wanted> wanted,
                   std::vector<Offer> offers, std::vector<Slot> free_nodes)
    : trial_(trial),
      purpose_(purpose),
      offers_(std::move(offers)),
      free_nodes_(std::move(free_nodes)) {
  std::erase_if(offers_, [](const Offer& offer) { return offer.most <= 0; });
  FindColumns(wanted);
  if (purpose == Purpose::kPlan) FindDevicePools(wanted);
  std::vector<Slot> slots;
  slots.reserve(offers_.size());
  for (const Offer& offer : offers_)
    slots.push_back(trial.added().SlotOfTemplate(offer.node_template));
  const bool has_few_nodes = free_nodes_.size() <= kFewNodes;
  if (has_few_nodes) slots.insert(slots.end(), free_nodes_.begin(), free_nodes_.end());
  for (const Wanted& each : wanted)
    purpose == Purpose::kPlan ? AddItemsForPlan(each, slots)
                              : AddItem(each.pod_class, each.pods, {});
  FindConflicts();
  for (const Slot slot : slots) problem_.bins.push_back(BinAt(slot));
  for (size_t i = 0; i < offers_.size(); ++i) {
    CoverProblem::Bin& bin = problem_.bins[i];
    bin.price = offers_[i].price;
    bin.most = offers_[i].most;
    bin.shares_of_limits = offers_[i].shares_of_limits;
    problem_.limits = bin.shares_of_limits.size();
  }
  if (!has_few_nodes && purpose == Purpose::kBound) AddAsOneBin(free_nodes_);
}

std::vector<Slot> Covering::WithRoom(const Trial& trial, absl::Span<const Wanted> wanted,
                                     const std::vector<Slot>& nodes) {
  std::vector<Slot> with_room;
  std::ranges::copy_if(nodes, std::back_inserter(with_room), [&](Slot slot) {
    return std::ranges::any_of(wanted, [&](const Wanted& each) {
      return each.pods > 0 && trial.HasRoom(trial[each.pod_class], slot);
    });
  });
  return with_room;
}

// A column of devices counts what a node serves of one kind of claim alone, so with several kinds
// it bounds nothing.
void Covering::FindColumns(absl::Span<const Wanted> wanted) {
  std::set<size_t> columns;
  for (const auto& [id, pods] : wanted) {
    const bool omits_devices = purpose_ == Purpose::kBound && trial_.HasTangledDevices(id);
    for (const Trial::Need& need : trial_[id].needs) {
      if (!omits_devices ||
          trial_.ResourceOf(need.column) != DeviceLedger::ResourceOf(*trial_[id].devices))
        columns.insert(need.column);
    }
  }
  columns_.assign(columns.begin(), columns.end());
}

// Without these, a plan would fill the same devices once for each kind of claim.
void Covering::FindDevicePools(absl::Span<const Wanted> wanted) {
  std::map<std::string, std::map<size_t, double>> by_class;
  std::set<DemandId> seen;
  for (const auto& [id, pods] : wanted) {
    const std::optional<DemandId>& demand = trial_[id].devices;
    if (!demand || trial_[id].shares_devices || !seen.insert(*demand).second) continue;
    const Trial::Need& own =
        *std::ranges::find(trial_[id].needs, DeviceLedger::ResourceOf(*demand),
                           [&](const Trial::Need& need) { return trial_.ResourceOf(need.column); });
    for (const DeviceDemand::Request& request : trial_.context().devices()[*demand].requests) {
      const DeviceRequest::Alternative& first = *request.options.front().spec;
      by_class[first.device_class][own.column] += static_cast<double>(first.count.value_or(1));
    }
  }
  for (auto& [name, takers] : by_class) {
    if (takers.size() > 1) device_pools_.push_back(std::move(takers));
  }
}

void Covering::AddItem(ClassId id, int64_t pods, Share share) {
  CoverProblem::Item& item = problem_.items.emplace_back();
  item.demand = pods;
  item.needs.resize(columns_.size());
  for (const Trial::Need& need : trial_[id].needs) {
    const auto column = std::ranges::find(columns_, need.column);
    if (column != columns_.end())
      item.needs[column - columns_.begin()] = static_cast<double>(need.amount);
  }
  for (const std::map<size_t, double>& takers : device_pools_) {
    double& devices = item.needs.emplace_back();
    for (const Trial::Need& need : trial_[id].needs)
      devices += takers.contains(need.column) ? takers.at(need.column) : 0;
  }
  class_of_.push_back(id);
  shares_.push_back(share);
}

void Covering::AddItemsForPlan(const Wanted& wanted, const std::vector<Slot>& slots) {
  const auto& [id, pods] = wanted;
  const DomainRule* spread = nullptr;
  for (const DomainRule& rule : trial_.RulesOf(id)) {
    const bool is_wide = !rule.topology->is_per_node;
    if (rule.is_spread() && is_wide && rule.counts_own && spread == nullptr) spread = &rule;
    // Its pods must all be in one domain, or each in another.
    if (pods > 1 && rule.counts_own && (rule.is_join() ? rule.open : !rule.is_spread() && is_wide))
      return;
  }
  if (spread == nullptr) {
    if (pods > 0) AddItem(id, pods, {});
    return;
  }
  // Those with free room first. Their numbers differ from run to run, and must decide nothing.
  std::vector<int32_t> domains;
  for (const Slot slot : slots | std::views::reverse) {
    const int32_t domain = spread->topology->domain_of[slot];
    if (domain != Topology::kNone && trial_.HasRoom(trial_[id], slot) &&
        std::ranges::count(domains, domain) == 0)
      domains.push_back(domain);
  }
  for (const auto& [domain, share] : Levelled(*spread, domains, pods)) {
    if (share > 0) AddItem(id, share, {spread, domain});
  }
}

void Covering::FindConflicts() {
  std::vector<std::set<uint32_t>> conflicts(class_of_.size());
  for (uint32_t item = 0; item < class_of_.size(); ++item) {
    for (const DomainRule& rule : trial_.RulesOf(class_of_[item])) {
      for (uint32_t other = 0; KeepsApartOnNodes(rule) && other < class_of_.size(); ++other) {
        if (class_of_[other] == class_of_[item] || !rule.counts_class[trial_[class_of_[other]].pod])
          continue;
        conflicts[item].insert(other);
        conflicts[other].insert(item);
      }
    }
  }
  for (size_t item = 0; item < conflicts.size(); ++item)
    problem_.items[item].conflicts.assign(conflicts[item].begin(), conflicts[item].end());
}

int64_t Covering::MostOn(size_t item, Slot slot) {
  const ClassId id = class_of_[item];
  const auto& [spread, domain] = shares_[item];
  if (!trial_.HasRoom(trial_[id], slot) ||
      (spread != nullptr && spread->topology->domain_of[slot] != domain))
    return 0;
  const AddedNodes& added = trial_.added();
  const bool is_template = slot >= added.first_template() && slot < added.first();
  int64_t most = kMaxCount;
  for (const DomainRule& rule : trial_.RulesOf(id)) {
    const bool has_domain = rule.topology->domain_of[slot] != Topology::kNone;
    // More pods can lift a spread's floor, or bring a join to a new domain.
    const bool may_relax = purpose_ == Purpose::kBound ? rule.type != DomainRule::Type::kAvoid
                                                       : rule.is_spread() && rule.counts_own;
    const bool allows =
        is_template ? rule.AllowsNew(added, slot - added.first_template()) : rule.Allows(slot);
    if (!allows && (!may_relax || !has_domain)) return 0;
    if (has_domain && (purpose_ == Purpose::kPlan || !may_relax))
      most = std::min(most, rule.MostPerNewNode());
  }
  return most;
}

CoverProblem::Bin Covering::BinAt(Slot slot) {
  // A node without a host name is under no rule about host names.
  CoverProblem::Bin bin{
      .most = 1,
      .heeds_conflicts = purpose_ == Purpose::kPlan ||
                         trial_.NodeAt(slot).labels.Find(kHostnameLabel).has_value()};
  for (const size_t column : columns_)
    bin.room.push_back(static_cast<double>(trial_.Free(column, slot)));
  // The most devices that any one kind of claim could take there.
  for (const std::map<size_t, double>& takers : device_pools_) {
    double& most = bin.room.emplace_back();
    for (const auto& [column, devices] : takers)
      most = std::max(most, devices * static_cast<double>(trial_.Free(column, slot)));
  }
  for (size_t item = 0; item < class_of_.size(); ++item) bin.most_of.push_back(MostOn(item, slot));
  return bin;
}

// Whatever the nodes can hold, one bin with all their room can.
void Covering::AddAsOneBin(const std::vector<Slot>& nodes) {
  CoverProblem::Bin bin{
      .room = std::vector<double>(columns_.size()), .most = 1, .heeds_conflicts = false};
  NodeSet all(trial_.room().slots());
  for (const Slot slot : nodes) {
    all.Insert(slot);
    for (size_t i = 0; i < columns_.size(); ++i)
      bin.room[i] += static_cast<double>(trial_.Free(columns_[i], slot));
  }
  for (const ClassId id : class_of_) {
    PodClass pods{trial_.PodOf(id).footprint, trial_.OpenNodesFor(id)};
    pods.eligible.KeepOnly(all);
    bin.most_of.push_back(trial_.room().Count(pods));
  }
  problem_.bins.push_back(std::move(bin));
}

void Covering::AddPricedNodes(const NodeSet& nodes, double price) {
  CoverProblem::Bin bin{.room = std::vector<double>(columns_.size()),
                        .price = price,
                        .most = static_cast<int64_t>(nodes.Count())};
  nodes.ForEach([&](Slot slot) {
    bin.heeds_conflicts &= trial_.NodeAt(slot).labels.Find(kHostnameLabel).has_value();
    for (size_t i = 0; i < columns_.size(); ++i)
      bin.room[i] = std::max(bin.room[i], static_cast<double>(trial_.Free(columns_[i], slot)));
  });
  for (const ClassId id : class_of_) {
    NodeSet eligible = trial_.OpenNodesFor(id);
    eligible.KeepOnly(nodes);
    const bool is_one_a_node =
        bin.heeds_conflicts && std::ranges::any_of(trial_.RulesOf(id), [](const DomainRule& rule) {
          return KeepsApartOnNodes(rule) && rule.counts_own;
        });
    bin.most_of.push_back(eligible.Count() == 0 ? 0 : is_one_a_node ? 1 : kMaxCount);
  }
  problem_.bins.push_back(std::move(bin));
}

std::vector<Placement> Covering::PlacementsOf(
    const Cover& cover, absl::FunctionRef<std::optional<Slot>(size_t)> add_node) const {
  std::vector<Placement> planned;
  for (const auto& [filled, copies] : cover.bins()) {
    for (int64_t i = 0; i < copies; ++i) {
      const std::optional<Slot> slot = filled.bin < offers_.size()
                                           ? add_node(offers_[filled.bin].node_template)
                                           : free_nodes_[filled.bin - offers_.size()];
      if (!slot) break;
      for (const auto& [item, count] : filled.contents)
        planned.push_back({class_of_[item], *slot, count});
    }
  }
  return planned;
}

void PlaceAsPlanned(Trial& trial, std::vector<Placement> planned,
                    absl::FunctionRef<int64_t(const Placement&)> place, ShouldStop should_stop) {
  for (bool progressed = true; std::exchange(progressed, false) && !should_stop();) {
    for (Placement& each : planned) {
      for (; each.count > 0 && trial.Takes(each.pod_class, each.slot); progressed = true)
        each.count -= place(each);
    }
    std::erase_if(planned, [](const Placement& each) { return each.count == 0; });
  }
}

}  // namespace plimsoll::internal
