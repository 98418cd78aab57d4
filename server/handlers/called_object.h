#pragma once

#include "absl/strings/string_view.h"
#include "absl/strings/strip.h"

namespace plimsoll::server {

// The workload that a call of Karmada's is about. A part that the call lacks is empty.
struct CalledObject {
  absl::string_view kind;
  absl::string_view name_space;
  absl::string_view name;
};

// `metadata` is the call's `object`: "kind=Deployment, name=NAMESPACE/NAME". The result refers to
// it.
inline CalledObject ParseCalledObject(absl::string_view metadata) {
  constexpr absl::string_view kName = ", name=";
  const size_t kind_end = metadata.find(kName);
  const size_t slash = metadata.find('/', kind_end);
  if (slash == absl::string_view::npos) return {};
  const size_t start = kind_end + kName.size();
  return {absl::StripPrefix(metadata.substr(0, kind_end), "kind="),
          metadata.substr(start, slash - start), metadata.substr(slash + 1)};
}

}  // namespace plimsoll::server
