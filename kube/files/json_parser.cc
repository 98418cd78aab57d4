#include <endian.h>
#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>

#include <bit>
#include <cstring>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "estimator_core/base/errors.h"
#include "kube/files/parsers.h"

namespace plimsoll::kube {

// A TextInput as RapidJSON reads it. The input moves on when this is destroyed.
class JsonStream {
 public:
  using Ch = char;

  explicit JsonStream(TextInput& input) : input_(input) { Point(); }
  JsonStream(const JsonStream&) = delete;
  JsonStream& operator=(const JsonStream&) = delete;
  ~JsonStream() { input_.Skip(next_ - input_.unread().data()); }

  bool has_ended() const { return next_ == end_; }
  char Peek() const { return *next_; }
  [[gnu::always_inline]] char Take() {
    const char taken = *next_;
    if (end_ - next_ > 1) [[likely]] {
      ++next_;
    } else {
      Refill();
    }
    return taken;
  }

  // More than half of kubectl's JSON is indentation, so that goes eight bytes at a time.
  [[gnu::always_inline]] void SkipSpace() {
    while (*next_ == ' ' || *next_ == '\n' || *next_ == '\r' || *next_ == '\t') {
      if (Take() != '\n') continue;
      ++input_.line;
      const char* next = next_;
      for (uint64_t others = 0; others == 0 && end_ - next > 8;) {
        others = WordAt(next) ^ 0x2020202020202020;
        next += std::countr_zero(others) / 8;
      }
      next_ = next;
    }
  }

  // Takes the next bytes of a string, up to one that needs a closer look or nearly to the end of
  // what has been read.
  absl::string_view TakePlainText() {
    constexpr uint64_t kEachByte = 0x0101010101010101;
    const char* const start = next_;
    const char* next = start;
    for (uint64_t stops = 0; stops == 0 && end_ - next > 8;) {
      const uint64_t word = WordAt(next);
      // Subtracting sets the top bit of a byte that was smaller.
      stops = ((word - kEachByte * ' ') | ((word ^ kEachByte * '"') - kEachByte) |
               ((word ^ kEachByte * '\\') - kEachByte)) &
              ~word & kEachByte * 0x80;
      next += std::countr_zero(stops) / 8;
    }
    next_ = next;
    return {start, static_cast<size_t>(next - start)};
  }

  // RapidJSON's streams must have these. It uses them only for offsets and to write in place.
  static size_t Tell() { return 0; }
  static char* PutBegin() { return nullptr; }
  static void Put(char /*byte*/) {}
  static size_t PutEnd(char* /*begin*/) { return 0; }

 private:
  // Eight bytes, with the first as the lowest.
  static uint64_t WordAt(const char* bytes) {
    uint64_t word = 0;
    std::memcpy(&word, bytes, sizeof(word));
    return le64toh(word);
  }

  void Point() {
    const absl::string_view text = input_.AtLeast(1);
    next_ = text.begin();
    end_ = text.end();
  }
  [[gnu::noinline]] void Refill() {
    input_.Skip(input_.unread().size());
    Point();
  }

  TextInput& input_;
  const char* next_ = nullptr;
  const char* end_ = nullptr;
};

}  // namespace plimsoll::kube

// RapidJSON's two hooks for a stream that can go faster than a byte at a time.
template <>
template <>
inline void rapidjson::Reader::ScanCopyUnescapedString(plimsoll::kube::JsonStream& is,
                                                       StackStream<char>& os) {
  const absl::string_view text = is.TakePlainText();
  text.copy(static_cast<char*>(os.Push(static_cast<SizeType>(text.size()))), text.size());
}

template <>
[[gnu::always_inline]] inline void rapidjson::SkipWhitespace(plimsoll::kube::JsonStream& is) {
  is.SkipSpace();
}

namespace plimsoll::kube {
namespace {

// The parser recurses, which is faster. The builder stops it at kMaxSkippedDepth.
constexpr unsigned kJsonFlags =
    rapidjson::kParseStopWhenDoneFlag | rapidjson::kParseNumbersAsStringsFlag;

class JsonEvents : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, JsonEvents> {
 public:
  using Size = rapidjson::SizeType;

  JsonEvents(const TextInput& input, TreeBuilder& builder) : line_(input.line), builder_(builder) {}

  bool Null() { return builder_.Scalar("null", /*is_plain=*/true, line_); }
  bool Bool(bool truth) {
    return builder_.Scalar(truth ? "true" : "false", /*is_plain=*/true, line_);
  }
  bool RawNumber(const char* text, Size size, bool /*copy*/) {
    return builder_.Scalar({text, size}, /*is_plain=*/true, line_);
  }
  bool String(const char* text, Size size, bool /*copy*/) {
    return builder_.Scalar({text, size}, /*is_plain=*/false, line_);
  }
  bool Key(const char* text, Size size, bool /*copy*/) {
    return !builder_.expects_key() || builder_.Key({text, size}, /*is_plain=*/false, line_);
  }
  bool StartObject() { return builder_.StartInJson(YamlNode::Type::kMapping, line_); }
  bool EndObject(Size /*size*/) { return builder_.End(); }
  bool StartArray() { return builder_.StartInJson(YamlNode::Type::kSequence, line_); }
  bool EndArray(Size /*size*/) { return builder_.End(); }

 private:
  const size_t& line_;
  TreeBuilder& builder_;
};

// YAML may start with a bracket too, so this tries JSON on the document's start. What has been
// visited cannot be read again, so a fault that comes later is an error.
bool StartsWithJson(TextInput& input) {
  constexpr size_t kTried = size_t{4} << 20;
  const absl::string_view text = input.AtLeast(kTried);
  rapidjson::StringStream stream(text.data());
  rapidjson::BaseReaderHandler<> no_handler;
  // Without recursion, since nothing limits the depth here.
  const rapidjson::ParseResult result = rapidjson::Reader().Parse < kJsonFlags |
                                        rapidjson::kParseIterativeFlag > (stream, no_handler);
  return !result.IsError() || stream.Tell() + 1 >= text.size();
}

// Moves to the line of the next document, and returns its first character. A document in YAML
// keeps its indentation.
char FirstOfDocument(TextInput& input) {
  for (size_t spaces = 0;;) {
    if (spaces == 0) input.SkipByteOrderMark();
    if (spaces == 0 && input.SkipLog()) continue;
    const absl::string_view text = input.AtLeast(spaces + 1);
    if (text.size() == spaces) {
      input.Skip(spaces);
      return '\0';
    }
    const char next = text[spaces++];
    if (!absl::ascii_isspace(next)) return next;
    if (next != '\n') continue;
    input.Skip(std::exchange(spaces, 0));
    ++input.line;
  }
}

}  // namespace

absl::Status ParseLeadingJson(TextInput& input, TreeBuilder& builder) {
  rapidjson::Reader reader;
  JsonEvents events(input, builder);
  for (size_t documents = 0;; ++documents) {
    const char first = FirstOfDocument(input);
    // After two documents with no --- line between them, it cannot be YAML.
    if ((first != '{' && first != '[') || (documents < 2 && !StartsWithJson(input)))
      return absl::OkStatus();
    JsonStream stream(input);
    const rapidjson::ParseResult result = reader.Parse<kJsonFlags>(stream, events);
    PLIMSOLL_RETURN_IF_ERROR(builder.status());
    if (!result.IsError()) continue;
    return ErrorAtLine(input.line, stream.has_ended()
                                       ? "the JSON ends too soon; is the file whole?"
                                       : absl::StrCat("this is not JSON: ",
                                                      rapidjson::GetParseError_En(result.Code())));
  }
}

}  // namespace plimsoll::kube
