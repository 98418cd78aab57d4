#include "test/simulation/world.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "estimator_core/scaling/node_taints.h"
#include "kube/files/documents.h"

namespace plimsoll::test {
namespace {

using Group = World::Group;
using Machine = World::Machine;

bool IsTainted(const Machine& machine, absl::string_view key) {
  return std::ranges::any_of(
      kube::ItemsAt(machine.node, {"spec", "taints"}),
      [&](const kube::ApiJson& taint) { return kube::TextAt(taint, {"key"}) == key; });
}

int PodsOn(const Group& group, const std::string& node) {
  return static_cast<int>(std::ranges::count_if(
      group.Owner().pods, [&](const auto& pod) { return pod.second == node; }));
}

int CountOf(const Group& group, absl::FunctionRef<bool(const Machine&)> matches) {
  return static_cast<int>(std::ranges::count_if(group.machines, matches));
}

bool IsSpokenFor(const Machine& machine) { return machine.is_marked || machine.deleted_at; }

bool TakesPods(const Machine& machine, absl::Time now) {
  return !machine.node.is_null() && machine.set_up_at <= now && !machine.deleted_at &&
         !IsTainted(machine, scaling::kToBeDeletedTaint) &&
         kube::At(machine.node, {"spec", "unschedulable"}) != true;
}

}  // namespace

World::World(unsigned seed, bool is_cluster_api, bool has_cheaper_group)
    : random_(seed),
      is_cluster_api_(is_cluster_api),
      has_cheaper_group_(has_cheaper_group),
      severity_(Between(1, 4) / 2.0) {
  shows_deleting = Chance(0.7);
  groups.push_back({.name = "cpu", .min_size = Between(0, 1), .target = Between(1, 4)});
  groups.push_back({.name = "gpu", .has_gpus = true, .target = Between(0, 1)});
  for (Group& group : groups) group.wanted_pods = Between(0, 10);
  // With the same memory, so it costs 12 cores where two of the others cost 16.
  if (has_cheaper_group)
    groups.push_back({.name = "big", .pods_per_node = 8, .serves = &groups.front()});
}

void World::Note(const std::string& event) {
  absl::StrAppend(&history, kube::FormatTimestamp(now), " ", event, "\n");
}

void World::Violate(const std::string& what) {
  Note("VIOLATION: " + what);
  violations.push_back(what);
}

Group& World::GroupNamed(absl::string_view name) {
  return *std::ranges::find(groups, name, &Group::name);
}

std::pair<Group*, Machine*> World::Find(absl::string_view machine) {
  for (Group& group : groups) {
    const auto found = std::ranges::find(group.machines, machine, &Machine::name);
    if (found != group.machines.end()) return {&group, &*found};
  }
  return {};
}

kube::ApiJson World::NodeOf(const Group& group, const std::string& name) {
  kube::ApiJson node = {
      {"metadata", {{"name", name}, {"uid", name}, {"labels", {{"pool", group.Owner().name}}}}},
      {"status",
       {{"allocatable", {{"cpu", group.pods_per_node}, {"memory", "16Gi"}, {"pods", 110}}}}}};
  if (group.has_gpus) node["status"]["allocatable"]["nvidia.com/gpu"] = group.pods_per_node;
  return node;
}

absl::Status World::Serve(bool is_write, absl::FunctionRef<absl::Status()> handle) {
  has_crashed_ = has_crashed_ || Fault(is_write ? 0.02 : 0.002);
  if (has_crashed_ || Fault(is_write ? 0.04 : 0.003))
    return absl::UnavailableError("the request was lost");
  // The controller does not wait for the end of a round.
  if (Chance(0.1)) std::ranges::for_each(groups, [&](Group& group) { Reconcile(group); });
  absl::Status status = handle();
  if (!is_write) return status;
  has_crashed_ = Fault(0.02);
  return has_crashed_ || Fault(0.05) ? absl::UnavailableError("the reply was lost") : status;
}

void World::Mark(Group& group, Machine& machine) {
  Note("marks " + machine.name);
  const bool has_joined = !machine.node.is_null();
  if (has_joined &&
      (PodsOn(group, machine.name) > 0 || !IsTainted(machine, scaling::kToBeDeletedTaint)))
    Violate(machine.name + " was not drained");
  // Nobody could tell whether the first request took hold, if another change hid its effect.
  if (machine.is_marked && machine.outside_changes_when_marked == group.outside_changes)
    Violate("the size fell twice for " + machine.name);
  machine.is_marked = true;
  machine.had_joined_when_marked = has_joined;
  machine.outside_changes_when_marked = group.outside_changes;
}

void World::SetTarget(Group& group, int target) {
  Note(absl::StrCat("sets ", group.name, " from ", group.target, " to ", target));
  const int change = target - std::exchange(group.target, target);
  if (change > 0) {
    ++orders;
    replacements += PodsOn(group, "") == 0 ? 1 : 0;
    group.ordered_at = now;
    if (change > std::exchange(group.may_order, 0))
      Violate("pods caused a second order in " + group.name);
  } else if (target < group.min_size) {
    Violate(group.name + " fell below its minimum");
  } else if (target + group.outside_cuts <
             CountOf(
                 group,
                 [&](const Machine& each) { return !IsSpokenFor(each) && each.created < now; })) {
    // Those that were made between a count and this write are the first to go, with no node yet.
    Violate(group.name + " fell below its unmarked machines");
  }
}

void World::Evict(const std::string& pod) {
  for (Group& group : groups) {
    if (!group.pods.contains(pod)) continue;
    // It will be made again, as will those that have gone since the last step.
    const auto waiting =
        static_cast<int>(group.wanted_pods - group.pods.size()) + PodsOn(group, "");
    if (now >= steady_since_ && FreePlaces(group) <= waiting)
      Violate(pod + " was evicted with nowhere to go");
    group.pods.erase(pod);
  }
}

int World::FreePlaces(const Group& group) const {
  int places = 0;
  for (const Group& each : groups) {
    for (const Machine& machine : each.machines) {
      if (&each.Owner() == &group.Owner() && TakesPods(machine, now))
        places += each.pods_per_node - PodsOn(each, machine.name);
    }
  }
  return places;
}

int World::PlacesOnTheirWay(const Group& group) const {
  int places = 0;
  for (const Group& each : groups) {
    if (&each.Owner() != &group.Owner()) continue;
    int nodes = CountOf(each, [&](const Machine& machine) {
      return !IsSpokenFor(machine) && !machine.reports_failure && machine.set_up_at > now &&
             now < machine.created + kProvisionTime;
    });
    const int counted = CountOf(
        each, [&](const Machine& machine) { return is_cluster_api_ || !IsSpokenFor(machine); });
    if (now < each.ordered_at + kProvisionTime) nodes += std::max(0, each.target - counted);
    places += nodes * each.pods_per_node;
  }
  return places;
}

// What the pending pods need, beyond the free room and all that is on its way. A consolidation may
// order room for all the pods, but only while none is pending and nothing is on its way.
int World::MostToOrder(const Group& group) const {
  const int pending = PodsOn(group, "");
  const int coming = PlacesOnTheirWay(group);
  const int pods = has_cheaper_group_ && pending + coming == 0
                       ? static_cast<int>(group.Owner().pods.size())
                       : pending - FreePlaces(group) - coming;
  if (pods <= 0) return 0;
  // A MachineSet counts those in deletion too. Only Cluster API shows which machines of a surplus
  // are going.
  const int held =
      is_cluster_api_
          ? CountOf(group, [](const Machine& each) { return each.deleted_at.has_value(); })
          : std::max(0, static_cast<int>(group.machines.size()) - group.target);
  return (pods + group.pods_per_node - 1) / group.pods_per_node + held;
}

void World::Advance() {
  now += kStep;
  if (now >= stalled_until_ && Fault(0.02)) {
    stalled_until_ = now + absl::Minutes(Between(1, 25));
    Note("the controller stalls until " + kube::FormatTimestamp(stalled_until_));
  }
  for (Group& group : groups) {
    Meddle(group);
    Reconcile(group);
    RunMachines(group);
  }
  for (Group& group : groups) Schedule(group);
  for (Group& group : groups) group.may_order = MostToOrder(group);
}

void World::Meddle(Group& group) {
  if (severity_ > 0 && group.serves == nullptr && Chance(0.07)) {
    group.wanted_pods = Chance(0.4) ? Between(0, 2) : Between(0, 18);
    Note(absl::StrCat(group.name, " wants ", group.wanted_pods, " pods"));
  }
  if (is_cluster_api_ && Fault(group.is_paused ? 0.1 : 0.005)) {
    group.is_paused = !group.is_paused;
    Note(group.name + (group.is_paused ? " is paused" : " resumes"));
  }
  if (Fault(0.01)) {
    const int target = std::clamp(group.target + Between(-2, 2), group.min_size, kMaxSize);
    Note(absl::StrCat("someone sets ", group.name, " from ", group.target, " to ", target));
    group.outside_cuts += std::max(0, std::exchange(group.target, target) - target);
    ++group.outside_changes;
  }
  // As a MachineHealthCheck does.
  if (is_cluster_api_ && !group.machines.empty() && Fault(0.01))
    StartDeletion(group.machines.front());
}

void World::Reconcile(Group& group) {
  if (now < stalled_until_ || group.is_paused) return;
  for (Machine& machine : group.machines) {
    if (!is_cluster_api_ && machine.is_marked) DeleteChosen(group, machine);
  }
  // A MachineSet counts those in deletion too, and takes them first.
  const int live = CountOf(group, [](const Machine& each) { return !each.deleted_at; });
  for (int count = is_cluster_api_ ? static_cast<int>(group.machines.size()) : live;
       count < group.target; ++count)
    Create(group);
  DeleteSurplus(group, live - group.target);
  group.outside_cuts = 0;
}

void World::Create(Group& group) {
  Machine& machine =
      group.machines.emplace_back(Machine{absl::StrCat(group.name, "-", next_name_++), now});
  machine.joins_at = now + (Fault(0.1) ? absl::Minutes(Between(3, 9)) : kStep * Between(1, 3));
  if (Fault(0.08)) {
    machine.joins_at = absl::InfiniteFuture();
    machine.reports_failure = Chance(0.5);
  }
  machine.set_up_at = machine.joins_at + kStep * (Fault(0.3) ? Between(1, 8) : 0);
  Note("creates " + machine.name);
}

// Marked ones in order of name, then those with no node, and then the busiest.
void World::DeleteSurplus(Group& group, int count) {
  for (; count > 0; --count) {
    DeleteChosen(group, *std::ranges::min_element(group.machines, {}, [&](const Machine& each) {
                   return std::tuple(each.deleted_at.has_value(), !each.is_marked,
                                     each.is_marked ? each.name : "", !each.node.is_null(),
                                     -PodsOn(group, each.name));
                 }));
  }
}

void World::DeleteChosen(Group& group, Machine& machine) {
  if (machine.deleted_at) return;
  ++deletions;
  if (!machine.is_marked && group.outside_cuts-- <= 0 && !machine.node.is_null())
    Violate(machine.name + " was deleted, and not chosen");
  if (machine.is_marked && machine.had_joined_when_marked && PodsOn(group, machine.name) > 0)
    Violate(machine.name + " was busy again when it was deleted");
  StartDeletion(machine);
}

void World::StartDeletion(Machine& machine) {
  if (machine.deleted_at) return;
  machine.deleted_at = now;
  machine.gone_at = now + (Fault(0.08) ? absl::Minutes(Between(5, 40)) : kStep * Between(0, 2));
  Note(absl::StrCat("deletes ", machine.name, " until ", kube::FormatTimestamp(machine.gone_at)));
  if (!machine.node.is_null()) machine.node["spec"]["unschedulable"] = true;
  for (Group& each : groups)
    std::erase_if(each.pods, [&](const auto& pod) { return pod.second == machine.name; });
}

void World::RunMachines(Group& group) {
  group.machines.remove_if([&](const Machine& each) {
    return each.deleted_at && each.gone_at <= now && now >= stalled_until_;
  });
  for (Machine& machine : group.machines) {
    if (machine.joins_at > now || machine.deleted_at) continue;
    kube::ApiJson& node = machine.node;
    if (node.is_null()) {
      Note(machine.name + " joins");
      node = NodeOf(group, machine.name);
      node["metadata"]["creationTimestamp"] = kube::FormatTimestamp(now);
      node["spec"]["providerID"] = machine.ProviderId();
      node["status"]["conditions"].push_back({{"type", "Ready"},
                                              {"status", "True"},
                                              {"lastTransitionTime", kube::FormatTimestamp(now)}});
    }
    const bool is_set_up = machine.set_up_at <= now;
    if (group.has_gpus) {
      node["status"]["allocatable"]["nvidia.com/gpu"] = is_set_up ? group.pods_per_node : 0;
      continue;
    }
    kube::ApiJson::array_t taints = kube::ItemsAt(node, {"spec", "taints"});
    std::erase_if(taints, [](const kube::ApiJson& taint) {
      return kube::TextAt(taint, {"key"}) == kStartupTaint;
    });
    if (!is_set_up) taints.push_back({{"key", kStartupTaint}, {"effect", "NoSchedule"}});
    node["spec"]["taints"] = taints;
  }
}

// To the emptiest node, but to a candidate for removal last.
void World::Schedule(Group& group) {
  while (group.pods.size() > group.wanted_pods)
    group.pods.erase(
        std::next(group.pods.begin(), Between(0, static_cast<int>(group.pods.size()) - 1)));
  while (group.pods.size() < group.wanted_pods) group.pods[absl::StrCat("pod-", next_name_++)];
  for (auto& [pod, node] : group.pods) {
    if (!node.empty()) continue;
    std::vector<std::tuple<bool, int, size_t, std::string>> choices;
    for (const Group& each : groups) {
      for (const Machine& machine : each.machines) {
        const int pods = PodsOn(each, machine.name);
        if (&each.Owner() == &group && TakesPods(machine, now) && pods < each.pods_per_node)
          choices.emplace_back(IsTainted(machine, scaling::kDeletionCandidateTaint),
                               100 * pods / each.pods_per_node, choices.size(), machine.name);
      }
    }
    if (!choices.empty()) node = std::get<std::string>(std::ranges::min(choices));
  }
}

void World::EndFaults() {
  Note("the faults end");
  severity_ = 0;
  stalled_until_ = now;
  steady_since_ = now + absl::Minutes(5);
  for (Group& group : groups) group.is_paused = false;
}

std::string World::WhatIsUnsettled() const {
  for (const Group& group : groups) {
    if (PodsOn(group, "") > 0) return "pods are pending in " + group.name;
    if (std::ssize(group.machines) != group.target)
      return group.name + " is not at its target size";
    for (const Machine& machine : group.machines) {
      const bool is_spare = group.target > group.min_size;
      if (IsSpokenFor(machine)) return machine.name + " is marked";
      // At its minimum a group keeps a machine that never joined.
      if (machine.node.is_null() ? is_spare : !TakesPods(machine, now))
        return machine.name + " is of no use";
      if (is_spare && PodsOn(group, machine.name) == 0) return machine.name + " is idle";
    }
  }
  return "";
}

}  // namespace plimsoll::test
