#include "kube/files/documents.h"

#include <yaml.h>

#include <algorithm>
#include <map>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/time/time.h"
#include "kube/convert/metadata.h"
#include "kube/convert/workloads.h"

namespace plimsoll::kube {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

// Element `index` of a repeated field, or with -1 the field itself.
Json ValueOf(const Message& message, const FieldDescriptor& field, int index = -1) {
  const google::protobuf::Reflection& reflection = *message.GetReflection();
  switch (field.cpp_type()) {
    case FieldDescriptor::CPPTYPE_MESSAGE:
      return ToManifest(index < 0 ? reflection.GetMessage(message, &field)
                                  : reflection.GetRepeatedMessage(message, &field, index));
    case FieldDescriptor::CPPTYPE_STRING:
      return index < 0 ? reflection.GetString(message, &field)
                       : reflection.GetRepeatedString(message, &field, index);
    case FieldDescriptor::CPPTYPE_BOOL:
      return reflection.GetBool(message, &field);
    case FieldDescriptor::CPPTYPE_INT32:
      return reflection.GetInt32(message, &field);
    default:
      return reflection.GetInt64(message, &field);
  }
}

// Null for a field that says nothing. The API server sends every string and time, set or not.
Json FieldOf(const Message& message, const FieldDescriptor& field) {
  if (!field.is_repeated()) {
    Json value = ValueOf(message, field);
    // For a claim, no class and the default class are different things.
    const bool is_blank = value.is_string() && value.get_ref<const std::string&>().empty();
    const bool says_nothing = (is_blank && field.name() != "storage_class_name") || value == false;
    return says_nothing ? Json() : value;
  }
  const google::protobuf::Reflection& reflection = *message.GetReflection();
  Json items;
  std::map<std::string, Json> entries;
  for (int i = 0; i < reflection.FieldSize(message, &field); ++i) {
    if (!field.is_map()) {
      items.push_back(ValueOf(message, field, i));
      continue;
    }
    const Message& entry = reflection.GetRepeatedMessage(message, &field, i);
    const std::string key = ValueOf(entry, *field.message_type()->map_key());
    if (field.name() != "annotations" || absl::StartsWith(key, kPodSetPrefix) ||
        std::ranges::count(kAnnotationsRead, absl::string_view(key)) > 0) {
      entries[key] = ValueOf(entry, *field.message_type()->map_value());
    }
  }
  return entries.empty() ? items : Json(entries);
}

// Text that a YAML reader might take for a number, a truth value or null is quoted.
bool IsSurelyText(const std::string& text) {
  const std::string lower = absl::AsciiStrToLower(text);
  constexpr std::array kWords = {"y", "n", "yes", "no", "on", "off", "true", "false", "null"};
  return !text.empty() && absl::ascii_isalpha(text[0]) &&
         std::ranges::find(kWords, lower) == kWords.end();
}

int AddScalar(yaml_document_t& document, const std::string& text, bool plain) {
  // libyaml takes only valid UTF-8.
  const std::string valid = Json::parse(FormatJson(text));
  return yaml_document_add_scalar(&document, nullptr,
                                  reinterpret_cast<const yaml_char_t*>(valid.data()),
                                  static_cast<int>(valid.size()),
                                  plain ? YAML_ANY_SCALAR_STYLE : YAML_DOUBLE_QUOTED_SCALAR_STYLE);
}

int AddNode(yaml_document_t& document, const Json& value) {
  if (value.is_string()) return AddScalar(document, value, IsSurelyText(value));
  if (value.is_primitive()) return AddScalar(document, value.dump(), true);
  if (value.is_array()) {
    const int list = yaml_document_add_sequence(&document, nullptr, YAML_BLOCK_SEQUENCE_STYLE);
    for (const Json& item : value)
      yaml_document_append_sequence_item(&document, list, AddNode(document, item));
    return list;
  }
  const int mapping = yaml_document_add_mapping(&document, nullptr, YAML_BLOCK_MAPPING_STYLE);
  for (const auto& entry : value.items()) {
    const int key = AddScalar(document, entry.key(), IsSurelyText(entry.key()));
    yaml_document_append_mapping_pair(&document, mapping, key, AddNode(document, entry.value()));
  }
  return mapping;
}

}  // namespace

Json ToManifest(const Message& message) {
  if (message.GetDescriptor() == k8s::Quantity::descriptor())
    return static_cast<const k8s::Quantity&>(message).string();
  if (message.GetDescriptor() == k8s::Time::descriptor()) {
    const auto& time = static_cast<const k8s::Time&>(message);
    if (!time.has_seconds()) return nullptr;
    return FormatTimestamp(absl::FromUnixSeconds(time.seconds()));
  }
  std::vector<const FieldDescriptor*> fields;
  message.GetReflection()->ListFields(message, &fields);
  Json manifest = Json::object();
  for (const FieldDescriptor* field : fields) {
    Json value = FieldOf(message, *field);
    if (field->name() == "inlined") {
      manifest.update(value);
    } else if (!value.is_null()) {
      manifest[std::string(field->json_name())] = std::move(value);
    }
  }
  return manifest;
}

std::string FormatTimestamp(absl::Time time) {
  return absl::FormatTime("%Y-%m-%dT%H:%M:%SZ", time, absl::UTCTimeZone());
}

std::string FormatJson(const Json& document, int indent) {
  return document.dump(indent, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace) + "\n";
}

std::string FormatYaml(const Json& document) {
  std::string text;
  yaml_emitter_t emitter;
  yaml_emitter_initialize(&emitter);
  yaml_emitter_set_width(&emitter, -1);
  yaml_emitter_set_output(
      &emitter,
      [](void* out, unsigned char* bytes, size_t size) {
        static_cast<std::string*>(out)->append(bytes, bytes + size);
        return 1;
      },
      &text);
  yaml_document_t tree;
  yaml_document_initialize(&tree, nullptr, nullptr, nullptr, /*start_implicit=*/1,
                           /*end_implicit=*/1);
  AddNode(tree, document);
  // This also frees the tree.
  yaml_emitter_dump(&emitter, &tree);
  yaml_emitter_delete(&emitter);
  return text;
}

}  // namespace plimsoll::kube
