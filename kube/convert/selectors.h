// Selectors and their parts. These refuse what the API server would refuse.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/str_join.h"
#include "estimator_core/base/errors.h"
#include "estimator_core/model/labels.h"
#include "kube/convert/field_error.h"
#include "proto/k8s/meta.pb.h"

namespace plimsoll::kube {

// `names` is in the order of the enum.
template <typename Enum, size_t kCount>
absl::Status ConvertName(absl::string_view field, const std::string& name,
                         const std::array<absl::string_view, kCount>& names, Enum& out) {
  const auto found = std::ranges::find(names, absl::string_view(name));
  if (found == names.end()) {
    return FieldError(field,
                      absl::StrCat(Quoted(name), " is not one of ", absl::StrJoin(names, ", ")));
  }
  out = static_cast<Enum>(found - names.begin());
  return absl::OkStatus();
}

absl::Status ConvertOperator(const std::string& op, SelectorOperator& out);
// Checks only the operator's name. CheckOnLabel checks the rest.
absl::Status ConvertRequirement(const k8s::Requirement& requirement, Requirement& out);
absl::Status CheckOnLabel(const Requirement& requirement);

// Does not check keys and values, since stored pods may have ones that are no longer admitted.
absl::Status ConvertLabelSelector(const k8s::LabelSelector& selector, LabelSelector& out);

// Reads kubectl's syntax, such as "pool=batch,zone in (a, b),!spot". It must select something.
absl::StatusOr<LabelSelector> ParseSelector(absl::string_view text);

// The reverse. Requires: no kGt or kLt.
std::string FormatSelector(const LabelSelector& selector);

}  // namespace plimsoll::kube
