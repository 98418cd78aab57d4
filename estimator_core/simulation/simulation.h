#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "absl/container/btree_map.h"
#include "estimator_core/search/choices.h"
#include "estimator_core/simulation/preemptor.h"
#include "estimator_core/simulation/replica.h"

namespace plimsoll::internal {

// Something that creates or deletes pods as a simulation goes on.
class Controller {
 public:
  virtual ~Controller() = default;

  // In how many ways it can take its next step now. 0 while it waits, and once it is done.
  virtual size_t Options() = 0;
  // Takes that step. Option 0 is the likeliest.
  virtual void Act(size_t option) = 0;
};

// Plays admission, kube-scheduler and the controllers on a population, until all is quiet. When it
// is destroyed, the population is as it was before. A population has one at a time.
class Simulation {
 public:
  // The population's unschedulable pods are the first replicas.
  Simulation(Population& population, ShouldStop should_stop);
  Simulation(const Simulation&) = delete;
  Simulation& operator=(const Simulation&) = delete;
  ~Simulation();

  Population& population() { return population_; }
  Trial& trial() { return population_.trial(); }
  const std::vector<Replica>& replicas() const { return replicas_; }
  const Replica& operator[](ReplicaId id) const { return replicas_[id]; }

  // ---- For controllers.

  template <typename Kind, typename... Arguments>
  Kind& AddController(Arguments&&... arguments) {
    auto controller = std::make_unique<Kind>(std::forward<Arguments>(arguments)...);
    Kind& added = *controller;
    controllers_.push_back(std::move(controller));
    return added;
  }
  ReplicaId ReplicaOf(PodId pod);
  // Has `tally` count the replica from now on.
  void Follow(ReplicaId id, Tally& tally, bool is_updated);
  ReplicaId Want(Replica replica);
  // Deletes its pod, if it has one, and wants no other. A pod that is not `gone` stays terminating,
  // which requires a closed node.
  void Delete(ReplicaId id, const Reason* fate = nullptr, bool is_gone = true);
  // The same, but its controller makes another if it has one.
  void Replace(ReplicaId id, bool is_gone = true);
  // Its pod stays where it is, and no longer serves.
  void Abandon(ReplicaId id, const Reason& fate);
  // The ordinals of the StatefulSet's replicas that are not ready, with the replica if it has one.
  using Ordinals = absl::btree_map<int64_t, std::optional<ReplicaId>>;
  Ordinals& UnreadyOf(size_t workload);

  // ---- Playing.

  // Takes the likeliest course: controllers act at once, pods are scheduled by priority and then in
  // turn, and each gets the emptiest node. Pods below `lowest_priority` are left waiting.
  void Play(int32_t lowest_priority = INT32_MIN);
  // Takes the course that `choices` says. False if it dropped the run.
  bool Play(Choices& choices);

  // Gives the node as many pods of the class as it takes with preemption, up to `wanted`, and
  // returns that number. They get no replicas, so no quota counts them and none can be a victim.
  int64_t Fill(ClassId id, Slot slot, int64_t wanted);

  // Requires: it is not ready, and was not deleted at its controller's wish.
  Reason WhyNotReady(const Replica& replica);
  // For each budget that preemption has broken, by its number, how many of its pods were victims.
  std::map<uint32_t, int64_t> BrokenBudgets() const;

 private:
  using State = Replica::State;
  // One thing that may happen next.
  struct Move;
  // When a pod of a class last found no node.
  struct Failure {
    uint64_t pass = UINT64_MAX;
    uint64_t changes = UINT64_MAX;
  };

  ReplicaId Adopt(Replica replica);
  void SetState(ReplicaId id, State state);
  void Count(const Replica& replica, int sign);
  void Enqueue(ReplicaId id);
  void WakeLowestOrdinal(size_t workload);
  bool WaitsForLowerOrdinal(const Replica& replica);
  bool MayAdmit(const Replica& replica);
  void Admit(ReplicaId id);
  bool Schedule(ReplicaId id);
  // False if it stays waiting.
  bool Advance(ReplicaId id);
  void Bind(ReplicaId id, Slot slot);
  // With `at_once`, their replacements are admitted before any other pod can take their quota.
  void Preempt(absl::Span<const PodId> victims, bool at_once);
  void Touch(Slot slot);
  bool ScheduleAll(int32_t lowest_priority);

  void ListMoves(Choices& choices, std::vector<Move>& moves);
  void ListNodes(ReplicaId id, Choices& choices, std::vector<Move>& moves);
  uint64_t HashOfState() const;

  Population& population_;
  const ShouldStop should_stop_;
  std::optional<Trial::Checkpoint> checkpoint_;
  Preemptor preemptor_;
  std::vector<std::unique_ptr<Controller>> controllers_;
  std::vector<Replica> replicas_;
  // Of the population's pods that have one, and in turn of the pods that were bound since.
  absl::flat_hash_map<PodId, ReplicaId> replica_of_;
  std::vector<std::pair<PodId, ReplicaId>> newly_bound_;
  absl::node_hash_map<size_t, Ordinals> unready_;
  NodeSet touched_;

  // By priority. `parked_` have had their turn in this pass.
  std::map<int32_t, std::deque<ReplicaId>, std::greater<>> queue_;
  std::vector<ReplicaId> parked_;
  absl::flat_hash_map<ClassId, Failure> failures_;
  uint64_t pass_ = 0;
  uint64_t deletions_ = 0;
  uint64_t bindings_ = 0;
  // A pod has left a node that takes others.
  bool has_freed_room_ = false;

  struct Toll {
    int64_t victims = 0;
    bool is_broken = false;
  };
  absl::flat_hash_map<uint32_t, Toll> tolls_;
  absl::flat_hash_map<ClassId, Reason> reasons_;
};

// Whether every course that the scheduler and the controllers could take ends in the same outcome.
// It tries them all, so it is false too once it has spent `work`, which it lowers. `prepare` sets a
// new simulation up, and `outcome` hashes what matters of a finished one.
bool AlwaysEndsIn(uint64_t expected, Population& population,
                  absl::FunctionRef<void(Simulation&)> prepare,
                  absl::FunctionRef<uint64_t(Simulation&)> outcome, int64_t& work,
                  ShouldStop should_stop);

// With more replicas than this there are far too many courses to try.
inline constexpr size_t kMostReplicasToExplore = 200;
// The `work` for one question: some 50 ms.
inline constexpr int64_t kWorkToExplore = 4'000'000;

}  // namespace plimsoll::internal
