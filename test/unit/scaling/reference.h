// A slow, plain scheduler that shares no code with the engine, and random clusters to try them on.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "estimator_core/scaling/node_group.h"

namespace plimsoll::test {

inline constexpr const char* kHost = "kubernetes.io/hostname";

inline constexpr const char* kDriver = "disk.example.com";
// A ReadWriteMany claim that every snapshot has.
inline constexpr const char* kClaimOfMany = "many";

struct Reference {
  std::vector<Node> nodes;
  // Those that are bound.
  std::vector<Pod> pods;
  // Pods for which kube-scheduler has made room on their `nominated_node`.
  std::vector<Pod> nominees;
  // The zone of each ReadWriteOnce claim's volume. Every node can reach any other claim's.
  std::map<std::string, std::string> zones_of_claims;
  // By node. Each claim is one volume of kDriver.
  std::map<std::string, int32_t> attach_limits;

  // Empty if kube-scheduler could put the pod there, or else the rule that forbids it.
  std::string Objection(const Pod& pod, const std::string& node) const;
  const Node& NodeNamed(const std::string& name) const;
  void Bind(Pod pod, const std::string& node);

  std::shared_ptr<const Snapshot> SnapshotWith(std::vector<ClusterObject> others) const;
};

// These draw from RapidCheck.

// With a label "group", and mostly one for its zone.
Node AnyNode(const std::string& name, const std::string& group);
// The replicas of one workload, whose pods have the label app=`app`. Its rules are about any of
// the apps "0" to "3". Its claims are added to `cluster`.
std::vector<Pod> AnyWorkload(int app, int replicas, Reference& cluster);
// Nominates up to two pods of any of the apps, with one of the priorities.
void AddAnyNominees(Reference& cluster, std::initializer_list<int32_t> priorities);
// Binds those pods that fit somewhere, at random, and returns the others.
std::vector<Pod> BindAtRandom(const std::vector<Pod>& pods, Reference& cluster);

}  // namespace plimsoll::test
