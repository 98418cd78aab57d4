#include "estimator_core/cel/checker.h"

#include <algorithm>
#include <array>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "estimator_core/cel/functions.h"
#include "estimator_core/cel/pattern.h"

namespace plimsoll::internal::cel {
namespace {

const std::vector<Overload>& StandardFunctions() {
  static const auto* const kAll = [] {
    auto* all = new std::vector<Overload>;
    for (const auto& part : {Operators(), Conversions(), StringFunctions(), ListFunctions()})
      all->insert(all->end(), part.begin(), part.end());
    return all;
  }();
  return *kAll;
}

// Kubernetes has these functions, and this library does not. A method starts with a dot.
bool IsLeftOut(absl::string_view name) {
  constexpr absl::string_view kNames =
      " timestamp duration .getFullYear .getMonth .getDayOfYear .getDayOfMonth .getDate"
      " .getDayOfWeek .getHours .getMinutes .getSeconds .getMilliseconds"
      " url isURL .getScheme .getHost .getHostname .getPort .getEscapedPath .getQuery"
      " ip isIP ip.isCanonical .family .isUnspecified .isLoopback .isLinkLocalMulticast"
      " .isLinkLocalUnicast .isGlobalUnicast"
      " cidr isCIDR .containsIP .containsCIDR .ip .masked .prefixLength .format .validate"
      " .slice .flatten .distinct .reverse .sort .sortBy lists.range .includes"
      " .first .last .unwrapOpt optional.unwrap optional.ofNonZeroValue"
      " .path .group .serviceAccount .resource .subresource .namespace .name .check .allowed"
      " .reason .error .errored .fieldSelector .labelSelector ";
  return absl::StartsWith(name, "format.") ||
         absl::StrContains(kNames, absl::StrCat(" ", name, " "));
}

struct Macro {
  absl::string_view name;
  // Without the receiver.
  size_t arguments;
  size_t variables;
  Op op;
};

constexpr auto kMacros = std::to_array<Macro>({
    {"all", 2, 1, Op::kAll},
    {"all", 3, 2, Op::kAll},
    {"exists", 2, 1, Op::kExists},
    {"exists", 3, 2, Op::kExists},
    {"exists_one", 2, 1, Op::kExistsOne},
    {"exists_one", 3, 2, Op::kExistsOne},
    {"existsOne", 2, 1, Op::kExistsOne},
    {"existsOne", 3, 2, Op::kExistsOne},
    {"filter", 2, 1, Op::kFilter},
    {"map", 2, 1, Op::kToList},
    {"map", 3, 1, Op::kToList},
    {"transformList", 3, 2, Op::kToList},
    {"transformList", 4, 2, Op::kToList},
    {"transformMap", 3, 2, Op::kToMap},
    {"transformMap", 4, 2, Op::kToMap},
    {"transformMapEntry", 3, 2, Op::kToEntries},
    {"transformMapEntry", 4, 2, Op::kToEntries},
    {"optMap", 2, 1, Op::kOptionalMap},
    {"optFlatMap", 2, 1, Op::kOptionalFlatMap},
});

// "a.b.c" for a chain of plain selections from a name, and otherwise empty.
std::string DottedName(const Node& node) {
  if (node.op == Op::kVariable) return node.name;
  if (node.op != Op::kSelect || node.is_optional) return "";
  const std::string start = DottedName(node.operands[0]);
  return start.empty() ? "" : absl::StrCat(start, ".", node.operands[1].literal.text());
}

class Checker {
 public:
  explicit Checker(const Environment& environment)
      : environment_(environment), scope_(environment.variables) {}

  absl::StatusOr<Type> Whole(Node& root) {
    Type type = Visit(root);
    if (!invalid_.ok()) return invalid_;
    if (!unimplemented_.ok()) return unimplemented_;
    return type;
  }

 private:
  // These give dyn, so that checking can go on.
  Type Refuse(absl::string_view why) {
    invalid_.Update(absl::InvalidArgumentError(why));
    return {};
  }
  Type LeaveOut(absl::string_view what) {
    unimplemented_.Update(absl::UnimplementedError(what));
    return {};
  }
  Type Agree(const Type& a, const Type& b) {
    const std::optional<Type> joined = Join(a, b);
    if (joined) return *joined;
    return Refuse(absl::StrCat("expected ", a.Spelling(), " but found ", b.Spelling()));
  }
  Type Require(absl::string_view spelling, const Type& type) {
    Agree(Type::Named(spelling), type);
    return type;
  }

  Type Visit(Node& node) {
    switch (node.op) {
      case Op::kVariable:
        return Variable(node);
      case Op::kSelect:
      case Op::kIndex:
        return Access(node);
      case Op::kCall:
        return CallOrMacro(node);
      case Op::kList:
      case Op::kMap:
        return Collection(node);
      case Op::kIfPresent:
        return Require("optional_type(dyn)", Visit(node.operands[0])).Parameter(0);
      case Op::kAnd:
      case Op::kOr:
        for (Node& operand : node.operands) Require("bool", Visit(operand));
        return Type::Of(Kind::kBool);
      case Op::kConditional: {
        Require("bool", Visit(node.operands[0]));
        const Type if_true = Visit(node.operands[1]);
        return Agree(if_true, Visit(node.operands[2]));
      }
      default:
        return Type::Of(node.literal.kind());
    }
  }

  Type Variable(Node& node) {
    for (node.slot = scope_.size(); node.slot-- > 0;) {
      if (scope_[node.slot].first == node.name) return scope_[node.slot].second;
    }
    if (Type::Named(node.name).kind > Kind::kType)
      return Refuse(absl::StrCat("there is no variable ", node.name));
    node = {.literal = Value::TypeNamed(node.name)};
    return Type::Of(Kind::kType);
  }

  Type Access(Node& node) {
    const std::string name = DottedName(node);
    for (const char* package : {"google.protobuf.", "kubernetes.", "net."}) {
      if (absl::StartsWith(name, package) && !IsInScope(name.substr(0, name.find('.'))))
        return LeaveOut(name);
    }
    Type container = Visit(node.operands[0]);
    const bool is_chained = container.kind == Kind::kOptional;
    if (is_chained) container = container.Parameter(0);
    const Type entry = Entry(node, container, Visit(node.operands[1]));
    return is_chained || node.is_optional ? Type::Of(Kind::kOptional, {entry}) : entry;
  }

  bool IsInScope(const std::string& name) const {
    return std::ranges::any_of(scope_, [&](const auto& each) { return each.first == name; });
  }

  Type Entry(const Node& node, const Type& container, const Type& key) {
    if (container.kind == Kind::kDyn) return {};
    if (container.kind == Kind::kMap) {
      if (node.op == Op::kIndex) Agree(container.Parameter(0), key);
      return container.Parameter(1);
    }
    if (node.op == Op::kIndex) {
      Require("int", key);
      return Require("list(dyn)", container).Parameter(0);
    }
    const std::string field(node.operands[1].literal.text());
    const auto object = environment_.objects.find(container.name);
    if (object != environment_.objects.end() && object->second.contains(field))
      return object->second.at(field);
    return Refuse(absl::StrCat(container.Spelling(), " has no field ", field));
  }

  // Kubernetes wants all items of one type, and likewise all keys.
  Type Collection(Node& node) {
    const bool is_list = node.op == Op::kList;
    std::vector<Type> parameters(is_list ? 1 : 2);
    for (size_t i = 0; i < node.operands.size(); ++i) {
      const Type type = Visit(node.operands[i]);
      Type& parameter = parameters[i % parameters.size()];
      parameter = i < parameters.size() ? type : Agree(parameter, type);
    }
    if (is_list && std::ranges::all_of(node.operands, [](const Node& operand) {
          return operand.op == Op::kLiteral;
        })) {
      // Kubernetes builds a constant list just once too, at no cost.
      std::vector<Value> items;
      items.reserve(node.operands.size());
      for (const Node& operand : node.operands) items.push_back(operand.literal);
      node = {.literal = Value::List(std::move(items))};
    }
    return Type::Of(is_list ? Kind::kList : Kind::kMap, std::move(parameters));
  }

  std::vector<const Overload*> OverloadsOf(const std::string& name) const {
    std::vector<const Overload*> found;
    for (const auto* functions : {&StandardFunctions(), &environment_.functions}) {
      for (const Overload& overload : *functions) {
        if (overload.name() == name) found.push_back(&overload);
      }
    }
    return found;
  }

  Type CallOrMacro(Node& node) {
    std::vector<Node>& operands = node.operands;
    if (!node.is_method)
      return node.name == "has" && operands.size() == 1 ? Has(node) : Function(node);
    for (const Macro& macro : kMacros) {
      if (macro.name == node.name && macro.arguments + 1 == operands.size())
        return Expand(node, macro.op, macro.variables);
    }
    if (operands[0].op == Op::kVariable) {
      const std::string qualified = absl::StrCat(operands[0].name, ".", node.name);
      if (qualified == "cel.bind" && operands.size() == 4) {
        operands[0] = std::move(operands[2]);
        operands.erase(operands.begin() + 2);
        return Expand(node, Op::kBind, 1);
      }
      if (IsLeftOut(qualified) || !OverloadsOf(qualified).empty()) {
        node.name = qualified;
        operands.erase(operands.begin());
        return Function(node);
      }
    }
    if ((node.name == "or" || node.name == "orValue") && operands.size() == 2)
      return Fallback(node);
    node.name = absl::StrCat(".", node.name);
    return Function(node);
  }

  Type Has(Node& node) {
    Node selection = std::move(node.operands[0]);
    if (selection.op != Op::kSelect || selection.is_optional)
      return Refuse("has() takes a field, as in has(a.b)");
    node = std::move(selection);
    Access(node);
    node.op = Op::kHas;
    return Type::Of(Kind::kBool);
  }

  Type Fallback(Node& node) {
    node.op = node.name == "or" ? Op::kOptionalOr : Op::kOptionalOrValue;
    const Type first = Require("optional_type(dyn)", Visit(node.operands[0])).Parameter(0);
    return Agree(node.op == Op::kOptionalOr ? Type::Of(Kind::kOptional, {first}) : first,
                 Visit(node.operands[1]));
  }

  Type Function(Node& node) {
    const std::string shown(absl::StripPrefix(node.name, "."));
    // Its operands are not checked, since it may be a macro that declares variables.
    if (IsLeftOut(node.name)) return LeaveOut(shown + "()");
    const std::vector<const Overload*> overloads = OverloadsOf(node.name);
    if (overloads.empty()) return Refuse(absl::StrCat("there is no function ", node.name, "()"));
    std::vector<Type> types;
    std::string spellings;
    for (Node& operand : node.operands) {
      types.push_back(Visit(operand));
      absl::StrAppend(&spellings, spellings.empty() ? "" : ", ", types.back().Spelling());
    }
    std::optional<Type> result;
    for (const Overload* overload : overloads) {
      const std::optional<Type> type = overload->ResultFor(types);
      if (!type) continue;
      node.overloads.push_back(overload);
      result = !result || result == type ? *type : Type();
    }
    if (!result) return Refuse(absl::StrCat(shown, " does not take (", spellings, ")"));
    if (node.overloads[0]->takes_pattern()) CompilePattern(node);
    return *result;
  }

  void CompilePattern(Node& node) {
    const Value& text = node.operands[1].literal;
    if (!text.is(Kind::kString)) return;
    auto pattern = Pattern::Compile(text.text(), patterns_);
    if (pattern.ok()) {
      node.pattern = *std::move(pattern);
    } else {
      (absl::IsUnimplemented(pattern.status()) ? unimplemented_ : invalid_)
          .Update(pattern.status());
    }
  }

  std::vector<Type> VariableTypes(const Node& node, const Type& source) {
    if (node.op == Op::kBind) return {source};
    if (node.op == Op::kOptionalMap || node.op == Op::kOptionalFlatMap)
      return {Require("optional_type(dyn)", source).Parameter(0)};
    if (source.kind == Kind::kList && node.variables == 2)
      return {Type::Of(Kind::kInt), source.Parameter(0)};
    if (source.kind != Kind::kMap) Require("list(dyn)", source);
    return {source.Parameter(0), source.Parameter(1)};
  }

  // Turns a call into a macro, whose variables follow its first operand.
  Type Expand(Node& node, Op op, size_t variables) {
    std::vector<Node>& operands = node.operands;
    node.op = op;
    node.variables = variables;
    if (variables == 2 && operands[1].name == operands[2].name)
      Refuse(absl::StrCat(node.name, "() needs two different names"));
    const std::vector<Type> types = VariableTypes(node, Visit(operands[0]));
    for (size_t i = 0; i < variables; ++i) {
      if (operands[1].op != Op::kVariable)
        Refuse(absl::StrCat(node.name, "() needs a name for its variable"));
      scope_.emplace_back(operands[1].name, types[i]);
      operands.erase(operands.begin() + 1);
    }
    if (operands.size() == 3) Require("bool", Visit(operands[1]));
    const Type body = Visit(operands.back());
    scope_.resize(scope_.size() - variables);
    return MacroResult(op, types[0], body);
  }

  Type MacroResult(Op op, const Type& first_variable, const Type& body) {
    switch (op) {
      case Op::kBind:
        return body;
      case Op::kOptionalMap:
        return Type::Of(Kind::kOptional, {body});
      case Op::kOptionalFlatMap:
        return Require("optional_type(dyn)", body);
      case Op::kFilter:
        Require("bool", body);
        return Type::Of(Kind::kList, {first_variable});
      case Op::kToList:
        return Type::Of(Kind::kList, {body});
      case Op::kToMap:
        return Type::Of(Kind::kMap, {first_variable, body});
      case Op::kToEntries:
        return Require("map(dyn,dyn)", body);
      default:
        Require("bool", body);
        return Type::Of(Kind::kBool);
    }
  }

  const Environment& environment_;
  std::vector<std::pair<std::string, Type>> scope_;
  // Bounds what compiling all literal patterns may take.
  Meter patterns_;
  absl::Status invalid_;
  absl::Status unimplemented_;
};

}  // namespace

absl::StatusOr<Type> Check(Node& root, const Environment& environment) {
  return Checker(environment).Whole(root);
}

}  // namespace plimsoll::internal::cel
