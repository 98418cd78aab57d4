#include "kube/kinds/field_reader.h"

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "kube/files/bind.h"
#include "kube/files/check_fields.h"
#include "kube/files/scalars.h"

namespace plimsoll::kube {

Field Field::operator[](absl::string_view path) const {
  Field field = *this;
  for (const absl::string_view key : absl::StrSplit(path, '.')) field = field.Key(key);
  return field;
}

Field Field::Key(absl::string_view key) const {
  Field inner(node_->At(key));
  inner.path_ = absl::StrCat(path_, path_.empty() ? "" : ".", key);
  inner.line_ = inner.node_->key_line != 0 ? inner.node_->key_line : line_;
  return inner;
}

Field Field::Item(size_t index) const {
  Field inner(*node_->items[index]);
  inner.path_ = absl::StrCat(path_, "[", index, "]");
  return inner;
}

std::string FieldReader::Located(const Field& field, absl::string_view text) const {
  const std::string whole = absl::StrCat(title_, title_.empty() ? "" : ": ", field.path(),
                                         field.path().empty() ? "" : ": ", text);
  return std::string(ErrorAtLine(field.line(), whole).message());
}

std::string FieldReader::Relocated(const Field& field, absl::string_view text) const {
  if (!absl::StartsWith(text, "line ")) return Located(field, text);
  const std::pair<std::string, std::string> parts = absl::StrSplit(text, absl::MaxSplits(": ", 1));
  return absl::StrCat(parts.first, ": ", title_, ": in ", field.path(), ": ", parts.second);
}

void FieldReader::Fail(const Field& field, absl::string_view problem) {
  if (status_.ok()) status_ = absl::InvalidArgumentError(Located(field, problem));
}

void FieldReader::Tell(Remark::Weight weight, const Field& field, absl::string_view what) {
  remarks_.push_back({weight, Located(field, what)});
}

Field FieldReader::Required(const Field& field) {
  if (!field.is_set()) Fail(field, "is missing");
  return field;
}

int64_t FieldReader::Count(const Field& field, int64_t by_default) {
  if (!field.is_set()) return by_default;
  const std::string text(field.text());
  int32_t number = 0;
  if (absl::SimpleAtoi(field.node().is_plain ? NumberIn(text).value_or("") : text, &number) &&
      number >= 0)
    return number;
  Fail(field, "must be a whole number from 0 to 2147483647");
  return by_default;
}

bool FieldReader::Truth(const Field& field) {
  const std::optional<bool> truth = TruthIn(field.text());
  if (field.is_set() && !truth) Fail(field, "must be true or false");
  return truth.value_or(false);
}

std::string FieldReader::Text(const Field& field) {
  if (field.is_list() || field.is_mapping()) Fail(field, "must be text");
  return std::string(field.text());
}

std::vector<Field> FieldReader::Items(const Field& field) {
  if (field.is_set() && !field.is_list()) Fail(field, "must be a list");
  std::vector<Field> items;
  items.reserve(field.node().items.size());
  for (size_t i = 0; i < field.node().items.size(); ++i) items.push_back(field.Item(i));
  return items;
}

std::vector<std::pair<std::string, Field>> FieldReader::Entries(const Field& field) {
  constexpr size_t kMostKeys = 10'000;
  if (field.is_set() && !field.is_mapping()) Fail(field, "must be a mapping");
  std::vector<std::pair<std::string, Field>> entries;
  if (field.node().fields.size() > kMostKeys) {
    Fail(field, absl::StrCat("has more keys than the limit of ", kMostKeys));
    return entries;
  }
  for (const auto& [key, value] : field.node().fields) entries.emplace_back(key, field.Key(key));
  return entries;
}

std::map<std::string, std::string> FieldReader::Texts(const Field& field) {
  std::map<std::string, std::string> texts;
  for (const auto& [key, value] : Entries(field)) {
    if (value.is_set()) texts[key] = Text(value);
  }
  return texts;
}

void FieldReader::Into(const Field& field, google::protobuf::Message& message) {
  const absl::Status checked =
      is_applied_ ? CheckFields(field.node(), *message.GetDescriptor()) : absl::OkStatus();
  if (!checked.ok()) Take(absl::InvalidArgumentError(Relocated(field, checked.message())));
  PartlyInto(field, message);
}

void FieldReader::PartlyInto(const Field& field, google::protobuf::Message& message) {
  if (!field.is_set()) return;
  Remarks told;
  const absl::Status bound =
      Bind(field.node(), message, is_applied_ ? BindAs::kApplied : BindAs::kStored, &told);
  if (!bound.ok()) Take(absl::InvalidArgumentError(Relocated(field, bound.message())));
  for (const Remark& remark : told)
    remarks_.push_back({remark.weight, Relocated(field, remark.text)});
}

}  // namespace plimsoll::kube
