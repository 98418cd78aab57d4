// Tells whether two pod templates are the same, so that applying one over the other rolls nothing.
#pragma once

#include <array>
#include <map>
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

// The annotation of `kubectl rollout restart`, which the digest leaves out, or "". Applying a
// manifest without it leaves it alone.
std::string RestartTimeIn(const kube::ApiJson& pod_template);

// The fields of a controller's spec that the API server lets nobody change.
inline constexpr std::array kImmutableFields = {"selector", "serviceName", "podManagementPolicy",
                                                "volumeClaimTemplates"};
// A digest of each of those that is set to other than its default, by field. Of claim templates it
// takes only the names, sizes and classes. Saved snapshots hold these too.
using FieldDigests = std::map<std::string, std::string>;
FieldDigests DigestsOfImmutableFields(const kube::ApiJson& spec);

}  // namespace plimsoll::internal
