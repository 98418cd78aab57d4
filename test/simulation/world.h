// A cluster and its cloud in memory, with faults, which checks what an autoscaler does to it.
#pragma once

#include <list>
#include <map>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/time/time.h"
#include "kube/api/json.h"

namespace plimsoll::test {

inline constexpr absl::Duration kStep = absl::Seconds(30);
inline constexpr absl::Duration kProvisionTime = absl::Minutes(5);
inline constexpr const char* kStartupTaint = "example.com/setting-up";

class World {
 public:
  struct Machine {
    std::string name;
    absl::Time created;
    absl::Time joins_at;
    // Until then it has a startup taint, or lacks its GPUs.
    absl::Time set_up_at;
    bool reports_failure = false;
    // Null until it joins.
    kube::ApiJson node;

    // It has Cluster API's annotation, or was named in NodeGroupDeleteNodes.
    bool is_marked = false;
    bool had_joined_when_marked = false;
    int outside_changes_when_marked = 0;
    std::optional<absl::Time> deleted_at;
    absl::Time gone_at;

    std::string ProviderId() const { return "test://site/" + name; }
  };
  struct Group {
    std::string name;
    bool has_gpus = false;
    int min_size = 0;
    int target = 0;
    // Each pod asks for one CPU, and in a group with GPUs for one of those.
    int pods_per_node = 4;
    // If set, it has no pods of its own, and its nodes take those of that group.
    Group* serves = nullptr;

    bool is_paused = false;
    std::list<Machine> machines;
    // The node of each pod by the pod's name, or "".
    std::map<std::string, std::string> pods;
    size_t wanted_pods = 0;

    int outside_changes = 0;
    // Machines that may go because someone else lowered the target.
    int outside_cuts = 0;
    absl::Time ordered_at = absl::InfinitePast();
    int may_order = 0;

    const Group& Owner() const { return serves != nullptr ? *serves : *this; }
  };
  static constexpr int kMaxSize = 40;

  // With `has_cheaper_group`, two groups compete for the same pods, and nodes may be replaced.
  World(unsigned seed, bool is_cluster_api, bool has_cheaper_group);

  bool has_cheaper_group() const { return has_cheaper_group_; }

  // Time passes: the cloud, the kubelets, the scheduler and other people act.
  void Advance();
  void EndFaults();
  // Empty once every pod runs, and nothing is left over.
  std::string WhatIsUnsettled() const;

  // Every request of the autoscaler goes through this, which may lose it or its reply.
  absl::Status Serve(bool is_write, absl::FunctionRef<absl::Status()> handle);
  // Someone else writes the object between a read and a write.
  bool Conflicts() { return Fault(0.15); }
  // After a crash nothing more is served, until this.
  bool TakeCrash() { return std::exchange(has_crashed_, false); }

  // The autoscaler's changes.
  void Mark(Group& group, Machine& machine);
  void SetTarget(Group& group, int target);
  void Evict(const std::string& pod);

  Group& GroupNamed(absl::string_view name);
  // Null if there is none.
  std::pair<Group*, Machine*> Find(absl::string_view machine);
  static kube::ApiJson NodeOf(const Group& group, const std::string& name);

  absl::Time now = absl::FromUnixSeconds(1'800'000'000);
  std::list<Group> groups;
  // Some gRPC providers list an instance as running until it is gone.
  bool shows_deleting = true;
  std::vector<std::string> violations;
  // All that happened, for the report of a failure.
  std::string history;
  int orders = 0;
  int deletions = 0;
  // The orders that were made with no pod pending.
  int replacements = 0;

 private:
  bool Chance(double share) { return std::bernoulli_distribution(share)(random_); }
  bool Fault(double share) { return Chance(share * severity_); }
  int Between(int low, int high) { return std::uniform_int_distribution(low, high)(random_); }
  void Note(const std::string& event);
  void Violate(const std::string& what);

  void Meddle(Group& group);
  void Reconcile(Group& group);
  void Create(Group& group);
  void DeleteSurplus(Group& group, int count);
  // By the controller, which only the autoscaler or a lower target may have caused.
  void DeleteChosen(Group& group, Machine& machine);
  void StartDeletion(Machine& machine);
  void RunMachines(Group& group);
  void Schedule(Group& group);
  // These look at all the groups that take the same pods.
  int FreePlaces(const Group& group) const;
  int PlacesOnTheirWay(const Group& group) const;
  int MostToOrder(const Group& group) const;

  std::mt19937 random_;
  const bool is_cluster_api_;
  const bool has_cheaper_group_;
  double severity_;
  absl::Time stalled_until_;
  absl::Time steady_since_ = absl::InfiniteFuture();
  bool has_crashed_ = false;
  int next_name_ = 0;
};

}  // namespace plimsoll::test
