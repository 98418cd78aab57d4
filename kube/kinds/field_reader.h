// Reads values from a YAML tree that has no schema.
#pragma once

#include <google/protobuf/message.h>

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "kube/files/remark.h"
#include "kube/files/yaml_node.h"

namespace plimsoll::kube {

// A place in a tree, which may hold nothing. The tree must outlive it.
class Field {
 public:
  explicit Field(const YamlNode& root) : node_(&root), line_(root.line) {}

  // Follows keys with dots between them. An empty path leads to nothing.
  Field operator[](absl::string_view path) const;
  // One key, which may hold dots.
  Field Key(absl::string_view key) const;
  Field Item(size_t index) const;

  // It is there, and not null.
  bool is_set() const { return node_->type != YamlNode::Type::kNull; }
  bool is_list() const { return node_->type == YamlNode::Type::kSequence; }
  bool is_mapping() const { return node_->type == YamlNode::Type::kMapping; }
  // Empty unless it is a scalar.
  absl::string_view text() const {
    return node_->type == YamlNode::Type::kScalar ? node_->text : absl::string_view();
  }
  const YamlNode& node() const { return *node_; }
  const std::string& path() const { return path_; }
  // Its own, or that of the nearest value around it.
  size_t line() const { return line_; }

 private:
  const YamlNode* node_;
  std::string path_;
  size_t line_;
};

// Keeps the first error, with its line and path, and gives harmless values after one. So a caller
// reads all that it needs, and then looks at status().
class FieldReader {
 public:
  FieldReader() = default;
  // `title` starts each message. With `is_applied` a person wrote the tree, so slips are errors.
  FieldReader(std::string title, bool is_applied)
      : title_(std::move(title)), is_applied_(is_applied) {}

  const absl::Status& status() const { return status_; }
  const Remarks& remarks() const { return remarks_; }
  bool is_applied() const { return is_applied_; }

  void Fail(const Field& field, absl::string_view problem);
  void Take(const absl::Status& status) { status_.Update(status); }
  void Tell(Remark::Weight weight, const Field& field, absl::string_view what);

  Field Required(const Field& field);
  // From 0 to the largest int32.
  int64_t Count(const Field& field, int64_t by_default);
  bool Truth(const Field& field);
  // These are empty for a field that is not set.
  std::string Text(const Field& field);
  std::vector<Field> Items(const Field& field);
  std::vector<std::pair<std::string, Field>> Entries(const Field& field);
  std::map<std::string, std::string> Texts(const Field& field);

  // Replaces the message, if the field is set.
  void Into(const Field& field, google::protobuf::Message& message);
  // The same for a mapping that has keys of its own among the message's.
  void PartlyInto(const Field& field, google::protobuf::Message& message);
  template <typename Message>
  void Append(const Field& list, google::protobuf::RepeatedPtrField<Message>& out) {
    for (const Field& item : Items(list)) Into(item, *out.Add());
  }

 private:
  std::string Located(const Field& field, absl::string_view text) const;
  // For a message about something within the field, which may start with its own line.
  std::string Relocated(const Field& field, absl::string_view text) const;

  std::string title_;
  bool is_applied_ = false;
  absl::Status status_;
  Remarks remarks_;
};

}  // namespace plimsoll::kube
