#include "estimator_core/devices/reasons.h"

#include <array>

#include "absl/strings/str_join.h"
#include "estimator_core/base/errors.h"

namespace plimsoll::internal {
namespace {

std::string TitleOf(const DeviceDemand& demand, size_t request) {
  const DeviceDemand::Request& own = demand.requests[request];
  const WantedClaim& claim = (*demand.claims)[own.claim];
  if (!claim.extended_resource.empty()) return claim.extended_resource;
  return absl::StrCat(
      "request ", Quoted(own.spec->name),
      claim.shared.empty() ? "" : " of the shared ResourceClaim " + Quoted(claim.shared));
}

std::string Are(int64_t some, int64_t all, absl::string_view what) {
  if (some == 0) return absl::StrCat("none is ", what);
  if (some == all)
    return absl::StrCat(all == 1 ? "it is " : all == 2 ? "both are " : "all are ", what);
  return absl::StrCat(some, some == 1 ? " is " : " are ", what);
}

std::string StockFor(const DeviceLedger& ledger, const DeviceDemand::Option& option) {
  std::array<int64_t, static_cast<size_t>(DeviceMatch::kYes) + 1> devices{};
  int64_t in_use = 0;
  for (DeviceId id = 0; id < ledger.index().first_of_templates(); ++id) {
    ++devices[static_cast<size_t>(option.matches[id])];
    in_use += option.matches[id] == DeviceMatch::kYes && ledger.IsInUse(id) ? 1 : 0;
  }
  const auto count = [&](DeviceMatch match) { return devices[static_cast<size_t>(match)]; };
  const int64_t of_class = ledger.index().first_of_templates() - count(DeviceMatch::kNotOfClass);
  const int64_t selected =
      count(DeviceMatch::kTooSmall) + count(DeviceMatch::kTainted) + count(DeviceMatch::kYes);
  const std::string& name = option.spec->device_class;
  if (of_class == 0) return absl::StrCat("no device is of class ", name);
  std::string text = option.spec->selectors.empty()
                         ? absl::StrCat(of_class, " ", name, of_class == 1 ? " exists" : " exist")
                         : absl::StrCat(selected, " of ", of_class, " ", name,
                                        selected == 1 ? " matches" : " match", " the selector");
  for (const auto& [match, what] : {std::pair(DeviceMatch::kTooSmall, "without the capacity"),
                                    std::pair(DeviceMatch::kTainted, "tainted")}) {
    if (count(match) > 0) absl::StrAppend(&text, ", ", Are(count(match), selected, what));
  }
  if (count(DeviceMatch::kYes) > 0)
    absl::StrAppend(&text, ", and ", Are(in_use, selected, in_use == 0 ? "in use yet" : "in use"));
  return text;
}

// Empty for any one whole device.
std::string NeedOf(const DeviceDemand& demand, const DeviceDemand::Option& option) {
  std::vector<std::string> terms;
  for (const size_t i : option.constraints) {
    const DeviceConstraint& constraint = *demand.constraints[i].spec;
    terms.push_back((constraint.is_distinct ? "different " : "the same ") + constraint.attribute);
  }
  for (const auto& [capacity, amount] : option.spec->capacity) terms.push_back("free " + capacity);
  if (demand.draws_on_counters) terms.emplace_back("room in the shared counters");
  const std::optional<int64_t>& count = option.spec->count;
  if (terms.empty() && count == 1) return "";
  return absl::StrCat(" (a pod needs ", count ? absl::StrCat(*count) : "all that its node has",
                      terms.empty() ? "" : " with ", absl::StrJoin(terms, " and "), ")");
}

}  // namespace

Reason DeviceShortage(const DeviceLedger& ledger, DemandId id, size_t request) {
  const DeviceDemand& demand = ledger[id];
  std::vector<std::string> parts;
  for (const DeviceDemand::Option& option : demand.requests[request].options)
    parts.push_back(StockFor(ledger, option) + NeedOf(demand, option));
  return {"device", demand.requests[request].spec->name,
          absl::StrCat("the devices for ", TitleOf(demand, request), ": ",
                       absl::StrJoin(parts, "; or "))};
}

Reason LackOfDevices(const DeviceDemand& demand, size_t request) {
  return {"device", demand.requests[request].spec->name,
          absl::StrCat("too few devices that match ", TitleOf(demand, request))};
}

Reason AllocationError(const Snapshot& snapshot, const DeviceLedger& ledger, DemandId id,
                       const DeviceAllocator::Result& error) {
  using Type = DeviceAllocator::Result::Type;
  const DeviceDemand::Request& request = ledger[id].requests[error.request];
  std::string what = absl::StrCat("it takes its claim past ", kMostDevicesPerClaim, " devices");
  if (error.type == Type::kAllOfSkippedPool)
    what = "it asks for all devices, and a pool is incomplete or invalid";
  if (error.type == Type::kAllBreaksConstraint)
    what = "it asks for all devices, and they break a constraint";
  if (error.type == Type::kSelectorFails) {
    const DeviceIndex::Entry& entry = ledger.index()[error.device];
    what =
        absl::StrCat("a selector fails on device ",
                     Quoted(absl::StrCat(entry.slice->pool, "/", entry.device->name)), " (",
                     WhySelectorFails(snapshot, *request.options[error.option].spec, entry), ")");
  }
  return {"device", request.spec->name,
          absl::StrCat("an error in ", TitleOf(ledger[id], error.request),
                       " that stops kube-scheduler on every node: ", what)};
}

}  // namespace plimsoll::internal
