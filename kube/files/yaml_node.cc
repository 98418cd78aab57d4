#include "kube/files/yaml_node.h"

#include "absl/strings/str_cat.h"
#include "estimator_core/base/errors.h"

namespace plimsoll::kube {

const YamlNode* YamlNode::Find(absl::string_view key) const {
  const auto* field =
      std::ranges::find_if(fields, [&](const Field& each) { return IsSameKey(each.first, key); });
  return field == fields.end() ? nullptr : field->second;
}

const YamlNode& YamlNode::At(absl::string_view key) const {
  static constexpr YamlNode kNothing;
  const YamlNode* value = Find(key);
  return value != nullptr ? *value : kNothing;
}

absl::string_view YamlNode::TextOf(absl::string_view key) const {
  const YamlNode& value = At(key);
  return value.type == Type::kScalar ? value.text : absl::string_view();
}

absl::Status YamlNode::RequireDistinctKeys() const {
  if (repeated == nullptr) return absl::OkStatus();
  return ErrorAtLine(repeated->second->key_line,
                     absl::StrCat("key ", Quoted(repeated->first), " appears twice"));
}

const YamlNode* NodeArena::Keep(const YamlNode& tree) {
  YamlNode& copy = *NewNode() = tree;
  copy.text = Keep(tree.text);
  const absl::Span<const YamlNode*> items = Keep(tree.items);
  for (const YamlNode*& item : items) item = Keep(*item);
  copy.items = items;
  const absl::Span<YamlNode::Field> fields = Keep(tree.fields);
  for (YamlNode::Field& field : fields) field = {Keep(field.first), Keep(*field.second)};
  copy.fields = fields;
  if (tree.repeated != nullptr)
    copy.repeated = std::ranges::find(fields, tree.repeated->first, &YamlNode::Field::first);
  return &copy;
}

absl::Status ErrorAtLine(size_t line, absl::string_view problem) {
  if (line == 0) return absl::InvalidArgumentError(problem);
  return absl::InvalidArgumentError(absl::StrCat("line ", line, ": ", problem));
}

}  // namespace plimsoll::kube
