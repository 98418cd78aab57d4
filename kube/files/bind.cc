#include "kube/files/bind.h"

#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/time/time.h"
#include "estimator_core/base/errors.h"
#include "estimator_core/resources/quantity.h"
#include "proto/k8s/meta.pb.h"

namespace plimsoll::kube {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;
using google::protobuf::Reflection;
using Type = YamlNode::Type;

// The way to a value, kept on the stack and spelt out only for an error.
struct Path {
  const Path* parent = nullptr;
  absl::string_view key;
  int index = -1;

  std::string ToString() const {
    const std::string before = parent != nullptr ? parent->ToString() : "";
    if (index >= 0) return absl::StrCat(before, "[", index, "]");
    return absl::StrCat(before, before.empty() ? "" : ".", key);
  }
};

absl::Status Wrong(const YamlNode& value, const Path& path, absl::string_view problem) {
  const std::string field = path.ToString();
  return ErrorAtLine(value.line, absl::StrCat(field, field.empty() ? "" : ": ", problem));
}

absl::Status Require(bool holds, const YamlNode& value, const Path& path, absl::string_view what) {
  return holds ? absl::OkStatus() : Wrong(value, path, absl::StrCat("must be ", what));
}

absl::Status RequireMapping(const YamlNode& value, const Path& path) {
  return value.type == Type::kMapping ? value.repeated_key
                                      : Wrong(value, path, "must be a mapping");
}

absl::Status BindQuantity(const YamlNode& value, const Path& path, k8s::Quantity& out) {
  PLIMSOLL_RETURN_IF_ERROR(Require(value.type == Type::kScalar, value, path, "a quantity"));
  const absl::string_view text = absl::StripAsciiWhitespace(value.text);
  if (const auto parsed = Quantity::Parse(text); !parsed.ok()) {
    return Wrong(value, path, parsed.status().message());
  }
  out.set_string(std::string(text));
  return absl::OkStatus();
}

absl::Status BindTime(const YamlNode& value, const Path& path, k8s::Time& out) {
  absl::Time time;
  const bool parsed = absl::ParseTime(absl::RFC3339_full, value.text, &time, nullptr) ||
                      // How PyYAML writes a time back.
                      absl::ParseTime("%Y-%m-%d %H:%M:%E*S%Ez", value.text, &time, nullptr);
  out.set_seconds(absl::ToUnixSeconds(time));
  return Require(parsed, value, path, "a time such as 2026-01-31T12:00:00Z");
}

bool ParseBool(const std::string& text, bool& out) {
  const std::string lower = absl::AsciiStrToLower(text);
  out = lower == "on";
  return out || lower == "off" || absl::SimpleAtob(lower, &out);
}

absl::Status BindMessage(const YamlNode& value, const Path& path, Message& message);

absl::Status BindText(const YamlNode& value, const Path& path, const FieldDescriptor& field,
                      Message& message) {
  PLIMSOLL_RETURN_IF_ERROR(
      Require(value.type == Type::kScalar || value.type == Type::kNull, value, path, "text"));
  std::string text = value.type == Type::kNull ? "" : value.text;
  if (field.type() == FieldDescriptor::TYPE_BYTES) {
    PLIMSOLL_RETURN_IF_ERROR(
        Require(absl::Base64Unescape(value.text, &text), value, path, "base64"));
  }
  if (field.is_repeated()) {
    message.GetReflection()->AddString(&message, &field, std::move(text));
  } else {
    message.GetReflection()->SetString(&message, &field, std::move(text));
  }
  return absl::OkStatus();
}

// Sets the field, or adds to it if it is repeated. The schema repeats only text and messages.
absl::Status BindOne(const YamlNode& value, const Path& path, const FieldDescriptor& field,
                     Message& message) {
  const Reflection& reflection = *message.GetReflection();
  switch (field.cpp_type()) {
    case FieldDescriptor::CPPTYPE_MESSAGE:
      return BindMessage(value, path,
                         field.is_repeated() ? *reflection.AddMessage(&message, &field)
                                             : *reflection.MutableMessage(&message, &field));
    case FieldDescriptor::CPPTYPE_STRING:
      return BindText(value, path, field, message);
    case FieldDescriptor::CPPTYPE_BOOL: {
      bool flag = false;
      PLIMSOLL_RETURN_IF_ERROR(Require(ParseBool(value.text, flag), value, path, "true or false"));
      reflection.SetBool(&message, &field, flag);
      return absl::OkStatus();
    }
    case FieldDescriptor::CPPTYPE_INT32: {
      int32_t number = 0;
      const bool parsed = absl::SimpleAtoi(value.text, &number);
      reflection.SetInt32(&message, &field, number);
      return Require(parsed, value, path, "a whole number");
    }
    case FieldDescriptor::CPPTYPE_INT64: {
      int64_t number = 0;
      const bool parsed = absl::SimpleAtoi(value.text, &number);
      reflection.SetInt64(&message, &field, number);
      return Require(parsed, value, path, "a whole number");
    }
    default:
      return absl::InternalError(absl::StrCat("cannot read the type of ", field.full_name()));
  }
}

absl::Status BindMap(const YamlNode& value, const Path& path, const FieldDescriptor& field,
                     Message& message) {
  PLIMSOLL_RETURN_IF_ERROR(RequireMapping(value, path));
  for (const auto& [key, entry_value] : value.fields) {
    Message& entry = *message.GetReflection()->AddMessage(&message, &field);
    entry.GetReflection()->SetString(&entry, field.message_type()->map_key(), key);
    PLIMSOLL_RETURN_IF_ERROR(
        BindOne(*entry_value, {&path, key}, *field.message_type()->map_value(), entry));
  }
  return absl::OkStatus();
}

absl::Status BindField(const YamlNode& value, const Path& path, const FieldDescriptor& field,
                       Message& message) {
  if (field.is_map()) return BindMap(value, path, field, message);
  if (!field.is_repeated()) return BindOne(value, path, field, message);
  PLIMSOLL_RETURN_IF_ERROR(Require(value.type == Type::kSequence, value, path, "a list"));
  int index = 0;
  for (const YamlNode::Pointer& item : value.items) {
    PLIMSOLL_RETURN_IF_ERROR(BindOne(*item, {.parent = &path, .index = index++}, field, message));
  }
  return absl::OkStatus();
}

absl::Status BindMessage(const YamlNode& value, const Path& path, Message& message) {
  if (value.type == Type::kNull) return absl::OkStatus();
  const google::protobuf::Descriptor& type = *message.GetDescriptor();
  if (&type == k8s::Quantity::descriptor()) {
    return BindQuantity(value, path, static_cast<k8s::Quantity&>(message));
  }
  if (&type == k8s::Time::descriptor())
    return BindTime(value, path, static_cast<k8s::Time&>(message));

  PLIMSOLL_RETURN_IF_ERROR(RequireMapping(value, path));
  for (int i = 0; i < type.field_count(); ++i) {
    const FieldDescriptor& field = *type.field(i);
    if (field.name() == "inlined") {
      PLIMSOLL_RETURN_IF_ERROR(BindOne(value, path, field, message));
      continue;
    }
    const YamlNode* child = value.Find(field.json_name());
    if (child == nullptr || child->type == Type::kNull) continue;
    PLIMSOLL_RETURN_IF_ERROR(BindField(*child, {&path, field.json_name()}, field, message));
  }
  return absl::OkStatus();
}

YamlNode::Pointer NodeOf(const ApiJson& value) {
  auto node = std::make_shared<YamlNode>();
  if (value.is_object()) {
    node->type = Type::kMapping;
    for (const auto& entry : value.items()) {
      // Large, and never read.
      if (entry.key() != "managedFields")
        node->fields.emplace_back(entry.key(), NodeOf(entry.value()));
    }
  } else if (value.is_array()) {
    node->type = Type::kSequence;
    for (const ApiJson& item : value) node->items.push_back(NodeOf(item));
  } else if (!value.is_null()) {
    node->type = Type::kScalar;
    node->text = value.is_string() ? value.get<std::string>() : value.dump();
  }
  return node;
}

}  // namespace

absl::Status BindJson(const ApiJson& value, Message& message) {
  return Bind(*NodeOf(value), message);
}

absl::Status Bind(const YamlNode& value, Message& message) {
  return BindMessage(value, Path(), message);
}

}  // namespace plimsoll::kube
