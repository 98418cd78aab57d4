#include <yaml.h>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "kube/files/parsers.h"

namespace plimsoll::kube {
namespace {

absl::string_view ViewOf(const yaml_char_t* text) {
  return absl::NullSafeStringView(reinterpret_cast<const char*>(text));
}

// Gives libyaml the text without what it would refuse: logs, and the byte order mark of each file
// that was joined into this one. A log's lines stay, empty, so that errors name the right line.
class YamlFeed {
 public:
  explicit YamlFeed(TextInput& input) : input_(input) {}

  static int Read(void* feed, unsigned char* buffer, size_t room, size_t* size) {
    *size = static_cast<YamlFeed*>(feed)->Fill(reinterpret_cast<char*>(buffer), room);
    return 1;
  }

 private:
  size_t Fill(char* buffer, size_t room) {
    size_t size = 0;
    while (size < room) {
      // Nearly every line of a dump starts with a space.
      if (std::exchange(is_at_line_start_, false) && !absl::StartsWith(input_.unread(), " ")) {
        const size_t line = input_.line;
        input_.SkipByteOrderMark();
        input_.SkipLog();
        empty_lines_ = input_.line - line;
      }
      if (empty_lines_ > 0) {
        --empty_lines_;
        buffer[size++] = '\n';
        continue;
      }
      const absl::string_view text = input_.AtLeast(1).substr(0, room - size);
      if (text.empty()) break;
      const size_t line_end = text.find('\n');
      is_at_line_start_ = line_end != absl::string_view::npos;
      const size_t taken = text.copy(buffer + size, is_at_line_start_ ? line_end + 1 : text.size());
      input_.Skip(taken);
      input_.line += is_at_line_start_ ? 1 : 0;
      size += taken;
    }
    return size;
  }

  TextInput& input_;
  bool is_at_line_start_ = true;
  size_t empty_lines_ = 0;
};

absl::Status ProblemOf(const yaml_parser_t& parser, size_t first_line) {
  const char* problem = parser.problem != nullptr ? parser.problem : "out of memory";
  if (parser.error == YAML_READER_ERROR) {
    return absl::InvalidArgumentError(
        absl::StrCat("byte ", parser.problem_offset, ": ", problem,
                     "; is this a YAML or JSON text file? A gzip file's name must end in .gz"));
  }
  return ErrorAtLine(first_line + parser.problem_mark.line,
                     absl::StrCat(problem, parser.context != nullptr ? " " : "",
                                  absl::NullSafeStringView(parser.context)));
}

bool PassScalar(const yaml_event_t& event, size_t line, TreeBuilder& builder) {
  const auto& scalar = event.data.scalar;
  const absl::string_view text(reinterpret_cast<const char*>(scalar.value), scalar.length);
  const absl::string_view tag = ViewOf(scalar.tag);
  const bool is_plain = scalar.plain_implicit != 0 || tag == YAML_INT_TAG ||
                        tag == YAML_FLOAT_TAG || tag == YAML_BOOL_TAG || tag == YAML_NULL_TAG;
  if (scalar.anchor != nullptr) builder.Anchor(ViewOf(scalar.anchor));
  return builder.expects_key() ? builder.Key(text, is_plain, line)
                               : builder.Scalar(text, is_plain, line);
}

bool PassEvent(const yaml_event_t& event, size_t line, TreeBuilder& builder) {
  switch (event.type) {
    case YAML_SCALAR_EVENT:
      return PassScalar(event, line, builder);
    case YAML_ALIAS_EVENT:
      return builder.Alias(ViewOf(event.data.alias.anchor), line);
    case YAML_SEQUENCE_START_EVENT:
      if (const auto* anchor = event.data.sequence_start.anchor) builder.Anchor(ViewOf(anchor));
      return builder.Start(YamlNode::Type::kSequence, line);
    case YAML_MAPPING_START_EVENT:
      if (const auto* anchor = event.data.mapping_start.anchor) builder.Anchor(ViewOf(anchor));
      return builder.Start(YamlNode::Type::kMapping, line);
    case YAML_SEQUENCE_END_EVENT:
    case YAML_MAPPING_END_EVENT:
      return builder.End();
    default:
      return true;
  }
}

}  // namespace

absl::Status ParseYaml(TextInput& input, TreeBuilder& builder) {
  const size_t first_line = input.line;
  YamlFeed feed(input);
  yaml_parser_t parser;
  yaml_parser_initialize(&parser);
  const absl::Cleanup release = [&] { yaml_parser_delete(&parser); };
  yaml_parser_set_input(&parser, &YamlFeed::Read, &feed);
  while (true) {
    yaml_event_t event;
    if (yaml_parser_parse(&parser, &event) == 0) return ProblemOf(parser, first_line);
    const bool goes_on = PassEvent(event, first_line + event.start_mark.line, builder) &&
                         event.type != YAML_STREAM_END_EVENT;
    yaml_event_delete(&event);
    if (!goes_on) return builder.status();
  }
}

}  // namespace plimsoll::kube
