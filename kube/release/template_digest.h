// Tells whether two pod templates are the same, so that applying one over the other rolls nothing.
#pragma once

#include <string>

#include "kube/api/json.h"
#include "kube/files/yaml_node.h"

namespace plimsoll::internal {

// As kubectl would send it.
kube::ApiJson JsonOf(const kube::YamlNode& value);

// Equal for a template as a person wrote it and as the API server stores it, with its defaults. A
// default that this does not know makes the two differ, which errs on the safe side. Saved
// snapshots hold these digests.
std::string DigestOfTemplate(const kube::ApiJson& pod_template);

}  // namespace plimsoll::internal
