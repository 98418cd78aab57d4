#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "estimator_core/model/closest_domain.h"
#include "estimator_core/search/gang_tree.h"

namespace plimsoll::internal {

// Places whole groups, each in the fullest domain that holds it, and there on the first nodes.
class GangPlacer {
 public:
  struct Miss {
    Reason reason;
    // Unset if no domain is open to the group, or if pods that are in no gang found no node.
    std::optional<ClosestDomain> closest;
  };
  // Undoes what the placer and its trial do during its life, unless Keep is called.
  class Attempt {
   public:
    explicit Attempt(GangPlacer& placer)
        : placer_(placer),
          checkpoint_(placer.trial_),
          placements_(placer.log_.size()),
          domains_(placer.taken_in_order_.size()) {}
    Attempt(const Attempt&) = delete;
    Attempt& operator=(const Attempt&) = delete;
    ~Attempt();
    void Keep() {
      checkpoint_.Keep();
      is_kept_ = true;
    }

   private:
    GangPlacer& placer_;
    Trial::Checkpoint checkpoint_;
    size_t placements_;
    size_t domains_;
    bool is_kept_ = false;
  };

  // It appends its placements to `log`. The references must outlive it.
  GangPlacer(Trial& trial, std::vector<Placement>& log, ShouldStop should_stop)
      : trial_(trial), log_(log), should_stop_(should_stop) {}

  // Returns how many of `groups` it has placed. `nodes` are in order of slot.
  int64_t Place(const GangTree& gang, int64_t groups, const std::vector<Slot>& nodes);
  // Why one more does not fit. It changes nothing.
  Miss WhyNot(const GangTree& gang, const std::vector<Slot>& nodes);
  // Those of `nodes` that would be in one domain with a node that is added from the template.
  std::vector<Slot> BesideNew(const GangTree& gang, size_t node_template,
                              const std::vector<Slot>& nodes);

 private:
  class Domains;
  class Filler;

  // Negative for a node without the label.
  int64_t DomainOf(const Topology& topology, Slot slot) const;

  Trial& trial_;
  std::vector<Placement>& log_;
  ShouldStop should_stop_;
  // The domains that exclusive groups have, each with the text that they are exclusive among.
  absl::flat_hash_set<std::string> taken_;
  std::vector<std::string> taken_in_order_;
};

}  // namespace plimsoll::internal
