#include "estimator_core/cel/parser.h"

#include <algorithm>
#include <array>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "estimator_core/cel/lexer.h"

namespace plimsoll::internal::cel {
namespace {

// From the loosest binding to the tightest.
constexpr std::array<absl::string_view, 5> kBinaryOperators = {
    " || ", " && ", " == != < <= > >= in ", " + - ", " * / % "};
constexpr absl::string_view kReservedWords =
    " as break const continue else for function if import let loop package namespace return var "
    "void while ";

bool IsAmong(absl::string_view words, absl::string_view word) {
  return absl::StrContains(words, absl::StrCat(" ", word, " "));
}

// After a fault it sees only the end of the source, so every loop and recursion stops.
class Parser {
 public:
  explicit Parser(std::vector<Token> tokens) : tokens_(std::move(tokens)) {}

  absl::StatusOr<Node> Whole() {
    Node root = Expression();
    if (Peek().type != Token::Type::kEnd) Refuse("syntax error");
    if (!status_.ok()) return status_;
    return root;
  }

 private:
  const Token& Peek(size_t ahead = 0) const {
    return status_.ok() ? tokens_[std::min(next_ + ahead, tokens_.size() - 1)] : tokens_.back();
  }
  const Token& Take() {
    const Token& token = Peek();
    ++next_;
    return token;
  }
  bool Accept(absl::string_view symbol) {
    if (Peek().text != symbol) return false;
    ++next_;
    return true;
  }
  void Expect(absl::string_view symbol) {
    if (!Accept(symbol)) Refuse(absl::StrCat("expected ", symbol));
  }
  void Refuse(absl::string_view what) {
    const char* from = Peek().text.data();
    status_.Update(
        SyntaxError(what, {from, static_cast<size_t>(tokens_.back().text.data() - from)}));
  }
  void LimitDepth(int depth) {
    if (depth <= kMaxDepth) return;
    status_.Update(absl::UnimplementedError(absl::StrCat("nesting deeper than ", kMaxDepth)));
  }

  void Add(Node& parent, Node operand) {
    parent.height = std::max(parent.height, operand.height + 1);
    LimitDepth(parent.height);
    parent.operands.push_back(std::move(operand));
  }
  // Makes `node` the first operand of a new one, which takes its place.
  void Wrap(Node& node, Op op, absl::string_view name = "") {
    Node operand = std::exchange(node, {.op = op, .name = std::string(name)});
    Add(node, std::move(operand));
  }

  Node Expression() {
    LimitDepth(++depth_);
    Node node = Binary(0);
    if (Accept("?")) {
      Wrap(node, Op::kConditional);
      Add(node, Binary(0));
      Expect(":");
      Add(node, Expression());
    }
    --depth_;
    return node;
  }

  Node Binary(size_t level) {
    if (level == kBinaryOperators.size()) return Unary();
    Node node = Binary(level + 1);
    for (bool is_first = true;
         Peek().type == Token::Type::kSymbol && IsAmong(kBinaryOperators[level], Peek().text);
         is_first = false) {
      const absl::string_view symbol = Take().text;
      if (symbol != "||" && symbol != "&&") {
        Wrap(node, Op::kCall, symbol);
      } else if (is_first) {
        Wrap(node, symbol == "||" ? Op::kOr : Op::kAnd, symbol);
      }
      Add(node, Binary(level + 1));
    }
    return node;
  }

  bool AtNegativeNumber() const {
    return Peek().text == "-" && (Peek(1).value.is(Kind::kInt) || Peek(1).value.is(Kind::kDouble));
  }

  // Pairs of signs cancel before types are checked.
  Node Unary() {
    const absl::string_view sign = Peek().text == "!" ? "!" : "-";
    bool is_odd = false;
    if (!AtNegativeNumber()) {
      while (Accept(sign)) is_odd = !is_odd;
    }
    Node node = Primary();
    while (Suffix(node)) {
    }
    if (is_odd) Wrap(node, Op::kCall, sign);
    return node;
  }

  bool Suffix(Node& node) {
    if (Accept("[")) {
      Wrap(node, Op::kIndex);
      node.is_optional = Accept("?");
      Add(node, Expression());
      Expect("]");
    } else if (Accept(".")) {
      Member(node);
    } else {
      if (Peek().text == "{" && (node.op == Op::kVariable || node.op == Op::kSelect))
        status_.Update(absl::UnimplementedError("message literals"));
      return false;
    }
    return true;
  }

  void Member(Node& node) {
    const bool is_optional = Accept("?");
    if (Peek().type == Token::Type::kQuotedName)
      status_.Update(absl::UnimplementedError("field names in backquotes"));
    if (Peek().type != Token::Type::kName) Refuse("expected a name");
    const absl::string_view name = Take().text;
    if (!is_optional && Accept("(")) {
      Wrap(node, Op::kCall, name);
      node.is_method = true;
      Arguments(node);
    } else {
      Wrap(node, Op::kSelect);
      node.is_optional = is_optional;
      Add(node, {.literal = Value::String(name)});
    }
  }

  void Arguments(Node& call) {
    if (Accept(")")) return;
    do {
      Add(call, Expression());
    } while (Accept(","));
    Expect(")");
  }

  Node Primary() {
    if (Peek().type == Token::Type::kLiteral || AtNegativeNumber()) return Literal();
    if (Accept("[")) return Collection(Op::kList, "]");
    if (Accept("{")) return Collection(Op::kMap, "}");
    if (!Accept("(")) return Named();
    Node node = Expression();
    Expect(")");
    return node;
  }

  Node Named() {
    if (Peek().text == "." && Peek(1).type == Token::Type::kName)
      status_.Update(absl::UnimplementedError("names with a leading dot"));
    if (Peek().type != Token::Type::kName || IsAmong(kReservedWords, Peek().text))
      Refuse("syntax error");
    Node node = {.op = Op::kVariable, .name = std::string(Take().text)};
    if (Accept("(")) {
      node.op = Op::kCall;
      Arguments(node);
    }
    return node;
  }

  Node Literal() {
    const bool is_negative = Accept("-");
    constexpr uint64_t kLeastInt = uint64_t{1} << 63;
    Value value = Peek().value;
    if (value.is(Kind::kInt) && value.as_uint() > (is_negative ? kLeastInt : kLeastInt - 1))
      Refuse("int out of range");
    Take();
    if (is_negative) {
      value = value.is(Kind::kInt) ? Value::Int(static_cast<int64_t>(0 - value.as_uint()))
                                   : Value::Double(-value.as_double());
    }
    return {.literal = std::move(value)};
  }

  Node Collection(Op op, absl::string_view end) {
    Node node = {.op = op};
    if (!Accept(",")) {
      while (Peek().text != end) {
        const bool if_present = Accept("?");
        if (op == Op::kMap) {
          Add(node, Expression());
          Expect(":");
        }
        Node item = Expression();
        if (if_present) Wrap(item, Op::kIfPresent);
        Add(node, std::move(item));
        if (!Accept(",")) break;
      }
    }
    Expect(end);
    return node;
  }

  const std::vector<Token> tokens_;
  size_t next_ = 0;
  int depth_ = 0;
  absl::Status status_;
};

}  // namespace

absl::StatusOr<Node> Parse(absl::string_view source) {
  absl::StatusOr<std::vector<Token>> tokens = Tokenize(source);
  if (!tokens.ok()) return tokens.status();
  return Parser(*std::move(tokens)).Whole();
}

}  // namespace plimsoll::internal::cel
