#include "kube/files/yaml_reader.h"

#include <yaml.h>

#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "estimator_core/base/errors.h"
#include "support/read_file.h"

namespace plimsoll::kube {
namespace {

using Type = YamlNode::Type;

// How much there is of a value once its aliases are expanded.
struct Extent {
  size_t values = 0;
  size_t bytes = 0;
};

const char* AsText(const yaml_char_t* text) { return reinterpret_cast<const char*>(text); }

bool SpellsNull(absl::string_view text) {
  return text.empty() || text == "~" || text == "null" || text == "Null" || text == "NULL";
}

bool MayBeList(const YamlNode& document_so_far) {
  const absl::string_view kind = document_so_far.TextOf("kind");
  return kind.empty() || absl::EndsWith(kind, "List");
}

absl::Status Repeated(const YamlNode& key, absl::string_view hint) {
  return ErrorAtLine(key.line, absl::StrCat("key ", Quoted(key.text), " appears twice", hint));
}

class Reader {
 public:
  Reader(std::FILE* file, YamlVisitor visit) : visit_(visit) {
    yaml_parser_initialize(&parser_);
    yaml_parser_set_input_file(&parser_, file);
  }
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;
  ~Reader() {
    yaml_event_delete(&event_);
    yaml_parser_delete(&parser_);
  }

  absl::Status ReadDocuments() {
    while (event_.type != YAML_STREAM_END_EVENT) {
      PLIMSOLL_RETURN_IF_ERROR(Advance());
      if (event_.type != YAML_DOCUMENT_START_EVENT) continue;
      anchors_.clear();
      extent_ = {};
      PLIMSOLL_RETURN_IF_ERROR(Advance());
      PLIMSOLL_ASSIGN_OR_RETURN(const YamlNode::Pointer document, ReadValue(0));
      if (document->type != Type::kNull) PLIMSOLL_RETURN_IF_ERROR(visit_(*document, nullptr));
    }
    return absl::OkStatus();
  }

 private:
  struct Anchored {
    YamlNode::Pointer value;
    Extent extent;
    size_t height = 0;
  };

  size_t Line() const { return event_.start_mark.line + 1; }

  absl::Status Advance() {
    yaml_event_delete(&event_);
    if (yaml_parser_parse(&parser_, &event_) != 0) return absl::OkStatus();
    const char* problem = parser_.problem != nullptr ? parser_.problem : "out of memory";
    if (parser_.error == YAML_READER_ERROR) {
      return absl::InvalidArgumentError(absl::StrCat("byte ", parser_.problem_offset, ": ", problem,
                                                     "; is this a YAML or JSON text file?"));
    }
    return ErrorAtLine(parser_.problem_mark.line + 1,
                       absl::StrCat(problem, parser_.context != nullptr ? " " : "",
                                    absl::NullSafeStringView(parser_.context)));
  }

  absl::Status Account(Extent more, size_t depth) {
    extent_.values += more.values;
    extent_.bytes += more.bytes;
    deepest_ = std::max(deepest_, depth);
    if (depth > kMaxYamlDepth) {
      return ErrorAtLine(Line(), absl::StrCat("nested more than ", kMaxYamlDepth, " levels deep"));
    }
    if (extent_.values > kMaxYamlValues || extent_.bytes > kMaxYamlBytes) {
      return ErrorAtLine(Line(),
                         absl::StrCat("one object has more than ", kMaxYamlValues, " values or ",
                                      kMaxYamlBytes >> 20, " MiB, with its aliases expanded"));
    }
    return absl::OkStatus();
  }

  absl::StatusOr<YamlNode::Pointer> ReadAlias(size_t depth) {
    const auto anchored = anchors_.find(AsText(event_.data.alias.anchor));
    if (anchored == anchors_.end()) {
      return ErrorAtLine(Line(),
                         absl::StrCat("no anchor ", Quoted(AsText(event_.data.alias.anchor)),
                                      " is complete before this alias"));
    }
    PLIMSOLL_RETURN_IF_ERROR(Account(anchored->second.extent, depth + anchored->second.height));
    return anchored->second.value;
  }

  // Reads from the value's first event to its last.
  absl::StatusOr<YamlNode::Pointer> ReadValue(size_t depth, size_t key_line = 0) {
    if (event_.type == YAML_ALIAS_EVENT) return ReadAlias(depth);
    // Scalars, sequences and mappings all start with their anchor.
    const std::string anchor(absl::NullSafeStringView(AsText(event_.data.scalar.anchor)));
    const Extent before = extent_;
    const size_t deepest_outside = std::exchange(deepest_, depth);

    auto node = std::make_shared<YamlNode>();
    node->line = Line();
    node->key_line = key_line != 0 ? key_line : node->line;
    if (event_.type == YAML_SCALAR_EVENT) {
      const auto& scalar = event_.data.scalar;
      PLIMSOLL_RETURN_IF_ERROR(Account({1, scalar.length}, depth));
      node->text.assign(AsText(scalar.value), scalar.length);
      node->type =
          scalar.plain_implicit != 0 && SpellsNull(node->text) ? Type::kNull : Type::kScalar;
    } else {
      PLIMSOLL_RETURN_IF_ERROR(Account({1, 0}, depth));
      PLIMSOLL_RETURN_IF_ERROR(event_.type == YAML_SEQUENCE_START_EVENT
                                   ? ReadSequence(*node, depth)
                                   : ReadMapping(*node, depth));
    }

    if (!anchor.empty()) {
      anchors_[anchor] = {
          node, {extent_.values - before.values, extent_.bytes - before.bytes}, deepest_ - depth};
    }
    deepest_ = std::max(deepest_, deepest_outside);
    return node;
  }

  absl::Status ReadSequence(YamlNode& sequence, size_t depth) {
    sequence.type = Type::kSequence;
    while (true) {
      PLIMSOLL_RETURN_IF_ERROR(Advance());
      if (event_.type == YAML_SEQUENCE_END_EVENT) return absl::OkStatus();
      PLIMSOLL_ASSIGN_OR_RETURN(sequence.items.emplace_back(), ReadValue(depth + 1));
    }
  }

  absl::Status VisitItems(const YamlNode& list) {
    const Extent of_list = extent_;
    while (true) {
      extent_ = of_list;
      PLIMSOLL_RETURN_IF_ERROR(Advance());
      if (event_.type == YAML_SEQUENCE_END_EVENT) return absl::OkStatus();
      PLIMSOLL_ASSIGN_OR_RETURN(const YamlNode::Pointer item, ReadValue(2));
      PLIMSOLL_RETURN_IF_ERROR(visit_(*item, &list));
    }
  }

  absl::Status ReadMapping(YamlNode& mapping, size_t depth) {
    mapping.type = Type::kMapping;
    absl::flat_hash_set<std::string> keys;
    std::vector<YamlNode::Pointer> merged;
    while (true) {
      PLIMSOLL_RETURN_IF_ERROR(Advance());
      if (event_.type == YAML_MAPPING_END_EVENT) return Merge(merged, keys, mapping);
      const bool is_plain =
          event_.type == YAML_SCALAR_EVENT && event_.data.scalar.plain_implicit != 0;
      PLIMSOLL_ASSIGN_OR_RETURN(const YamlNode::Pointer key, ReadValue(depth + 1));
      if (key->type == Type::kSequence || key->type == Type::kMapping) {
        return ErrorAtLine(key->line, "a key must be text; is this a template not yet rendered?");
      }
      const bool is_merge = is_plain && key->text == "<<";
      const std::string& name = key->text;
      const bool is_repeat = !is_merge && !keys.insert(name).second;
      if (is_repeat && depth == 0) return Repeated(*key, "; is a --- line missing?");

      PLIMSOLL_RETURN_IF_ERROR(Advance());
      if (depth == 0 && name == "items" && event_.type == YAML_SEQUENCE_START_EVENT &&
          MayBeList(mapping)) {
        PLIMSOLL_RETURN_IF_ERROR(VisitItems(mapping));
        continue;
      }
      PLIMSOLL_ASSIGN_OR_RETURN(YamlNode::Pointer value, ReadValue(depth + 1, key->line));
      if (is_repeat) {
        // Charts often write a label twice with one value.
        if (value->text.empty() || value->text != mapping.TextOf(name))
          mapping.repeated_key.Update(Repeated(*key, ""));
      } else if (!is_merge) {
        mapping.fields.emplace_back(name, std::move(value));
      } else if (value->type == Type::kSequence) {
        merged.insert(merged.end(), value->items.begin(), value->items.end());
      } else {
        merged.push_back(std::move(value));
      }
    }
  }

  // The mapping's own keys win, then the earlier sources'.
  static absl::Status Merge(const std::vector<YamlNode::Pointer>& sources,
                            absl::flat_hash_set<std::string>& keys, YamlNode& mapping) {
    for (const YamlNode::Pointer& source : sources) {
      if (source->type != Type::kMapping)
        return ErrorAtLine(mapping.line, "<< takes mappings only");
      for (const auto& field : source->fields) {
        if (keys.insert(field.first).second) mapping.fields.push_back(field);
      }
    }
    return absl::OkStatus();
  }

  YamlVisitor visit_;
  yaml_parser_t parser_{};
  yaml_event_t event_{};
  absl::flat_hash_map<std::string, Anchored> anchors_;
  // Of the object being read.
  Extent extent_;
  // The greatest depth within the value being read.
  size_t deepest_ = 0;
};

}  // namespace

const YamlNode* YamlNode::Find(absl::string_view key) const {
  const auto field =
      std::ranges::find_if(fields, [&](const auto& each) { return each.first == key; });
  return field == fields.end() ? nullptr : field->second.get();
}

absl::string_view YamlNode::TextOf(absl::string_view key) const {
  const YamlNode* value = Find(key);
  return value != nullptr && value->type == Type::kScalar ? value->text : absl::string_view();
}

absl::Status ReadYaml(std::FILE* file, YamlVisitor visit) {
  return Reader(file, visit).ReadDocuments();
}

absl::Status ReadYamlFile(const std::string& path, YamlVisitor visit) {
  if (path == "-" && std::feof(stdin) != 0)
    return absl::InvalidArgumentError("only one file can be standard input");
  if (path == "-") return WithContext("standard input", ReadYaml(stdin, visit));
  PLIMSOLL_ASSIGN_OR_RETURN(const File file, OpenFile(path));
  return WithContext(path, ReadYaml(file.get(), visit));
}

absl::Status ErrorAtLine(size_t line, absl::string_view problem) {
  if (line == 0) return absl::InvalidArgumentError(problem);
  return absl::InvalidArgumentError(absl::StrCat("line ", line, ": ", problem));
}

}  // namespace plimsoll::kube
