#include "kube/files/yaml_reader.h"

#include "estimator_core/base/errors.h"
#include "kube/files/parsers.h"

namespace plimsoll::kube {
namespace {

// As in kubectl, a text is JSON for as long as it looks so, and YAML from there on.
absl::Status ReadAll(TextInput& input, YamlVisitor visit, Dialect dialect) {
  TreeBuilder builder(input, visit, dialect);
  absl::Status status = ParseLeadingJson(input, builder);
  if (status.ok()) status = ParseYaml(input, builder);
  PLIMSOLL_RETURN_IF_ERROR(builder.Drain());
  // A parser takes a failed read for the end of the text.
  return input.status().ok() ? status : input.status();
}

}  // namespace

absl::Status ReadYamlText(absl::string_view text, YamlVisitor visit, Dialect dialect) {
  TextInput input(BytesOf(text));
  return ReadAll(input, visit, dialect);
}

absl::Status ReadYamlFile(const std::string& path, YamlVisitor visit, Dialect dialect) {
  PLIMSOLL_ASSIGN_OR_RETURN(ReadBytes bytes, OpenBytes(path));
  TextInput input(std::move(bytes));
  return WithContext(NameOfInput(path), ReadAll(input, visit, dialect));
}

}  // namespace plimsoll::kube
