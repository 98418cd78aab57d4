// Reads YAML, and JSON as the YAML that it is, one object at a time.
#pragma once

#include <cstdint>
#include <cstdio>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/strings/string_view.h"

namespace plimsoll::kube {

inline constexpr size_t kMaxYamlDepth = 100;
// For one object with its aliases expanded. A List may hold any number of objects.
inline constexpr size_t kMaxYamlValues = 1'000'000;
inline constexpr size_t kMaxYamlBytes = size_t{64} << 20;

// A value with its aliases and merge keys resolved.
struct YamlNode {
  enum class Type : uint8_t { kNull, kScalar, kSequence, kMapping };
  using Pointer = std::shared_ptr<const YamlNode>;

  Type type = Type::kNull;
  size_t line = 0;
  // The line of its key, if it was first written as a mapping's value.
  size_t key_line = 0;
  std::string text;
  std::vector<Pointer> items;
  // No key appears twice.
  std::vector<std::pair<std::string, Pointer>> fields;

  // Set if a key was written twice. That is an error only in a mapping that is read.
  absl::Status repeated_key;

  // Null if absent.
  const YamlNode* Find(absl::string_view key) const;
  // The scalar under `key`, or "".
  absl::string_view TextOf(absl::string_view key) const;
};

// `list` is null for a whole document. For an entry of a document's `items`, it holds the part of
// that document which came before them.
using YamlVisitor = absl::FunctionRef<absl::Status(const YamlNode& value, const YamlNode* list)>;

// Visits each document that is not empty. The entries of a document's `items` are visited first,
// each as soon as it is read, and are left out of the document. Errors start with "line N: ".
absl::Status ReadYaml(std::FILE* file, YamlVisitor visit);

// The same for a path, "-" being standard input. Every error names the file.
absl::Status ReadYamlFile(const std::string& path, YamlVisitor visit);

// Line 0 is that of a value from no file.
absl::Status ErrorAtLine(size_t line, absl::string_view problem);

}  // namespace plimsoll::kube
