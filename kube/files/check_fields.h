#pragma once

#include <google/protobuf/descriptor.h>

#include "absl/status/status.h"
#include "kube/files/yaml_reader.h"

namespace plimsoll::kube {

// Finds a key in a written workload that is misspelt or misplaced, and that would change the count
// if it were not. Other unknown keys pass, since a newer Kubernetes may know them.
absl::Status CheckFields(const YamlNode& workload, const google::protobuf::Descriptor& type);

// True if the two differ only in case, in "-" and "_", or by a slip of a letter or two.
bool LooksLike(absl::string_view written, absl::string_view meant);

// For a mapping of Plimsoll's own, in which an unknown key is most likely a slip. `what` names it.
absl::Status RequireKeys(const YamlNode& value, absl::string_view what,
                         absl::Span<const absl::string_view> known);

}  // namespace plimsoll::kube
