#pragma once

#include <optional>
#include <string>
#include <tuple>

#include "absl/strings/str_cat.h"
#include "estimator_core/base/errors.h"
#include "estimator_core/model/kind.h"

namespace plimsoll::internal {

// An object that the cluster holds and that could not be converted, or only in part.
struct SetAside {
  using Key = std::tuple<Kind, std::string, std::string>;

  Kind kind = Kind::kNode;
  std::string name_space;
  std::string name;
  std::string why;
  // Set for a pod that can matter on one node only, or with "" on none.
  std::optional<std::string> node;

  Key key() const { return {kind, name_space, name}; }
  std::string FullName() const {
    return absl::StrCat(name_space, name_space.empty() ? "" : "/", name);
  }
  std::string Describe() const {
    return absl::StrCat(NamesOf(kind).kind, " ", Quoted(FullName()), ", which cannot be read (",
                        why, ")");
  }
  bool operator==(const SetAside&) const = default;
};

}  // namespace plimsoll::internal
