#include "estimator_core/devices/demand.h"

#include <algorithm>

#include "estimator_core/base/errors.h"
#include "estimator_core/devices/capacity.h"
#include "estimator_core/rules/scheduling/taints.h"

namespace plimsoll::internal {
namespace {

// In the order in which kube-scheduler runs them.
std::vector<std::string> SelectorsFor(const Snapshot& snapshot,
                                      const DeviceRequest::Alternative& option) {
  std::vector<std::string> all = snapshot.All<DeviceClass>().Find(option.device_class)->selectors;
  all.insert(all.end(), option.selectors.begin(), option.selectors.end());
  return all;
}

bool Covers(const DeviceConstraint& constraint, const DeviceRequest& request,
            const DeviceRequest::Alternative& option) {
  return constraint.requests.empty() ||
         std::ranges::any_of(constraint.requests, [&](const std::string& name) {
           return name == request.name || name == absl::StrCat(request.name, "/", option.name);
         });
}

class OptionMatcher {
 public:
  OptionMatcher(DeviceDemand& demand, const Snapshot& snapshot, DeviceInventory& inventory,
                ShouldStop should_stop)
      : demand_(demand),
        snapshot_(snapshot),
        inventory_(inventory),
        index_(inventory.index()),
        should_stop_(should_stop) {}

  void Run(DeviceDemand::Option& option) {
    const DeviceRequest::Alternative& spec = *option.spec;
    option.matches.assign(index_.size(), DeviceMatch::kYes);
    const DeviceClass& device_class = *snapshot_.All<DeviceClass>().Find(spec.device_class);
    for (const std::string& each : device_class.selectors)
      Select(each, DeviceMatch::kNotOfClass, option);
    for (const std::string& each : spec.selectors) Select(each, DeviceMatch::kNotSelected, option);
    for (DeviceId id = 0; id < index_.size(); ++id) {
      DeviceMatch& match = option.matches[id];
      const DeviceIndex::Entry& entry = index_[id];
      if (match == DeviceMatch::kYes &&
          (entry.is_tainted || entry.is_shareable || !spec.capacity.empty()))
        match = Examine(spec, entry);
      if (match < DeviceMatch::kError) continue;
      demand_.has_errors |= match == DeviceMatch::kError;
      demand_.spans_nodes |= entry.spans_nodes;
      demand_.has_shareable |= entry.is_shareable;
      demand_.draws_on_counters |= entry.first_draw != entry.end_draw;
    }
    demand_.has_all |= !spec.count;
    NoteListAttributes(option);
    NoteSkippedPools(spec);
  }

 private:
  using Verdict = DeviceSelector::Verdict::Type;

  void Select(const std::string& expression, DeviceMatch otherwise, DeviceDemand::Option& option) {
    if (should_stop_()) return;
    const auto verdicts = inventory_.VerdictsOf(expression, should_stop_);
    std::optional<DeviceId> unjudged;
    for (DeviceId id = 0; id < index_.size(); ++id) {
      const Verdict verdict = (*verdicts)[id];
      if (verdict == Verdict::kMatch || option.matches[id] != DeviceMatch::kYes) continue;
      option.matches[id] = verdict == Verdict::kError ? DeviceMatch::kError : otherwise;
      if (verdict == Verdict::kNotModelled) unjudged = id;
    }
    if (!unjudged) return;
    const DeviceIndex::Entry& entry = index_[*unjudged];
    demand_.not_modelled.push_back(absl::StrCat(
        "a device selector (", VerdictOn(expression, *entry.slice, *entry.device).message,
        "), which is taken to match nothing"));
  }

  static DeviceMatch Examine(const DeviceRequest::Alternative& spec,
                             const DeviceIndex::Entry& entry) {
    if (!ShareFor(spec.capacity, entry)) return DeviceMatch::kTooSmall;
    return std::ranges::all_of(
               entry.device->traits->taints,
               [&](const Taint& taint) { return Tolerates(spec.tolerations, taint); })
               ? DeviceMatch::kYes
               : DeviceMatch::kTainted;
  }

  void NoteListAttributes(const DeviceDemand::Option& option) {
    for (const size_t i : option.constraints) {
      const DeviceDemand::Constraint& constraint = demand_.constraints[i];
      for (DeviceId id = 0; id < index_.size(); ++id) {
        if ((*constraint.values)[id] != DeviceInventory::kNotModelled ||
            option.matches[id] != DeviceMatch::kYes)
          continue;
        demand_.not_modelled.push_back("a constraint on the list attribute " +
                                       Quoted(constraint.spec->attribute));
        break;
      }
    }
  }

  // Kubernetes 1.34 uses an incomplete pool, and any version will once the driver has finished.
  void NoteSkippedPools(const DeviceRequest::Alternative& spec) {
    if (index_.skipped_pools().empty()) return;
    std::vector<absl::StatusOr<DeviceSelector>> selectors;
    for (const std::string& each : SelectorsFor(snapshot_, spec))
      selectors.push_back(DeviceSelector::Compile(each));
    const auto may_match = [&](const ResourceSlice* slice) {
      return std::ranges::any_of(slice->devices, [&](const Device& device) {
        return !should_stop_() && std::ranges::none_of(selectors, [&](auto& selector) {
          return selector.ok() && selector->Judge(slice->driver, device).type == Verdict::kNoMatch;
        });
      });
    };
    for (const DeviceIndex::SkippedPool& pool : index_.skipped_pools()) {
      if (spec.count && std::ranges::none_of(pool.slices, may_match)) continue;
      demand_.not_modelled.push_back(
          absl::StrCat("device pools that are incomplete or invalid, such as ", Quoted(pool.name)));
      return;
    }
  }

  DeviceDemand& demand_;
  const Snapshot& snapshot_;
  DeviceInventory& inventory_;
  const DeviceIndex& index_;
  ShouldStop should_stop_;
};

}  // namespace

DeviceDemand::DeviceDemand(const std::vector<WantedClaim>& wanted, const Snapshot& snapshot,
                           DeviceInventory& inventory, ShouldStop should_stop)
    : claims(&wanted) {
  for (size_t claim = 0; claim < wanted.size(); ++claim) {
    const size_t first = constraints.size();
    for (const DeviceConstraint& each : wanted[claim].devices.constraints)
      constraints.push_back({&each, inventory.ValuesOf(each.attribute)});
    int64_t most = 0;
    for (const DeviceRequest& spec : wanted[claim].devices.requests) {
      Request& request = requests.emplace_back(Request{&spec, claim});
      for (const DeviceRequest::Alternative& alternative : spec.alternatives) {
        Option& option = request.options.emplace_back(Option{&alternative});
        for (size_t i = first; i < constraints.size(); ++i) {
          if (Covers(*constraints[i].spec, spec, alternative)) option.constraints.push_back(i);
        }
        most += std::min(alternative.count.value_or(0), kMostDevicesPerClaim + 1);
        OptionMatcher(*this, snapshot, inventory, should_stop).Run(option);
      }
    }
    may_be_too_large |= most > kMostDevicesPerClaim;
  }
}

std::string WhySelectorFails(const Snapshot& snapshot, const DeviceRequest::Alternative& option,
                             const DeviceIndex::Entry& device) {
  for (const std::string& expression : SelectorsFor(snapshot, option)) {
    DeviceSelector::Verdict verdict = VerdictOn(expression, *device.slice, *device.device);
    if (verdict.type == DeviceSelector::Verdict::Type::kError) return std::move(verdict.message);
  }
  return "";
}

}  // namespace plimsoll::internal
