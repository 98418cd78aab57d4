#pragma once

#include <map>
#include <memory>
#include <string>

#include "absl/strings/string_view.h"
#include "estimator_core/model/cluster_objects.h"
#include "estimator_core/snapshot/interner.h"
#include "estimator_core/snapshot/node_ledger.h"
#include "estimator_core/snapshot/object_table.h"
#include "estimator_core/snapshot/snapshot.h"

namespace plimsoll {

// The writer's side of a cluster: takes changes in, and publishes snapshots. For one thread.
class ClusterState {
 public:
  ClusterState();

  // Adds the object, or replaces the one of its kind, namespace and name.
  void Put(ClusterObject object);
  void Erase(Kind kind, absl::string_view name_space, absl::string_view name);

  // A list replaces all objects of its kind, at FinishList and not before. StartList drops an
  // unfinished one.
  void StartList(Kind kind);
  void AddToList(ClusterObject object);
  void FinishList(Kind kind);

  // Forgets the objects of a kind that the source may not read, until its next list.
  void Hide(Kind kind);

  // Keeps `Snapshot::set_aside` in step. `before` is null for a new entry, `after` for an old one.
  void ChangeSetAside(const internal::SetAside* before, const internal::SetAside* after);

  // Sets `Snapshot::lacks_policies`.
  void NoteLackOfPolicies() { draft_.lacks_policies = true; }

  // Shares all that has not changed since the last call. The first call must not come in the middle
  // of the first list of pods.
  std::shared_ptr<const Snapshot> Publish();

 private:
  // Null, or a value that snapshots may hold too. Compares by value.
  template <typename T>
  struct Shared {
    std::shared_ptr<const T> value;

    bool operator==(const Shared& other) const {
      return value == other.value || (value && other.value && *value == *other.value);
    }
    template <typename Hash>
    friend Hash AbslHashValue(Hash hash, const Shared& shared) {
      return Hash::combine(std::move(hash), *shared.value);
    }
  };

  struct PodRecord {
    // Null unless the pod holds room.
    Interned<std::string> node;
    // These are null unless it holds room or is stuck.
    Interned<Shared<StoredSpec>> spec;
    // The halves of its profile. `demands` is null if it makes none.
    Interned<Shared<PodProfile>> identity;
    Interned<Shared<PodProfile>> demands;
    PodTimes times;
    Shared<StuckPod> stuck;
    Shared<NominatedPod> nominated;

    bool operator==(const PodRecord&) const = default;
  };

  template <typename Object>
  struct CatalogTable : ObjectTable<Shared<Object>> {
    static constexpr Kind kKind = Object::kKind;
    explicit CatalogTable(ClusterState* state);
  };

  // Calls action(table) with the table of `kind`.
  template <typename Action>
  void WithTable(Kind kind, Action action);
  // Calls action(table, key, record) for `object`.
  template <typename Action>
  void WithRecord(ClusterObject object, Action action);

  static Shared<StoredNode> RecordOf(const Node& node);
  PodRecord RecordOf(Pod pod);

  void ChangePod(const std::string& key, const PodRecord* before, const PodRecord* after);
  void Book(absl::string_view key, const PodRecord& pod, int sign);
  void ForgetVolumes();
  void ForgetDevices();
  void AddWorkload(const std::shared_ptr<const Workload>& workload);
  void RemoveWorkload(const Workload& workload);

  Epoch epoch_{};
  Snapshot draft_;
  NodeLedger ledger_{draft_, epoch_};

  // Before the tables, whose records refer to them.
  Interner<std::string> node_names_;
  Interner<Shared<StoredSpec>> specs_;
  Interner<Shared<PodProfile>> profiles_;

  ObjectTable<Shared<StoredNode>> nodes_;
  ObjectTable<PodRecord> pods_;
  PerCatalogKind<CatalogTable> catalogs_;
  std::map<Kind, ObjectTable<Shared<Workload>>> workloads_;
};

}  // namespace plimsoll
