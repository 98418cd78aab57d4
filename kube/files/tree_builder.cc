#include "kube/files/tree_builder.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "estimator_core/base/errors.h"
#include "kube/files/scalars.h"

namespace plimsoll::kube {

bool TreeBuilder::Fail(size_t line, absl::string_view problem) {
  status_ = ErrorAtLine(line, problem);
  return false;
}

bool TreeBuilder::FailAtLimit(size_t depth, size_t line) {
  if (depth > kMaxYamlDepth)
    return Fail(line, absl::StrCat("nested more than ", kMaxYamlDepth, " levels deep"));
  return Fail(line, absl::StrCat("one object has more than ", kMaxYamlValues, " values or ",
                                 kMaxYamlBytes >> 20, " MiB, with its aliases expanded"));
}

inline bool TreeBuilder::Account(Extent more, size_t depth, size_t line) {
  for (Extent* sum : {&extent_, &total_}) {
    sum->values += more.values;
    sum->bytes += more.bytes;
  }
  deepest_ = std::max(deepest_, depth);
  return (depth <= kMaxYamlDepth && extent_.values <= kMaxYamlValues &&
          extent_.bytes <= kMaxYamlBytes) ||
         FailAtLimit(depth, line);
}

inline NodeArena& TreeBuilder::arena() {
  return list_ != nullptr && open_anchors_.empty() ? queue_.arena() : of_document_;
}

inline YamlNode& TreeBuilder::NewNode(YamlNode::Type type, size_t line) {
  YamlNode& node = *arena().NewNode();
  node.type = type;
  node.line = line;
  node.key_line = open_.empty() || open_.back().key_line == 0 ? line : open_.back().key_line;
  return node;
}

void TreeBuilder::KeepAnchoredScalar(absl::string_view text, bool is_plain, size_t line) {
  YamlNode& node = *of_document_.NewNode() = {
      is_plain && SpellsNull(text) ? YamlNode::Type::kNull : YamlNode::Type::kScalar, is_plain,
      line, line, of_document_.Keep(text)};
  anchors_[std::exchange(anchor_, "")] = {&node, {1, text.size()}};
}

// Two objects with no --- line between them would be read as the second alone.
bool TreeBuilder::CheckDocumentKey(absl::string_view key, size_t line) {
  const auto is_there = [&] {
    return std::ranges::any_of(
        fields_, [&](const Entry& each) { return !each.is_merged && each.field.first == key; });
  };
  const bool is_repeat = key == "items" ? std::exchange(has_had_items_, true)
                                        : (key == "apiVersion" || key == "kind") && is_there();
  return !is_repeat ||
         Fail(line, absl::StrCat("key ", Quoted(key), " appears twice; is a --- line missing?"));
}

bool TreeBuilder::Key(absl::string_view text, bool is_plain, size_t line) {
  if (!anchor_.empty()) KeepAnchoredScalar(text, is_plain, line);
  Open& mapping = open_.back();
  mapping.key_merges = is_plain && text == "<<";
  mapping.key_line = line;
  mapping.key = arena().Keep(text);
  // The longest word with a value of its own is "false", and most keys are longer words.
  const bool is_long_word = text.size() > 5 && absl::ascii_isalpha(text[0]);
  if (is_plain && !is_long_word && dialect_ != Dialect::kStandard) {
    if (const std::optional<std::string> value = NumberOrTruthIn(text))
      mapping.key = arena().Keep(*value);
  }
  expects_key_ = false;
  if (open_.size() == 1 && !CheckDocumentKey(text, line)) return false;
  return Account({1, text.size()}, open_.size(), line);
}

bool TreeBuilder::Scalar(absl::string_view text, bool is_plain, size_t line) {
  if (!anchor_.empty()) KeepAnchoredScalar(text, is_plain, line);
  if (skipped_ > 0) return true;
  YamlNode& node =
      NewNode(is_plain && SpellsNull(text) ? YamlNode::Type::kNull : YamlNode::Type::kScalar, line);
  node.is_plain = is_plain;
  if (!Account({1, text.size()}, open_.size(), line)) return false;
  node.text = arena().Keep(text);
  return Attach(node);
}

bool TreeBuilder::StartsItems() const {
  if (open_.size() != 1 || open_[0].key != "items") return false;
  const auto kind = std::ranges::find(fields_, absl::string_view("kind"),
                                      [](const Entry& each) { return each.field.first; });
  return kind == fields_.end() || absl::EndsWith(kind->field.second->text, "List");
}

bool TreeBuilder::Start(YamlNode::Type type, size_t line) {
  if (expects_key_) return Fail(line, "a key must be text; is this a template not yet rendered?");
  if (skipped_ > 0 || (open_.size() == kMaxYamlDepth && dialect_ != Dialect::kStandard &&
                       open_[0].node->type == YamlNode::Type::kMapping)) {
    anchor_.clear();
    return ++skipped_ < kMaxSkippedDepth ||
           Fail(line, absl::StrCat("nested more than ", kMaxSkippedDepth, " levels deep"));
  }
  Open opened{.first = type == YamlNode::Type::kMapping ? fields_.size() : items_.size(),
              .is_streamed = type == YamlNode::Type::kSequence && StartsItems()};
  if (!anchor_.empty() && !opened.is_streamed) {
    opened.is_anchored = true;
    open_anchors_.push_back({anchor_, extent_, std::exchange(deepest_, open_.size())});
  }
  anchor_.clear();
  opened.node = &NewNode(type, line);
  if (opened.is_streamed) {
    YamlNode& so_far = *of_document_.NewNode() = *open_[0].node;
    FinishMapping(0, so_far);
    list_ = &so_far;
    of_list_ = extent_;
  }
  open_.push_back(opened);
  expects_key_ = type == YamlNode::Type::kMapping;
  return Account({1, 0}, open_.size() - 1, line);
}

bool TreeBuilder::StartInJson(YamlNode::Type type, size_t line) {
  const auto is_its_key = [&](absl::string_view key) { return IsSameKey(key, open_.back().key); };
  if (dialect_ != Dialect::kDump || skipped_ > 0 || open_.empty() ||
      std::ranges::none_of(kNeverRead, is_its_key))
    return Start(type, line);
  skipped_ = 1;
  return true;
}

bool TreeBuilder::End() {
  if (skipped_ > 0)
    return --skipped_ > 0 || Attach(NewNode(YamlNode::Type::kNull, open_.back().node->line));
  const Open ended = open_.back();
  open_.pop_back();
  if (ended.is_streamed) {
    list_ = nullptr;
    expects_key_ = true;
    return (status_ = queue_.Drain()).ok();
  }
  if (ended.node->type == YamlNode::Type::kMapping) {
    FinishMapping(ended.first, *ended.node);
    fields_.resize(ended.first);
  } else {
    ended.node->items = arena().Keep(absl::MakeConstSpan(items_).subspan(ended.first));
    items_.resize(ended.first);
  }
  if (ended.is_anchored) {
    const OpenAnchor& anchor = open_anchors_.back();
    anchors_[anchor.name] = {
        ended.node,
        {extent_.values - anchor.before.values, extent_.bytes - anchor.before.bytes},
        deepest_ - open_.size()};
    deepest_ = std::max(deepest_, anchor.deepest_outside);
    open_anchors_.pop_back();
  }
  return Attach(*ended.node);
}

// Leaves one entry in `fields_` for each key from `first` on, and gives them to the mapping.
void TreeBuilder::FinishMapping(size_t first, YamlNode& mapping) {
  constexpr size_t kFewKeys = 32;
  const bool are_many = fields_.size() - first > kFewKeys;
  absl::flat_hash_map<absl::string_view, size_t> positions;
  size_t end = first;
  for (size_t i = first; i < fields_.size(); ++i) {
    const absl::string_view key = fields_[i].field.first;
    size_t same = are_many ? positions.try_emplace(key, end).first->second : first;
    while (same < end && !IsSameKey(fields_[same].field.first, key)) ++same;
    if (same == end) {
      if (end++ < i) fields_[same] = fields_[i];
    } else {
      Override(fields_[i], fields_[same], mapping);
    }
  }
  fields_.resize(end);
  YamlNode::Field* const kept = arena().Allocate<YamlNode::Field>(end - first);
  for (size_t i = first; i < end; ++i) std::construct_at(&kept[i - first], fields_[i].field);
  mapping.fields = {kept, end - first};
}

void TreeBuilder::Override(const Entry& later, Entry& earlier, YamlNode& mapping) {
  const bool later_counts = dialect_ != Dialect::kStandard || !later.is_merged;
  // Charts often write a label twice with one value.
  const absl::string_view text = later.field.second->text;
  const bool differs = text.empty() || text != earlier.field.second->text;
  if (later_counts && !earlier.is_merged && differs && mapping.repeated == nullptr)
    mapping.repeated = arena().Keep(absl::MakeConstSpan(&later.field, 1)).data();
  if (later_counts) earlier = later;
}

bool TreeBuilder::Alias(absl::string_view name, size_t line) {
  if (skipped_ > 0) return true;
  const auto found = anchors_.find(name);
  if (found == anchors_.end())
    return Fail(line, absl::StrCat("no anchor ", Quoted(name), " is complete before this alias"));
  const auto [value, extent, height] = found->second;
  if (!Account(extent, open_.size() + height, line)) return false;
  aliased_.values += extent.values;
  aliased_.bytes += extent.bytes;
  if (aliased_.values > kMaxYamlValues + kMaxAliasGain * (total_.values - aliased_.values) ||
      aliased_.bytes > kMaxYamlBytes + kMaxAliasGain * (total_.bytes - aliased_.bytes)) {
    return Fail(line, absl::StrCat("with its aliases expanded, the file is more than ",
                                   kMaxAliasGain, " times as large"));
  }
  if (!expects_key_) return Attach(*value);
  if (value->type == YamlNode::Type::kSequence || value->type == YamlNode::Type::kMapping)
    return Fail(line, "a key must be text");
  return Key(value->text, /*is_plain=*/false, line);
}

inline bool TreeBuilder::Attach(const YamlNode& value) {
  if (open_.empty()) return FinishDocument(value);
  const Open& holder = open_.back();
  expects_key_ = holder.node->type == YamlNode::Type::kMapping;
  if (holder.key_merges) return Merge(value);
  if (expects_key_) {
    fields_.emplace_back().field = {holder.key, &value};
  } else if (!holder.is_streamed) {
    items_.push_back(&value);
  } else {
    status_ = queue_.Add(value, *list_);
    input_.StartObject();
    extent_ = of_list_;
    return status_.ok();
  }
  return true;
}

// Of several sources, the earlier wins.
bool TreeBuilder::Merge(const YamlNode& source) {
  std::vector<const YamlNode*> sources(source.items.begin(), source.items.end());
  if (source.type != YamlNode::Type::kSequence) sources = {&source};
  if (dialect_ != Dialect::kStandard) std::ranges::reverse(sources);
  for (const YamlNode* each : sources) {
    if (each->type != YamlNode::Type::kMapping)
      return Fail(open_.back().key_line, "<< takes mappings only");
    for (const YamlNode::Field& field : each->fields) fields_.push_back({field, true});
  }
  return true;
}

bool TreeBuilder::FinishDocument(const YamlNode& document) {
  if (document.type != YamlNode::Type::kNull) status_ = visit_(document, nullptr);
  input_.StartObject();
  anchors_.clear();
  of_document_.Clear();
  extent_ = {};
  expects_key_ = has_had_items_ = false;
  return status_.ok();
}

}  // namespace plimsoll::kube
