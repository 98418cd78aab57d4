// Tries every course that a small simulation can take.

#include "absl/container/flat_hash_set.h"
#include "absl/hash/hash.h"
#include "estimator_core/simulation/simulation.h"

namespace plimsoll::internal {
namespace {

// In units of one look at one node.
constexpr size_t kWorkOfReplica = 8;
constexpr size_t kWorkOfPreemption = 16;

// Replicas with equal hashes can stand in for each other.
uint64_t HashOfReplica(const Replica& replica) {
  const bool is_bound = replica.state == Replica::State::kBound;
  const uint32_t started =
      is_bound && replica.original != nullptr ? replica.original->times.started : 0;
  return absl::HashOf(replica.group, replica.workload, replica.only_node, replica.ordinal,
                      replica.state, replica.is_ready, replica.served, replica.is_updated,
                      replica.was_preempted, is_bound ? replica.slot : 0, started);
}

}  // namespace

struct Simulation::Move {
  // A controller acts. If this is null, a replica is bound, or without a proposal admitted.
  Controller* controller = nullptr;
  size_t option = 0;
  ReplicaId replica = 0;
  std::optional<Preemptor::Proposal> proposal;
};

uint64_t Simulation::HashOfState() const {
  // A sum, so that the order of the replicas makes no difference. A victim that is gone or has
  // moved also says which node it has left.
  uint64_t hash = 0;
  for (const Replica& replica : replicas_) hash += HashOfReplica(replica);
  for (const auto& [pod, id] : replica_of_) {
    if (replicas_[id].state != State::kBound || replicas_[id].pod != pod)
      hash += absl::HashOf(population_.bound()[pod].group, population_.bound()[pod].slot);
  }
  return hash;
}

void Simulation::ListNodes(ReplicaId id, Choices& choices, std::vector<Move>& moves) {
  const ClassId pods = trial().ClassOf(replicas_[id].group);
  const std::optional<Slot> only_node = replicas_[id].only_node;
  const size_t before = moves.size();
  const NodeSet nodes = trial().OpenNodesFor(pods);
  nodes.ForEach([&](Slot slot) {
    if (only_node.value_or(slot) == slot && trial().Takes(pods, slot))
      moves.push_back({.replica = id, .proposal = Preemptor::Proposal{slot}});
  });
  choices.Spend(nodes.Count() + kWorkOfReplica);
  if (moves.size() > before || !preemptor_.MayPreempt(pods)) return;
  choices.Spend(nodes.Count() * kWorkOfPreemption);
  std::optional<std::vector<Preemptor::Proposal>> proposals = preemptor_.AllLikely(pods, only_node);
  if (!proposals) {
    choices.GiveUp();
    return;
  }
  for (Preemptor::Proposal& proposal : *proposals)
    moves.push_back({.replica = id, .proposal = std::move(proposal)});
}

void Simulation::ListMoves(Choices& choices, std::vector<Move>& moves) {
  moves.clear();
  absl::flat_hash_set<uint64_t> listed;
  for (ReplicaId id = 0; id < replicas_.size() && !choices.has_given_up(); ++id) {
    const Replica& replica = replicas_[id];
    if (!replica.waits() || !trial().group(replica.group).is_placed) continue;
    if (replica.state == State::kWanted) {
      if (!MayAdmit(replica)) continue;
      // Unless a quota counts it, nothing can tell when it is admitted.
      if (population_.ChargesOf(replica.group).empty()) Admit(id);
    }
    if (!listed.insert(HashOfReplica(replica)).second) continue;
    replica.state == State::kWanted ? moves.push_back({.replica = id})
                                    : ListNodes(id, choices, moves);
  }
  for (const std::unique_ptr<Controller>& controller : controllers_) {
    for (size_t option = 0, options = controller->Options(); option < options; ++option)
      moves.push_back({controller.get(), option});
  }
  choices.Spend(replicas_.size() + controllers_.size() + moves.size() + kWorkOfReplica);
}

bool Simulation::Play(Choices& choices) {
  choices.Spend(replicas_.size() * kWorkOfReplica);
  for (std::vector<Move> moves;;) {
    ListMoves(choices, moves);
    if (choices.has_given_up()) return false;
    if (moves.empty()) return true;
    const std::optional<size_t> picked = choices.Pick(moves.size(), [&] { return HashOfState(); });
    if (!picked) return false;
    const Move& move = moves[*picked];
    if (move.controller != nullptr) {
      move.controller->Act(move.option);
    } else if (move.proposal) {
      Preempt(move.proposal->victims, /*at_once=*/false);
      Bind(move.replica, move.proposal->slot);
    } else {
      Admit(move.replica);
    }
  }
}

bool AlwaysEndsIn(uint64_t expected, Population& population,
                  absl::FunctionRef<void(Simulation&)> prepare,
                  absl::FunctionRef<uint64_t(Simulation&)> outcome, int64_t& work,
                  ShouldStop should_stop) {
  Choices choices(work);
  for (bool has_more = true; has_more; has_more = choices.StartOver()) {
    if (choices.has_given_up() || population.MissedVictims() || should_stop()) return false;
    Simulation simulation(population, should_stop);
    prepare(simulation);
    if (simulation.Play(choices) && outcome(simulation) != expected) return false;
  }
  return !choices.has_given_up();
}

}  // namespace plimsoll::internal
