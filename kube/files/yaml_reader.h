// Reads YAML and JSON, one object at a time.
#pragma once

#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "kube/files/yaml_node.h"

namespace plimsoll::kube {

enum class Dialect : uint8_t {
  // YAML's own rules: a mapping's keys win over those that it merges in.
  kStandard,
  // Of two equal keys the later wins, merged in or not. A key such as `on` or `010` stands for its
  // value, "true" or "8".
  kKubectl,
  // The same, but in JSON the bulky parts that no answer needs, such as `env`, are read as null.
  kDump,

};

// `list` is null for a whole document. For an entry of a document's `items`, it holds the part of
// that document which came before them. Neither outlasts the call.
using YamlVisitor = absl::FunctionRef<absl::Status(const YamlNode& value, const YamlNode* list)>;

// Visits each document that is not empty. The entries of a document's `items` are visited first,
// soon after they are read, and are left out of the document. Visits come in order and one at a
// time, but not all on the caller's thread. Errors start with "line N: ".
absl::Status ReadYamlText(absl::string_view text, YamlVisitor visit,
                          Dialect dialect = Dialect::kStandard);

// The same for a path, "-" being standard input. Every error names the file.
absl::Status ReadYamlFile(const std::string& path, YamlVisitor visit,
                          Dialect dialect = Dialect::kStandard);

}  // namespace plimsoll::kube
