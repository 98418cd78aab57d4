// What a rule does when an object that it needs is not in the snapshot.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "estimator_core/base/errors.h"
#include "estimator_core/model/reason.h"
#include "estimator_core/rules/set_aside.h"
#include "estimator_core/snapshot/snapshot.h"

namespace plimsoll {

// True if the snapshot's source may not read `kind`, which is then noted.
inline bool NoteIfHidden(const Snapshot& snapshot, Kind kind,
                         std::vector<std::string>& not_modelled) {
  if (!snapshot.Hides(kind)) return false;
  not_modelled.push_back(absl::StrCat(NamesOf(kind).plural, " (not allowed to read them)"));
  return true;
}

// Why the pod cannot run without the object. Unset if its kind is hidden, so that nobody can tell.
inline std::optional<Reason> Missing(const Snapshot& snapshot, Kind kind, const std::string& rule,
                                     const std::string& name,
                                     std::vector<std::string>& not_modelled) {
  if (NoteIfHidden(snapshot, kind, not_modelled)) return std::nullopt;
  const KindNames& names = NamesOf(kind);
  if (internal::NoteSetAside(snapshot, kind, "", name, not_modelled))
    return Reason{rule, name, absl::StrCat(names.kind, " ", Quoted(name), " cannot be read")};
  return Reason{
      rule, name,
      absl::StrCat(
          names.kind, " ", Quoted(name), " does not exist",
          snapshot.Lists(kind) ? "" : absl::StrCat(" (the snapshot has no ", names.plural, ")"))};
}

}  // namespace plimsoll
