#pragma once

#include <string>
#include <vector>

#include "estimator_core/trial/trial.h"

namespace plimsoll::internal {

// What one group of a gang is made of.
struct GangTree {
  // Empty if the group may lie anywhere.
  std::vector<std::string> topology_keys;
  std::string exclusive_among;
  std::string name;
  // How many such groups each group of the gang above has.
  int64_t copies = 1;
  // Its pods that are in no narrower gang.
  std::vector<Wanted> members;
  std::vector<GangTree> narrower;

  // Of one group, with those of the narrower gangs, by class.
  std::vector<Wanted> AllPods() const;
  int64_t Size() const;
  bool HasExclusive() const;
};

// One group of all the `wanted` pods, under their classes' gangs. The largest gangs come first.
GangTree GangsOf(const Trial& trial, absl::Span<const Wanted> wanted);

}  // namespace plimsoll::internal
