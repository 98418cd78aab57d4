#pragma once

#include <google/protobuf/message.h>

#include "absl/status/status.h"
#include "kube/api/json.h"
#include "kube/files/remark.h"
#include "kube/files/yaml_reader.h"

namespace plimsoll::kube {

enum class BindAs : uint8_t {
  // A key that is written twice is an error.
  kSettings,
  // Its last value counts, with a remark.
  kStored,
  // As `kubectl apply` would send it: a map also loses its null entries. There is a remark for each
  // value of a type that the API server refuses.
  kApplied,
};

// Fills a message of proto/k8s from its manifest form, by the fields' JSON names. Keys that the
// message does not declare are skipped. Errors and remarks give the line and the field, and quote
// no text field's value, which may be a credential.
absl::Status Bind(const YamlNode& value, google::protobuf::Message& message,
                  BindAs role = BindAs::kSettings, Remarks* remarks = nullptr);

// The same for a reply of the API server.
absl::Status BindJson(const ApiJson& value, google::protobuf::Message& message);

// The tree refers to the text of `value`.
const YamlNode* NodeOf(const ApiJson& value, NodeArena& arena);

}  // namespace plimsoll::kube
