#include "estimator_core/provisioning/provision.h"

#include <algorithm>
#include <map>

#include "estimator_core/base/errors.h"
#include "estimator_core/provisioning/consumers.h"
#include "estimator_core/provisioning/set_placer.h"
#include "estimator_core/rules/set_aside.h"
#include "estimator_core/scaling/node_taints.h"
#include "estimator_core/simulation/quota_ledger.h"

namespace plimsoll::internal {
namespace {

using State = ProvisioningRequest::State;

// A request, and what is worked out for it.
struct Booking {
  const ProvisioningRequest* request;
  ProvisionAnswer::Verdict verdict;
  // The replica group of its first pod set, which the others follow.
  size_t first_group = 0;
  // By pod set: its pods that do not exist yet.
  std::vector<int64_t> uncreated;
  // The nodes that it would get if the pods of all requests ended. Only if it is overdue.
  std::vector<Placement> once_others_end;
  // Where it holds room, if it is granted.
  std::vector<Placement> held;

  std::string Key() const { return RequestKey(request->name_space, request->name); }
};

class Booker {
 public:
  Booker(const Snapshot& snapshot, absl::Span<const ProvisioningRequest> requests,
         ShouldStop should_stop)
      : snapshot_(snapshot),
        should_stop_(should_stop),
        has_overdue_(std::ranges::count(requests, State::kOverdue, &ProvisioningRequest::state) >
                     0),
        consumers_(snapshot),
        quotas_(snapshot),
        trial_(snapshot, ListPods(requests), {.evicts = has_overdue_, .places_gangs = true},
               should_stop) {}

  ProvisionAnswer Run() && {
    trial_.context().present().ForEach([&](Slot slot) { nodes_.push_back(slot); });
    if (has_overdue_) FindNodesOfOverdue();
    std::vector<Wanted> pending;
    pending.reserve(pending_.size());
    for (const auto& [group, pods] : pending_) pending.push_back({trial_.ClassOf(group), pods});
    placer_.Spread(std::move(pending));
    HoldAll();
    for (Booking& each : bookings_) {
      if (each.request->state != State::kGranted && !should_stop_()) Consider(each);
    }
    for (Booking& each : bookings_) answer_.verdicts.push_back(std::move(each.verdict));
    answer_.not_modelled = trial_.context().AllNotModelled();
    NoteSetAsideOn(snapshot_, snapshot_.nodes->All(), answer_.not_modelled);
    return std::move(answer_);
  }

 private:
  void AddRequest(const ProvisioningRequest& request, PodList& list) {
    Booking& booking = bookings_.emplace_back(Booking{&request});
    ProvisionAnswer::Verdict& verdict = booking.verdict;
    std::vector<AdmittedPod> admitted;
    admitted.reserve(request.pod_sets.size());
    for (const FitWorkload& each : request.pod_sets)
      admitted.push_back(Admit(snapshot_, request.name_space, each.pod));
    std::vector<Consumers::Count> counts(admitted.size());
    if (request.state == State::kGranted) {
      counts = consumers_.Of(request, admitted);
      answer_.held.requests.insert(booking.Key());
    }
    for (size_t set = 0; set < admitted.size(); ++set) {
      AdmittedPod& pod = admitted[set];
      verdict.unbound.push_back(request.pod_sets[set].replicas - counts[set].bound);
      booking.uncreated.push_back(verdict.unbound.back() - counts[set].unschedulable);
      verdict.has_consumers |= booking.uncreated.back() < request.pod_sets[set].replicas;
      std::ranges::copy(pod.spec.not_modelled, std::back_inserter(verdict.not_modelled));
      // What is left of a group is no group.
      if (counts[set].bound > 0) pod.spec.gangs.clear();
      if (!pod.refusal && !pod.spec.unplannable.empty())
        pod.refusal = Unplannable(pod.spec.unplannable);
      booking.first_group = list.Add(std::move(pod)) - set;
    }
  }

  SortedPods ListPods(absl::Span<const ProvisioningRequest> requests) {
    PodList list;
    for (const ProvisioningRequest& request : requests) {
      if (!should_stop_()) AddRequest(request, list);
    }
    const auto add_pending = [&](const StoredPod& pod) {
      if (pod.spec->role == StoredSpec::Role::kOrdinary && !pod.identity->terminating)
        ++pending_[list.AddUnbound(pod)];
    };
    snapshot_.stuck_pods.ForEach([&](const auto& pod) {
      if (!snapshot_.HasPlaceFor(*pod) && !answer_.held.Covers(*pod)) add_pending(*pod);
    });
    // The pods of a node that an autoscaler drains are about to wait too.
    for (const auto& [taint, nodes] : snapshot_.nodes->by_taint) {
      if (taint.key == scaling::kToBeDeletedTaint)
        nodes.ForEach(
            [&](Slot slot) { std::ranges::for_each(snapshot_.PodsOn(slot), add_pending); });
    }
    for (size_t i = 0; has_overdue_ && i < consumers_.nodes().size(); ++i) {
      std::vector<size_t>& groups = groups_on_.emplace_back();
      for (const StoredPod& pod : snapshot_.PodsOn(consumers_.nodes()[i]))
        groups.push_back(list.Add(pod));
    }
    return std::move(list).Sort(snapshot_, /*are_bound=*/true);
  }

  const AdmittedPod& PodOf(const Booking& booking, size_t set) const {
    return trial_.PodOf(trial_.ClassOf(booking.first_group + set));
  }
  std::vector<Wanted> WantedBy(const Booking& booking) const {
    std::vector<Wanted> wanted;
    for (size_t set = 0; set < booking.verdict.unbound.size(); ++set) {
      if (booking.verdict.unbound[set] > 0)
        wanted.push_back({trial_.ClassOf(booking.first_group + set), booking.verdict.unbound[set]});
    }
    return wanted;
  }

  void FindNodesOfOverdue() {
    std::vector<PodId> leaving;
    for (size_t i = 0; i < groups_on_.size(); ++i) {
      const Slot slot = consumers_.nodes()[i];
      PodId id = trial_.TrackPods(slot, groups_on_[i]);
      for (const StoredPod& pod : snapshot_.PodsOn(slot)) {
        if (!pod.spec->provisioning_request.empty()) leaving.push_back(id);
        ++id;
      }
    }
    const Trial::Checkpoint checkpoint(trial_);
    for (const PodId id : leaving) trial_.Evict(id);
    for (Booking& each : bookings_) {
      if (each.request->state == State::kOverdue && !should_stop_())
        each.once_others_end =
            placer_.TryToPack(WantedBy(each), nodes_).value_or(std::vector<Placement>());
    }
  }

  // Charges the quotas for all the pods that do not exist yet. Returns why admission would refuse
  // one, and then sets `admitted` to the number before it.
  std::optional<Reason> Charge(const Booking& booking, std::vector<QuotaLedger::Charges>& charged,
                               int64_t& admitted) {
    std::optional<Reason> refusal;
    for (size_t set = 0; set < booking.uncreated.size(); ++set) {
      const AdmittedPod& pod = PodOf(booking, set);
      QuotaLedger::Charges charges = quotas_.ChargesFor(booking.request->name_space, pod.shape);
      const int64_t pods = booking.uncreated[set];
      const int64_t room = pod.refusal ? 0 : std::min(pods, quotas_.RoomFor(charges));
      for (auto& [entry, amount] : charges.amounts) amount = amount * pods;
      if (!refusal) admitted += room;
      if (!refusal && room < pods) refusal = pod.refusal ? *pod.refusal : quotas_.WhyNot(charges);
      quotas_.Charge(charged.emplace_back(std::move(charges)));
    }
    return refusal;
  }

  // Returns how many of them are short of room.
  size_t PlaceHolds(const std::vector<Booking*>& granted, bool packs) {
    size_t short_of_room = 0;
    for (Booking* each : granted) {
      const std::vector<Wanted> wanted = WantedBy(*each);
      if (wanted.empty() || should_stop_()) continue;
      std::optional<SetPlacer::Placed> placed = placer_.Place(wanted, nodes_, packs);
      each->verdict.limited_by.reset();
      each->verdict.room_for = 0;
      if (!placed) {
        Refuse(*each, placer_.WhyNot(wanted, nodes_));
        ++short_of_room;
        placed = {placer_.PackSome(wanted, nodes_)};
      }
      each->held = std::move(placed->placements);
    }
    return short_of_room;
  }

  // Spreading the older holds may leave a younger one no node, whose room must not then seem free.
  void PlaceHoldsAsBestCan(const std::vector<Booking*>& granted) {
    std::multimap<Amounts, Booking*, std::greater<>> by_largest_pod;
    for (Booking* each : granted) {
      Amounts largest;
      for (const Wanted& set : WantedBy(*each))
        largest = std::max(largest, trial_[set.pod_class].footprint);
      by_largest_pod.emplace(std::move(largest), each);
    }
    std::vector<Booking*> largest_first;
    largest_first.reserve(granted.size());
    for (const auto& [largest, each] : by_largest_pod) largest_first.push_back(each);
    // An attempt is kept if it leaves fewer short than the one before, and the first if none.
    size_t short_before = 1;
    const auto attempt = [&](const std::vector<Booking*>& in_order, bool packs) {
      Trial::Checkpoint checkpoint(trial_);
      const size_t short_of_room = PlaceHolds(in_order, packs);
      const bool is_kept = std::exchange(short_before, short_of_room) > short_of_room;
      is_kept ? checkpoint.Keep() : placer_.NoteRollBack();
      return is_kept;
    };
    if (!attempt(granted, /*packs=*/false) && !attempt(largest_first, /*packs=*/true))
      PlaceHolds(granted, /*packs=*/false);
  }

  void HoldAll() {
    std::vector<Booking*> granted;
    for (Booking& each : bookings_) {
      if (each.request->state == State::kGranted) granted.push_back(&each);
    }
    PlaceHoldsAsBestCan(granted);
    for (const Booking* each : granted) {
      if (!should_stop_()) NoteHold(*each);
    }
  }

  void NoteHold(const Booking& booking) {
    std::vector<QuotaLedger::Charges> charged;
    int64_t admitted = 0;
    Charge(booking, charged, admitted);
    if (WantedBy(booking).empty()) return;
    if (booking.verdict.limited_by) answer_.held.short_of_room = booking.Key();
    for (size_t set = 0; set < booking.uncreated.size(); ++set) {
      HeldRoom::Pods& pods =
          answer_.held.pods.emplace_back(HeldRoom::Pods{booking.Key(), PodOf(booking, set)});
      pods.pod.spec.gangs.clear();
      for (const Placement& each : booking.held) {
        if (each.pod_class == trial_.ClassOf(booking.first_group + set))
          pods.on_nodes.emplace_back(each.slot, each.count);
      }
      answer_.held.charged.push_back(
          {booking.request->name_space, {{pods.pod.shape, booking.uncreated[set]}}});
    }
  }

  void Consider(Booking& booking) {
    const std::vector<Wanted> wanted = WantedBy(booking);
    std::vector<QuotaLedger::Charges> charged;
    int64_t admitted = 0;
    const std::optional<Reason> refusal = Charge(booking, charged, admitted);
    const std::optional<SetPlacer::Placed> placed =
        refusal ? std::nullopt : placer_.Place(wanted, nodes_);
    if (placed) {
      booking.verdict.is_tight = placed->is_tight;
      booking.verdict.domain = DomainOf(booking, placed->placements);
      return;
    }
    for (const QuotaLedger::Charges& each : charged) quotas_.Refund(each, /*is_gone=*/true);
    if (refusal) {
      Refuse(booking, {admitted, *refusal});
      return;
    }
    SetPlacer::Miss miss = placer_.WhyNot(wanted, nodes_);
    if (!awaited_by_.empty() && placer_.TryToPack(wanted, all_nodes_)) {
      miss.reason = {"olderRequest", awaited_by_,
                     "the nodes that are kept for the older request " + awaited_by_};
    }
    Refuse(booking, std::move(miss));
    if (awaited_by_.empty() && !booking.once_others_end.empty()) KeepNodesFor(booking);
  }

  static void Refuse(Booking& booking, SetPlacer::Miss miss) {
    booking.verdict.limited_by = std::move(miss.reason);
    booking.verdict.room_for = miss.room_for;
  }

  void KeepNodesFor(const Booking& booking) {
    awaited_by_ = booking.Key();
    NodeSet kept(trial_.room().slots());
    for (const Placement& each : booking.once_others_end) kept.Insert(each.slot);
    all_nodes_ = nodes_;
    std::erase_if(nodes_, [&](Slot slot) { return kept.Contains(slot); });
  }

  Labels DomainOf(const Booking& booking, const std::vector<Placement>& placements) const {
    Labels domain;
    for (const FitWorkload& set : booking.request->pod_sets) {
      for (const Gang& gang : set.pod.gangs) {
        for (const std::string& key : gang.topology_keys) {
          const auto value_at = [&](const Placement& each) {
            return trial_.NodeAt(each.slot).labels.Find(key);
          };
          const std::optional<absl::string_view> value = value_at(placements[0]);
          if (value && std::ranges::count(placements, value, value_at) == std::ssize(placements))
            domain[key] = std::string(*value);
        }
      }
    }
    return domain;
  }

  const Snapshot& snapshot_;
  ShouldStop should_stop_;
  const bool has_overdue_;
  const Consumers consumers_;
  QuotaLedger quotas_;
  ProvisionAnswer answer_;
  std::vector<Booking> bookings_;
  // Pods by replica group.
  std::map<size_t, int64_t> pending_;
  // For each of the consumers' nodes: the replica groups of its pods.
  std::vector<std::vector<size_t>> groups_on_;
  Trial trial_;
  SetPlacer placer_{trial_, should_stop_};
  // Those that the next request may use. Once they are not all, the request for which the others
  // are kept.
  std::vector<Slot> nodes_;
  std::vector<Slot> all_nodes_;
  std::string awaited_by_;
};

}  // namespace

absl::StatusOr<ProvisionAnswer> Provision(const Snapshot& snapshot,
                                          absl::Span<const ProvisioningRequest> requests,
                                          ShouldStop should_stop) {
  if (requests.empty()) return ProvisionAnswer();
  Booker booker(snapshot, requests, should_stop);
  if (should_stop()) return OutOfTime();
  ProvisionAnswer answer = std::move(booker).Run();
  if (should_stop()) return OutOfTime();
  return answer;
}

}  // namespace plimsoll::internal
