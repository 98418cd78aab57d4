#pragma once

#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "kube/files/yaml_reader.h"

namespace plimsoll::kube {

struct Manifest {
  std::string group;
  std::string kind;
  const YamlNode& body;
};

// Visits each object of a YAML or JSON file, "-" being standard input, and each List after its
// items. Every error names the file.
absl::Status ForEachManifest(const std::string& path,
                             absl::FunctionRef<absl::Status(const Manifest&)> visit);

// For an error that has no line of its own: says which object it is about, and gives the line
// of the field that it starts with.
absl::Status InManifest(const Manifest& manifest, const absl::Status& status);

}  // namespace plimsoll::kube
