// Dynamic Resource Allocation: a node must have devices for all of a pod's claims.

#include <algorithm>

#include "estimator_core/devices/reasons.h"
#include "estimator_core/resources/saturating.h"
#include "estimator_core/rules/admission/device_claims.h"
#include "estimator_core/rules/missing.h"
#include "estimator_core/rules/scheduling/device_claims.h"
#include "estimator_core/rules/table.h"

namespace plimsoll::internal {
namespace {

// What one pass over the nodes shows of a demand.
class DeviceSurvey {
 public:
  DeviceSurvey(RuleContext& context, DemandId id)
      : context_(context), ledger_(context.devices()), id_(id), demand_(ledger_[id]) {}

  RuleContext::Supply Supply() {
    Column room(context_.index().slots);
    std::vector<int> failures(demand_.requests.size());
    int counted = 0;
    context_.present().ForEach([&](Slot slot) {
      if (slot % 16 == 0 && context_.HasStopped()) room.clear();
      if (room.empty()) return;
      room[slot] = ledger_.RoomOn(id_, slot);
      // A sample of the nodes says well enough which request runs out.
      constexpr int kSample = 32;
      constexpr int64_t kMostToCount = 1024;
      if (failures.size() < 2 || counted == kSample || RequestWithoutDevices(slot)) return;
      ++counted;
      ++failures[ledger_.CountOn(id_, slot, kMostToCount).end.request];
    });
    room.resize(context_.index().slots);
    return {Shortage(std::ranges::max_element(failures) - failures.begin()), std::move(room)};
  }

  // Bars the nodes that could not take a pod even with no device in use. `room` is the supply's.
  void BarNodesWithoutDevices(const Column& room, Constraints& out) {
    const std::string name = DeviceLedger::ResourceOf(id_);
    for (size_t request = 0; request < demand_.requests.size(); ++request) {
      const NodeSet& nodes = context_.Remembered(absl::StrCat("no ", name, "/", request), [&] {
        NodeSet lacking = context_.index().None();
        context_.present().ForEach([&](Slot slot) {
          const bool has_some = room[slot] > 0 && room[slot] < kMaxCount;
          if (!has_some && !HasDevicesFor(request, slot)) lacking.Insert(slot);
        });
        return lacking;
      });
      const bool is_everywhere = nodes.Count() == context_.present().Count();
      out.Bar(
          is_everywhere ? DeviceShortage(ledger_, id_, request) : LackOfDevices(demand_, request),
          nodes);
    }
  }

  // Before Kubernetes 1.36, slices have no order. That can change the count only if a choice among
  // the devices of two slices takes something from a later request or pod.
  bool DependsOnOrderOfSlices() {
    const bool is_distinct = std::ranges::any_of(
        demand_.constraints, [](const auto& each) { return each.spec->is_distinct; });
    // Upstream remembers one value for each request, and so lets a third device repeat the first.
    if (is_distinct && AnyOption([](const DeviceDemand::Option& option) {
          return !option.constraints.empty() && option.spec->count.value_or(kMaxCount) > 1;
        })) {
      return true;
    }
    const bool has_one_option =
        demand_.requests.size() == 1 && demand_.requests[0].options.size() == 1;
    const bool has_pairs_to_share =
        demand_.has_shareable && AnyOption([](const auto& each) { return each.spec->count != 1; });
    if (has_one_option && !has_pairs_to_share && !demand_.draws_on_counters && !demand_.has_errors)
      return false;
    return context_.present().AnyOf([&](Slot slot) {
      return AnyOption([&](const auto& option) { return SpansSlices(option, slot); });
    });
  }

 private:
  bool AnyOption(absl::FunctionRef<bool(const DeviceDemand::Option&)> passes) const {
    return std::ranges::any_of(demand_.requests, [&](const DeviceDemand::Request& request) {
      return std::ranges::any_of(request.options, passes);
    });
  }

  bool SpansSlices(const DeviceDemand::Option& option, Slot slot) {
    const ResourceSlice* first = nullptr;
    return std::ranges::any_of(ledger_.DevicesOn(slot), [&](DeviceId id) {
      if (option.matches[id] < DeviceMatch::kError) return false;
      if (first == nullptr) first = ledger_.index()[id].slice;
      return first != ledger_.index()[id].slice;
    });
  }

  bool HasDevicesFor(size_t position, Slot slot) {
    const DeviceDemand::Request& request = demand_.requests[position];
    if ((ledger_.SkippedOn(id_, slot) >> request.claim & 1) != 0) return true;
    const absl::Span<const DeviceId> devices = ledger_.DevicesOn(slot);
    return std::ranges::any_of(request.options, [&](const DeviceDemand::Option& option) {
      int64_t needed = option.spec->count.value_or(1);
      return std::ranges::any_of(devices, [&](DeviceId id) {
        needed -= option.matches[id] == DeviceMatch::kYes ? 1 : 0;
        return needed == 0;
      });
    });
  }

  bool RequestWithoutDevices(Slot slot) {
    for (size_t request = 0; request < demand_.requests.size(); ++request) {
      if (!HasDevicesFor(request, slot)) return true;
    }
    return false;
  }

  Reason Shortage(size_t request) {
    const auto shared = std::ranges::find_if(
        *demand_.claims, [](const WantedClaim& claim) { return !claim.shared.empty(); });
    if (shared == demand_.claims->end()) return DeviceShortage(ledger_, id_, request);
    const std::string sharing =
        absl::StrCat("ResourceClaim ", Quoted(shared->shared), ", which serves at most ",
                     kMostUsersOfClaim, " pods, on the nodes that reach its devices");
    const bool has_own = std::ranges::count(*demand_.claims, "", &WantedClaim::shared) > 0;
    const bool fits = context_.present().AnyOf([&](Slot slot) { return ledger_.Fits(id_, slot); });
    if (demand_.requests.empty() || (fits && !has_own)) return {"device", shared->shared, sharing};
    Reason reason = DeviceShortage(ledger_, id_, request);
    if (fits) absl::StrAppend(&reason.message, "; and ", sharing);
    return reason;
  }

  RuleContext& context_;
  DeviceLedger& ledger_;
  const DemandId id_;
  const DeviceDemand& demand_;
};

// How many of the pods the node's own resources have room for.
int64_t RoomBesideDevices(const RuleContext& context, const AdmittedPod& pod, Slot slot) {
  const Snapshot& snapshot = context.snapshot();
  int64_t room = kMaxCount;
  for (const auto& [resource, amount] : pod.footprint) {
    const auto columns = snapshot.resources.find(resource);
    const bool is_listed =
        columns != snapshot.resources.end() && (*columns->second.allocatable)[slot] > 0;
    if (!is_listed && ClassForExtendedResource(snapshot, resource) != nullptr) continue;
    room = std::min(room, is_listed ? (*columns->second.free)[slot] / amount : 0);
  }
  return room;
}

// An error on any node that has passed the other filters ends the pod's whole attempt. So only as
// many pods are sure to be placed as a node can take before it comes to one.
void StopAtFirstError(RuleContext& context, const AdmittedPod& pod, DemandId id, Constraints& out) {
  DeviceLedger& ledger = context.devices();
  NodeSet nodes = context.present();
  for (const Constraints::Barrier& barrier : out.barriers) nodes.Remove(barrier.nodes);
  std::optional<DeviceLedger::Count> first;
  nodes.AnyOf([&](Slot slot) {
    if (slot >= context.snapshot().nodes->slots) return true;
    const int64_t room = RoomBesideDevices(context, pod, slot);
    const DeviceLedger::Count count =
        ledger.CountOn(id, slot, first ? std::min(room, first->pods) : room);
    if (count.end.is_error()) first = count;
    return context.HasStopped();
  });
  if (!first) return;
  const Reason reason = AllocationError(context.snapshot(), ledger, id, first->end);
  // With more nodes than this, kube-scheduler may not look at the faulty one.
  constexpr size_t kNodesAlwaysTried = 100;
  out.stricter_than_scheduler |=
      first->pods > 0 || !out.rules.empty() || context.present().Count() > kNodesAlwaysTried;
  if (first->pods == 0) {
    out.Forbid(reason);
    return;
  }
  DomainRule& cap = out.rules.emplace_back(DomainRule::Type::kAvoid, reason, context.AsOne());
  cap.most_pods = first->pods;
  cap.counts_class.resize(context.new_pods().size());
  cap.counts_class[&pod - context.new_pods().data()] = true;
}

void NoteUnseenObjects(RuleContext& context) {
  const Snapshot& snapshot = context.snapshot();
  for (const Kind kind : {Kind::kResourceSlice, Kind::kResourceClaim})
    NoteSetAside(snapshot, kind, "", "", context.not_modelled());
  if (!snapshot.Lists(Kind::kResourceSlice))
    context.not_modelled().emplace_back("the nodes' devices (the snapshot has no resourceslices)");
  if (snapshot.Lists(Kind::kResourceClaim)) return;
  const auto has_claims = [](const StoredPod& pod) { return !pod.spec->resource_claims.empty(); };
  const NodeSet& using_devices = context.Remembered("nodes with device claims", [&] {
    NodeSet nodes = context.index().None();
    context.present().ForEach([&](Slot slot) {
      if (std::ranges::any_of(snapshot.PodsOn(slot), has_claims)) nodes.Insert(slot);
    });
    return nodes;
  });
  if (using_devices.Count() > 0)
    context.not_modelled().emplace_back("the devices in use (the snapshot has no resourceclaims)");
}

void RequireDevices(RuleContext& context, const AdmittedPod& pod, Constraints& out) {
  const Snapshot& snapshot = context.snapshot();
  if (pod.spec.resource_claims.empty() && snapshot.All<DeviceClass>().empty()) return;
  if (HasUnseenClaims(snapshot, pod.spec)) {
    context.not_modelled().emplace_back(kUnseenDeviceClaims);
    for (const Kind kind : {Kind::kDeviceClass, Kind::kResourceSlice, Kind::kResourceClaim,
                            Kind::kResourceClaimTemplate})
      NoteIfHidden(snapshot, kind, context.not_modelled());
    return;
  }
  std::vector<WantedClaim> claims = ClaimsToAllocate(context, pod, out);
  if (claims.empty()) return;
  NoteUnseenObjects(context);
  const DemandId id =
      context.devices().Add(std::move(claims), [&] { return context.HasStopped(); });
  const DeviceDemand& demand = context.devices()[id];
  std::ranges::copy(demand.not_modelled, std::back_inserter(context.not_modelled()));
  if (demand.has_errors || demand.has_all || demand.may_be_too_large)
    StopAtFirstError(context, pod, id, out);

  DeviceSurvey survey(context, id);
  const std::string resource = DeviceLedger::ResourceOf(id);
  context.Provide(resource, [&] { return survey.Supply(); });
  if (!out.impossible) survey.BarNodesWithoutDevices(context.supplies().at(resource).free, out);
  out.stricter_than_scheduler |= !out.impossible && survey.DependsOnOrderOfSlices();
  // How many are lost depends on the order of the search, which differs between releases.
  out.stricter_than_scheduler |= context.devices().has_lost_counters();
  out.uses[resource] = 1;
  out.devices = id;
}

}  // namespace

// Preemption never frees a device for the pod that preempts.
SchedulingRule DeviceRule() { return {.constrain = RequireDevices}; }

}  // namespace plimsoll::internal
