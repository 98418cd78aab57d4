// Where the objects of custom kinds keep their pod templates and counts.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "kube/api/names.h"

namespace plimsoll::kube {

// One factor of a count. All paths here and below are keys with dots between them, and an empty one
// is not used.
struct CountFactor {
  std::string path;
  // Unset if the object must have the path.
  std::optional<int64_t> by_default;
  // By role, and before `by_default`.
  std::map<std::string, int64_t> default_for;
  std::string at_least;
  std::string at_most;
  int64_t minus = 0;
};
// The product of its factors, so 1 if it has none.
using CountRule = std::vector<CountFactor>;

// One shape of pod, or with `each` one for every entry of a list or a mapping.
struct PodsEntry {
  std::string role;
  // With either, the other paths start there. An object that lacks it has no such pods.
  std::string each;
  std::string at;
  std::string role_from;
  // The first that the object has counts.
  std::vector<std::string> templates;
  // In place of a template: the resources of its one container.
  std::string resources;
  std::string claim_templates;
  CountRule count;
  // There are no such pods while this is true.
  std::string unless;
  // What the controller adds. A value may hold {name}, {role} and {lowerRole}.
  std::map<std::string, std::string> labels;
  // By path: what an answer leaves out if the object has it.
  std::map<std::string, std::string> not_modelled;
};

struct KindEntry {
  GroupKind type;
  // In lower case, beside its kind.
  std::vector<std::string> names;
  // Where all other paths start.
  std::string under = "spec";
  // How many units the object asks for. Unset if the whole object is the one unit.
  std::optional<CountRule> replicas;
  // What a unit is called. Empty if it is one pod.
  std::string unit;
  // Of a whole object: the role whose pods an autoscaler sets the number of.
  std::string scaled_role;
  // Set if an operator builds the pods: what a count from the object alone leaves out.
  std::string estimate;
  std::vector<PodsEntry> pods;
  std::map<std::string, std::string> not_modelled;
  bool is_built_in = false;
};

class KindTable {
 public:
  static const std::shared_ptr<const KindTable>& BuiltIn();
  // The built-in kinds and those of the files. A later entry for a kind replaces an earlier one.
  static absl::StatusOr<std::shared_ptr<const KindTable>> Load(absl::Span<const std::string> paths);

  // Both give null if there is none.
  const KindEntry* Find(const GroupKind& type) const;
  // For a name as kubectl takes it, such as "ro", "rollouts.argoproj.io" or "RayCluster.v1.ray.io".
  // It is an error if several kinds have the name.
  absl::StatusOr<const KindEntry*> FindByName(absl::string_view text) const;

  const std::vector<KindEntry>& entries() const { return entries_; }

 private:
  std::vector<KindEntry> entries_;
};

// Such as "Rollout.argoproj.io".
std::string FullNameOf(const GroupKind& type);

}  // namespace plimsoll::kube
