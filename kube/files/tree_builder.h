#pragma once

#include <array>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "kube/files/item_queue.h"
#include "kube/files/text_input.h"
#include "kube/files/yaml_reader.h"

namespace plimsoll::kube {

inline constexpr size_t kMaxYamlDepth = 100;
// A custom resource may be nested as deeply as Go reads JSON. Nothing that Plimsoll needs lies
// below kMaxYamlDepth, so in a Kubernetes object the levels between the two are passed over.
inline constexpr size_t kMaxSkippedDepth = 10'000;
// For one object with its aliases expanded. A List may hold any number of objects.
inline constexpr size_t kMaxYamlValues = 1'000'000;
inline constexpr size_t kMaxYamlBytes = size_t{64} << 20;
// A whole file's aliases may stand for one such object, plus this many times what is written out.
inline constexpr size_t kMaxAliasGain = 20;

// What Dialect::kDump passes over. A test checks that no object's message has such a field.
inline constexpr std::array<absl::string_view, 12> kNeverRead = {
    "args",           "command",         "env",           "images",
    "lastState",      "livenessProbe",   "managedFields", "projected",
    "readinessProbe", "securityContext", "state",         "volumeMounts"};

// Makes trees of a parser's events, and visits them as yaml_reader.h says. An event that returns
// false has set `status`, and must be the last.
class TreeBuilder {
 public:
  // `input` is told where each object ends. It and `visit` must outlive the builder.
  TreeBuilder(TextInput& input, YamlVisitor visit, Dialect dialect)
      : input_(input), visit_(visit), dialect_(dialect) {}

  // True if the next event is to be a Key or an End.
  bool expects_key() const { return expects_key_; }
  const absl::Status& status() const { return status_; }

  bool Key(absl::string_view text, bool is_plain, size_t line);
  bool Scalar(absl::string_view text, bool is_plain, size_t line);
  // Of a sequence or a mapping.
  bool Start(YamlNode::Type type, size_t line);
  // JSON has no anchors, so nothing can refer to a part that is passed over.
  bool StartInJson(YamlNode::Type type, size_t line);
  bool End();
  // Names the key or value that starts with the next event.
  void Anchor(absl::string_view name) { anchor_ = std::string(name); }
  bool Alias(absl::string_view name, size_t line);
  // After an error: visits the items before it, which may give an earlier one.
  absl::Status Drain() { return queue_.Drain(); }

 private:
  // How much there is of a value once its aliases are expanded.
  struct Extent {
    size_t values = 0;
    size_t bytes = 0;
  };
  struct Anchored {
    const YamlNode* value = nullptr;
    Extent extent;
    size_t height = 0;
  };
  // A sequence or a mapping that has not ended.
  struct Open {
    YamlNode* node = nullptr;
    // Where its own start in `items_` or `fields_`.
    size_t first = 0;
    // The key whose value comes next.
    absl::string_view key;
    size_t key_line = 0;
    bool key_merges = false;
    bool is_anchored = false;
    // It is a document's `items`, which are visited and not kept.
    bool is_streamed = false;
  };
  struct OpenAnchor {
    std::string name;
    Extent before;
    size_t deepest_outside = 0;
  };
  struct Entry {
    YamlNode::Field field;
    bool is_merged = false;
  };

  [[gnu::cold]] bool Fail(size_t line, absl::string_view problem);
  [[gnu::cold]] bool FailAtLimit(size_t depth, size_t line);
  bool Account(Extent more, size_t depth, size_t line);
  NodeArena& arena();
  YamlNode& NewNode(YamlNode::Type type, size_t line);
  void KeepAnchoredScalar(absl::string_view text, bool is_plain, size_t line);
  bool CheckDocumentKey(absl::string_view key, size_t line);
  bool StartsItems() const;
  void FinishMapping(size_t first, YamlNode& mapping);
  void Override(const Entry& later, Entry& earlier, YamlNode& mapping);
  // Gives a finished value to what holds it.
  bool Attach(const YamlNode& value);
  bool Merge(const YamlNode& source);
  bool FinishDocument(const YamlNode& document);

  TextInput& input_;
  const YamlVisitor visit_;
  const Dialect dialect_;
  absl::Status status_;

  // An entry of `items` is freed once it is visited, but for the parts that have an anchor.
  NodeArena of_document_;
  ItemQueue queue_{visit_};
  std::vector<Open> open_;
  std::vector<const YamlNode*> items_;
  std::vector<Entry> fields_;

  bool expects_key_ = false;
  // The levels that are open, and are not kept.
  size_t skipped_ = 0;

  // Set while a document's `items` are read.
  const YamlNode* list_ = nullptr;
  Extent of_list_;
  bool has_had_items_ = false;

  std::string anchor_;
  std::vector<OpenAnchor> open_anchors_;
  absl::flat_hash_map<std::string, Anchored> anchors_;
  // Of the object being read.
  Extent extent_;
  // Of the whole file: all of it, and the part that aliases stand for.
  Extent total_;
  Extent aliased_;
  // The greatest depth within the innermost open anchor.
  size_t deepest_ = 0;
};

}  // namespace plimsoll::kube
