// The two parsers behind yaml_reader.h. Both pass over the logs in a `kubectl cluster-info dump`.
#pragma once

#include "absl/status/status.h"
#include "kube/files/text_input.h"
#include "kube/files/tree_builder.h"

namespace plimsoll::kube {

// Reads JSON documents, up to the end of the input or to something that is not JSON.
absl::Status ParseLeadingJson(TextInput& input, TreeBuilder& builder);

// Reads the rest of the input.
absl::Status ParseYaml(TextInput& input, TreeBuilder& builder);

}  // namespace plimsoll::kube
