// The YAML format that describes workload kinds, which docs/workloads.md explains.
#pragma once

#include <vector>

#include "kube/files/yaml_node.h"
#include "kube/kinds/kind_table.h"

namespace plimsoll::kube {

// Adds the kinds of one document. An unknown key is an error, and so is a kind that `out` has.
absl::Status ReadKindsDocument(const YamlNode& document, std::vector<KindEntry>& out);

// The kinds that Plimsoll comes with, in that format.
absl::string_view BuiltInKindsText();

}  // namespace plimsoll::kube
