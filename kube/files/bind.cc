// A manifest is written out as the protobuf that the API server would send for it, and decoded from
// that. Setting its fields through reflection takes several times as long.
#include "kube/files/bind.h"

#include <google/protobuf/io/coded_stream.h>

#include <array>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/time/time.h"
#include "estimator_core/base/errors.h"
#include "estimator_core/resources/quantity.h"
#include "kube/api/api_reply.h"
#include "kube/files/layout.h"
#include "kube/files/scalars.h"

namespace plimsoll::kube {
namespace {

using Type = YamlNode::Type;

// The way to a value, kept on the stack and spelt out only for a message.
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

class WireWriter {
 public:
  absl::string_view bytes() const { return {buffer_.data(), size_}; }

  void Number(int field, int64_t number) { Head(field, kVarint, number, 0); }
  void Text(int field, absl::string_view text) {
    text.copy(Head(field, kLengthDelimited, text.size(), text.size()), text.size());
  }
  // The length of a message is known only at its end, so it always gets four bytes.
  size_t StartMessage(int field) {
    Head(field, kLengthDelimited, 0, 3);
    return size_;
  }
  void EndMessage(size_t start) {
    const size_t size = size_ - start;
    char* length = &buffer_[start - 4];
    for (size_t i = 0; i < 4; ++i)
      length[i] = static_cast<char>((size >> 7 * i & 0x7f) | (i < 3 ? 0x80 : 0));
  }

 private:
  static constexpr int kVarint = 0;
  static constexpr int kLengthDelimited = 2;

  // Writes a field's tag and a number, and returns the place for `more` bytes after them.
  char* Head(int field, int wire_type, uint64_t number, size_t more) {
    using Coder = google::protobuf::io::CodedOutputStream;
    constexpr size_t kLongestHead = 15;
    if (size_ + kLongestHead + more > buffer_.size()) buffer_.resize(2 * buffer_.size() + more);
    auto* const start = reinterpret_cast<uint8_t*>(buffer_.data());
    const size_t end = Coder::WriteVarint64ToArray(
                           number, Coder::WriteTagToArray(8 * field + wire_type, start + size_)) -
                       start;
    size_ = end + more;
    return &buffer_[end];
  }

  std::string buffer_ = std::string(2048, '\0');
  size_t size_ = 0;
};

// Kubernetes' own form, "2026-01-31T12:00:00Z", of which a pod has several. ParseTime would take a
// sixth of the time to read a dump.
std::optional<absl::Time> UsualTimeIn(absl::string_view text) {
  constexpr absl::string_view kForm = "0000-00-00T00:00:00Z";
  if (text.size() != kForm.size()) return std::nullopt;
  std::array<int, 7> parts{};
  int* part = parts.data();
  for (size_t i = 0; i < kForm.size(); ++i) {
    if (kForm[i] == '0' ? !absl::ascii_isdigit(text[i]) : text[i] != kForm[i]) return std::nullopt;
    kForm[i] == '0' ? * part = *part * 10 + (text[i] - '0') : * ++part = 0;
  }
  const absl::CivilSecond time(parts[0], parts[1], parts[2], parts[3], parts[4], parts[5]);
  // A part that is out of range would have moved the one before it.
  if (time.month() != parts[1] || time.day() != parts[2] || time.hour() != parts[3] ||
      time.minute() != parts[4]) {
    return std::nullopt;
  }
  return absl::FromUnixSeconds(time - absl::CivilSecond());
}

class Binder {
 public:
  Binder(BindAs role, Remarks* remarks) : role_(role), remarks_(remarks) {}

  absl::string_view bytes() const { return out_.bytes(); }

  absl::Status Fields(const YamlNode& value, const Path& path, const Layout& layout) {
    if (value.type == Type::kNull) return absl::OkStatus();
    PLIMSOLL_RETURN_IF_ERROR(RequireMapping(value, path));
    if (layout.inlined.message != nullptr)
      PLIMSOLL_RETURN_IF_ERROR(One(value, path, layout.inlined, layout.inlined.number));
    for (const auto& [key, child] : value.fields) {
      const auto field = std::ranges::find_if(
          layout.fields,
          [wanted = key](const Layout::Field& each) { return IsSameKey(each.key, wanted); });
      if (field == layout.fields.end() || child->type == Type::kNull) continue;
      const Path inner{&path, key};
      if (field->shape == Layout::Shape::kOne) {
        PLIMSOLL_RETURN_IF_ERROR(One(*child, inner, *field, field->number));
      } else {
        PLIMSOLL_RETURN_IF_ERROR(field->shape == Layout::Shape::kMap ? Map(*child, inner, *field)
                                                                     : List(*child, inner, *field));
      }
    }
    return absl::OkStatus();
  }

 private:
  using Form = Layout::Form;

  void Tell(Remark::Weight weight, const absl::Status& about) {
    if (remarks_ != nullptr) remarks_->push_back({weight, std::string(about.message())});
  }
  void TellOfType(const YamlNode& value, const Path& path, absl::string_view problem) {
    if (role_ == BindAs::kApplied) Tell(Remark::Weight::kDoubt, Wrong(value, path, problem));
  }

  absl::Status RequireMapping(const YamlNode& value, const Path& path) {
    if (value.type != Type::kMapping) return Wrong(value, path, "must be a mapping");
    if (value.repeated == nullptr) return absl::OkStatus();
    absl::Status twice = value.RequireDistinctKeys();
    if (role_ == BindAs::kSettings) return twice;
    Tell(Remark::Weight::kNote, absl::InvalidArgumentError(absl::StrCat(
                                    twice.message(), "; as in kubectl, the later one counts")));
    return absl::OkStatus();
  }

  absl::Status List(const YamlNode& value, const Path& path, const Layout::Field& field) {
    if (value.type != Type::kSequence) return Wrong(value, path, "must be a list");
    int index = 0;
    for (const YamlNode* item : value.items)
      PLIMSOLL_RETURN_IF_ERROR(
          One(*item, {.parent = &path, .index = index++}, field, field.number));
    return absl::OkStatus();
  }

  absl::Status Map(const YamlNode& value, const Path& path, const Layout::Field& field) {
    PLIMSOLL_RETURN_IF_ERROR(RequireMapping(value, path));
    for (const auto& [key, entry] : value.fields) {
      if (entry->type == Type::kNull && role_ == BindAs::kApplied) {
        Tell(Remark::Weight::kNote,
             Wrong(*entry, {&path, key}, "is null, so it is left out, as by kubectl apply"));
        continue;
      }
      const size_t start = out_.StartMessage(field.number);
      out_.Text(1, key);
      PLIMSOLL_RETURN_IF_ERROR(One(*entry, {&path, key}, field, 2));
      out_.EndMessage(start);
    }
    return absl::OkStatus();
  }

  // One value of `field`, under `number`.
  absl::Status One(const YamlNode& value, const Path& path, const Layout::Field& field,
                   int number) {
    if (field.form == Form::kText || field.form == Form::kBytes)
      return Text(value, path, field.form, number);
    if (field.form == Form::kBool) return Truth(value, path, number);
    if (field.form == Form::kInt32) return WholeNumber<int32_t>(value, path, number);
    if (field.form == Form::kInt64) return WholeNumber<int64_t>(value, path, number);
    const size_t start = out_.StartMessage(number);
    if (field.form == Form::kMessage) {
      PLIMSOLL_RETURN_IF_ERROR(Fields(value, path, *field.message));
    } else if (value.type != Type::kNull) {
      PLIMSOLL_RETURN_IF_ERROR(field.form == Form::kTime ? Time(value, path) : Amount(value, path));
    }
    out_.EndMessage(start);
    return absl::OkStatus();
  }

  absl::Status Text(const YamlNode& value, const Path& path, Form form, int number) {
    if (value.type != Type::kScalar && value.type != Type::kNull)
      return Wrong(value, path, "must be text");
    const absl::string_view text = value.type == Type::kNull ? "" : value.text;
    if (role_ == BindAs::kApplied && value.is_plain && NumberOrTruthIn(text))
      TellOfType(value, path, "the API server refuses a number or a truth value here; quote it");
    if (form == Form::kText) {
      out_.Text(number, text);
      return absl::OkStatus();
    }
    std::string decoded;
    if (!absl::Base64Unescape(text, &decoded)) return Wrong(value, path, "must be base64");
    out_.Text(number, decoded);
    return absl::OkStatus();
  }

  absl::Status Truth(const YamlNode& value, const Path& path, int number) {
    std::optional<bool> truth = TruthIn(value.text);
    if (!truth || !value.is_plain)
      TellOfType(value, path, "the API server takes only true or false here, without quotes");
    if (!truth && !absl::SimpleAtob(value.text, &truth.emplace()))
      return Wrong(value, path, "must be true or false");
    out_.Number(number, *truth ? 1 : 0);
    return absl::OkStatus();
  }

  template <typename Integer>
  absl::Status WholeNumber(const YamlNode& value, const Path& path, int number) {
    const std::optional<std::string> decimal = value.is_plain ? NumberIn(value.text) : std::nullopt;
    Integer whole = 0;
    if (!absl::SimpleAtoi(decimal ? absl::string_view(*decimal) : value.text, &whole))
      return Wrong(value, path, "must be a whole number");
    if (!decimal) TellOfType(value, path, "the API server refuses a number in quotes here");
    out_.Number(number, whole);
    return absl::OkStatus();
  }

  absl::Status Amount(const YamlNode& value, const Path& path) {
    if (value.type != Type::kScalar) return Wrong(value, path, "must be a quantity");
    const std::optional<std::string> decimal = value.is_plain ? NumberIn(value.text) : std::nullopt;
    const absl::string_view text = decimal ? *decimal : absl::StripAsciiWhitespace(value.text);
    if (const auto parsed = Quantity::Parse(text); !parsed.ok())
      return Wrong(value, path, parsed.status().message());
    out_.Text(1, text);
    return absl::OkStatus();
  }

  absl::Status Time(const YamlNode& value, const Path& path) {
    std::optional<absl::Time> time = UsualTimeIn(value.text);
    if (!time && !absl::ParseTime(absl::RFC3339_full, value.text, &time.emplace(), nullptr) &&
        // How PyYAML writes a time back.
        !absl::ParseTime("%Y-%m-%d %H:%M:%E*S%Ez", value.text, &*time, nullptr)) {
      return Wrong(value, path, "must be a time such as 2026-01-31T12:00:00Z");
    }
    out_.Number(1, absl::ToUnixSeconds(*time));
    return absl::OkStatus();
  }

  const BindAs role_;
  Remarks* const remarks_;
  WireWriter out_;
};

}  // namespace

const YamlNode* NodeOf(const ApiJson& value, NodeArena& arena) {
  YamlNode& node = *arena.NewNode();
  if (value.is_object()) {
    std::vector<YamlNode::Field> fields;
    for (const auto& [key, child] : value.get_ref<const ApiJson::object_t&>()) {
      // Large, and never read.
      if (key != "managedFields") fields.emplace_back(key, NodeOf(child, arena));
    }
    node = {.type = Type::kMapping, .fields = arena.Keep(absl::MakeConstSpan(fields))};
  } else if (value.is_array()) {
    std::vector<const YamlNode*> items;
    items.reserve(value.size());
    for (const ApiJson& item : value) items.push_back(NodeOf(item, arena));
    node = {.type = Type::kSequence, .items = arena.Keep(absl::MakeConstSpan(items))};
  } else if (value.is_string()) {
    node = {.type = Type::kScalar, .text = value.get_ref<const std::string&>()};
  } else if (!value.is_null()) {
    node = {.type = Type::kScalar, .is_plain = true, .text = arena.Keep(value.dump())};
  }
  return &node;
}

absl::Status BindJson(const ApiJson& value, google::protobuf::Message& message) {
  NodeArena arena;
  return Bind(*NodeOf(value, arena), message);
}

absl::Status Bind(const YamlNode& value, google::protobuf::Message& message, BindAs role,
                  Remarks* remarks) {
  Binder binder(role, remarks);
  PLIMSOLL_RETURN_IF_ERROR(binder.Fields(value, Path(), Layout::Of(*message.GetDescriptor())));
  return ParseMessage(binder.bytes(), message);
}

}  // namespace plimsoll::kube
