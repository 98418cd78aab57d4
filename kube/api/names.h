// How objects and kinds are named.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "support/flags/flag_set.h"

namespace plimsoll::kube {

struct ObjectReference {
  std::string api_version;
  std::string kind;
  // Empty for a kind that has none.
  std::string name_space;
  std::string name;
  std::string uid;
};

struct GroupKind {
  std::string group;
  std::string kind;

  bool operator==(const GroupKind&) const = default;
};

// Reads "Rollout.argoproj.io". A kind that Plimsoll knows may also be spelt as for kubectl, such as
// "deploy" or "statefulsets.apps".
absl::StatusOr<GroupKind> ParseGroupKind(absl::string_view text);

// Strict enough that a name can go into a selector or a host name as it is.
bool IsName(const std::string& name);
void RequireName(absl::string_view flag, const std::string& name, Problems& problems);

}  // namespace plimsoll::kube
