// Keeps a trial's devices in step with its pods.

#include "estimator_core/trial/trial.h"

namespace plimsoll::internal {

// Placing and evicting do their sums on these columns as on any other, and this overwrites them.
void Trial::RecountDevices(Slot slot) {
  if (editable_.empty()) OwnColumns();
  for (const auto& [id, column] : device_columns_)
    editable_[column][slot] = devices_->RoomOn(id, slot);
}

bool Trial::IsShortOf(const Class& pods, const Need& need, Slot slot) const {
  return Free(need.column, slot) < need.amount ||
         (pods.shares_devices && need.column == device_columns_.at(*pods.devices) &&
          !devices_->Fits(*pods.devices, slot));
}

int64_t Trial::TakeDevices(DemandId id, Slot slot, int64_t pods) {
  std::vector<DeviceLedger::Grant>& grants = grants_[{id, slot}];
  int64_t taken = 0;
  for (; taken < pods; ++taken) {
    std::optional<DeviceLedger::Grant> grant = devices_->Take(id, slot);
    if (!grant) break;
    grants.push_back(*std::move(grant));
  }
  OnRollBack([id = static_cast<uint32_t>(id), slot, taken](Trial& trial) {
    trial.GiveDevicesBack(id, slot, taken);
  });
  return taken;
}

void Trial::GiveDevicesBack(DemandId id, Slot slot, int64_t pods) {
  for (std::vector<DeviceLedger::Grant>& grants = grants_[{id, slot}]; pods > 0; --pods) {
    devices_->Use(grants.back(), -1);
    if (checkpoints_ > 0) {
      OnRollBack([id, slot, grant = grants.back()](Trial& trial) {
        trial.grants_[{id, slot}].push_back(grant);
        trial.UseDevices(grant, slot, 1);
      });
    }
    grants.pop_back();
  }
  RecountDevices(slot);
}

void Trial::UseDevices(const DeviceLedger::Grant& grant, Slot slot, int64_t sign) {
  devices_->Use(grant, sign);
  RecountDevices(slot);
  OnRollBack([grant, slot, sign](Trial& trial) { trial.UseDevices(grant, slot, -sign); });
}

// A group's pods are taken in the order in which the snapshot has them on the node.
void Trial::TrackDevices(Slot slot, PodId first, absl::Span<const size_t> groups) {
  const absl::Span<const StoredPod> pods = snapshot_->PodsOn(slot);
  absl::flat_hash_map<size_t, size_t> next;
  for (size_t i = 0; i < groups.size(); ++i) {
    const ReplicaGroup& group = groups_[groups[i]];
    if (group.sample == nullptr ||
        (group.sample->spec->resource_claims.empty() && !pods_[group.pod].constraints.devices)) {
      continue;
    }
    size_t& at = next[groups[i]];
    while (at < pods.size() &&
           (pods[at].spec != group.sample->spec || pods[at].identity != group.sample->identity))
      ++at;
    if (at == pods.size()) continue;
    grants_of_tracked_[first + i] = devices_->GrantOf(pods[at].identity->name_space, pods[at].name);
    ++at;
  }
}

}  // namespace plimsoll::internal
