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

  absl::string_view name() const { return body.At("metadata").TextOf("name"); }
  // Empty if it names none.
  absl::string_view name_space() const { return body.At("metadata").TextOf("namespace"); }
  // For messages: its kind and its name.
  std::string Title() const;
};

using ManifestVisitor = absl::FunctionRef<absl::Status(const Manifest&)>;

// Visits each object of a YAML or JSON file, "-" being standard input, and each List after its
// items. Every error names the file.
absl::Status ForEachManifest(const std::string& path, ManifestVisitor visit,
                             Dialect dialect = Dialect::kKubectl);
// The same for a text, whose errors start with their line.
absl::Status ForEachManifestIn(absl::string_view text, ManifestVisitor visit);

// For an error that has no line of its own: says which object it is about, and gives the line
// of the field that it starts with.
absl::Status InManifest(const Manifest& manifest, const absl::Status& status);

}  // namespace plimsoll::kube
