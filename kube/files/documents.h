// Writing JSON and YAML.
#pragma once

#include <google/protobuf/message.h>

#include <nlohmann/json.hpp>
#include <string>

#include "absl/time/time.h"

namespace plimsoll::kube {

using Json = nlohmann::ordered_json;

// The reverse of Bind. It has only the declared fields, and of annotations only kAnnotationsRead
// and Kueue's about topology.
Json ToManifest(const google::protobuf::Message& message);

// Such as 2026-01-31T12:00:00Z.
std::string FormatTimestamp(absl::Time time);

// Both end with a newline, and escape all but printable ASCII. `indent` is negative for one line.
std::string FormatJson(const Json& document, int indent = 2);
std::string FormatYaml(const Json& document);

}  // namespace plimsoll::kube
