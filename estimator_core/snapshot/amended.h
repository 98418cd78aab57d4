#pragma once

#include <memory>
#include <string>
#include <utility>

#include "absl/types/span.h"
#include "estimator_core/snapshot/snapshot.h"

namespace plimsoll::internal {

// A snapshot as it would be with more objects. It shares all the rest with the one that it is made
// from, which stays as it is. Make all changes before the first question is asked of it.
class AmendedSnapshot {
 public:
  explicit AmendedSnapshot(const Snapshot& base);

  const Snapshot& operator*() const { return snapshot_; }

  // Adds an object of a catalog's kind, or replaces the one of its name.
  template <typename Object>
  void Put(Object object) {
    const auto pointer = std::make_shared<const Object>(std::move(object));
    auto& catalog = std::get<Catalog<Object>>(snapshot_.catalogs);
    if (DecidesVolumes(Object::kKind)) snapshot_.volume_memo = std::make_shared<VolumeMemo>();
    catalog.Remove(epoch_, pointer);
    catalog.Add(epoch_, pointer);
  }

  // Adds copies of `model` with those pods on each, with the CSINode of the node named `like`,
  // and with copies of the slices. The snapshot's own nodes keep their slots.
  void AddNodes(const StoredNode& model, absl::Span<const StoredPod> pods, const std::string& like,
                int64_t count, absl::Span<const std::shared_ptr<const ResourceSlice>> slices = {});

 private:
  Slot NewSlot();
  void AddSlice(ResourceSlice slice, const std::string& node);
  void AddPod(const StoredPod& pod, Slot slot);

  Snapshot snapshot_;
  const Epoch epoch_;
  Slot next_slot_;
};

}  // namespace plimsoll::internal
