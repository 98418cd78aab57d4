#pragma once

#include <google/protobuf/message.h>

#include "absl/status/status.h"
#include "kube/api/json.h"
#include "kube/files/yaml_reader.h"

namespace plimsoll::kube {

// Fills a message of proto/k8s from its manifest form, by the fields' JSON names. Keys that the
// message does not declare are skipped. Errors give the line and the field, and quote no text
// field's value, which may be a credential.
absl::Status Bind(const YamlNode& value, google::protobuf::Message& message);

// The same for a reply of the API server.
absl::Status BindJson(const ApiJson& value, google::protobuf::Message& message);

}  // namespace plimsoll::kube
