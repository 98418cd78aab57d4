#include "estimator_core/cel/evaluator.h"

#include "absl/container/inlined_vector.h"
#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"
#include "estimator_core/cel/meter.h"
#include "estimator_core/cel/overload.h"
#include "estimator_core/cel/utf8.h"

namespace plimsoll::internal::cel {
namespace {

constexpr uint64_t kWorkOfStep = 16;
constexpr uint64_t kCostOfList = 10;
constexpr uint64_t kCostOfMap = 30;

// A failure stays what it is.
Value WrongKind(const Value& value, absl::string_view wanted) {
  if (value.failed()) return value;
  return Value::Error(absl::StrCat("expected ", wanted, " but found ", value.type_name()));
}

// The outcome of `&&` or `||` over terms that come one at a time.
class Junction {
 public:
  explicit Junction(bool deciding) : deciding_(deciding), outcome_(Value::Bool(!deciding)) {}

  // False once the outcome is settled. What is not modelled might have settled it, and so counts
  // for more than an error.
  bool Add(const Value& term) {
    if (term.is(Kind::kBool)) {
      if (term.as_bool() == deciding_) outcome_ = term;
      return term.as_bool() != deciding_;
    }
    if (!outcome_.failed() || (outcome_.is(Kind::kError) && term.is(Kind::kNotModelled)))
      outcome_ = WrongKind(term, "bool");
    return true;
  }
  const Value& outcome() const { return outcome_; }

 private:
  bool deciding_;
  Value outcome_;
};

// Nothing if there is no such entry, or if `container` has no entries at all. CEL's definition
// makes `.?` on a scalar an error, but Kubernetes gives none.
std::optional<Value> EntryOf(const Value& container, const Value& key) {
  if (container.is(Kind::kMap)) return container.map().Find(key);
  if (!container.is(Kind::kList)) return std::nullopt;
  const std::optional<int64_t> index = WholeNumber(key);
  if (!index) return WrongKind(key, "int");
  if (*index < 0 || *index >= std::ssize(container.items())) return std::nullopt;
  return container.items()[*index];
}

Value MissingEntry(const Value& container, const Value& key) {
  if (container.is(Kind::kList)) return Value::Error("the index is outside the list");
  return Value::Error(key.is(Kind::kString) ? absl::StrCat("no such key: ", Excerpt(key.text()))
                                            : "no such key");
}

// What a macro that makes a count, list or map has found so far.
struct Harvest {
  std::vector<Value> items;
  std::vector<std::pair<Value, Value>> entries;

  // `first` is the macro's first variable. Returns null, or a failure.
  Value Add(Op op, const Value& first, const Value& body) {
    if (body.failed()) return body;
    if (op == Op::kToList) {
      items.push_back(body);
    } else if (op == Op::kToMap) {
      entries.emplace_back(first, body);
    } else if (op == Op::kToEntries) {
      if (!body.is(Kind::kMap)) return WrongKind(body, "map");
      for (const Value& key : body.map().Keys()) {
        entries.emplace_back(key, *body.map().Find(key));
        if (entries.back().second.failed()) return entries.back().second;
      }
    } else {
      if (!body.is(Kind::kBool)) return WrongKind(body, "bool");
      if (body.as_bool()) items.push_back(first);
    }
    return {};
  }
};

class Evaluator {
 public:
  explicit Evaluator(std::vector<Value> variables) : scope_(std::move(variables)) {}

  Value Whole(const Node& root) {
    Value value = Visit(root);
    return meter_.ok() ? value : meter_.Failure();
  }

 private:
  Value Visit(const Node& node) {
    if (!meter_.AddWork(kWorkOfStep)) return meter_.Failure();
    switch (node.op) {
      case Op::kLiteral:
        return node.literal;
      case Op::kVariable:
        meter_.AddCost(1);
        return scope_[node.slot];
      case Op::kSelect:
      case Op::kIndex:
      case Op::kHas:
        return Access(node);
      case Op::kCall:
        return Invoke(node);
      case Op::kList:
      case Op::kMap:
        return Paid(Collection(node));
      case Op::kIfPresent: {
        const Value value = Visit(node.operands[0]);
        return value.is(Kind::kOptional) ? value : WrongKind(value, "an optional");
      }
      case Op::kAnd:
      case Op::kOr:
        return Logic(node);
      case Op::kConditional: {
        const Value condition = Visit(node.operands[0]);
        if (!condition.is(Kind::kBool)) return WrongKind(condition, "bool");
        return Visit(node.operands[condition.as_bool() ? 1 : 2]);
      }
      case Op::kOptionalOr:
      case Op::kOptionalOrValue:
      case Op::kOptionalMap:
      case Op::kOptionalFlatMap:
        return OnOptional(node);
      case Op::kBind:
        return With(Visit(node.operands[0]), node.operands[1]);
      case Op::kAll:
      case Op::kExists:
        return Quantify(node);
      case Op::kExistsOne:
      case Op::kFilter:
      case Op::kToList:
      case Op::kToMap:
      case Op::kToEntries:
        break;
    }
    return Paid(Gather(node));
  }

  // Paying for the whole weight of each new container bounds the size and depth of all values.
  Value Paid(Value made) {
    return meter_.AddWork(made.weight()) ? std::move(made) : meter_.Failure();
  }

  Value With(Value variable, const Node& body) {
    scope_.push_back(std::move(variable));
    Value result = Visit(body);
    scope_.pop_back();
    return result;
  }

  Value Access(const Node& node) {
    Value container = Visit(node.operands[0]);
    if (container.failed()) return container;
    const bool is_chained = container.is(Kind::kOptional);
    if (is_chained) {
      if (container.items().empty()) return node.op == Op::kHas ? Value::Bool(false) : container;
      container = Value(container.items()[0]);
    }
    Value key = Visit(node.operands[1]);
    if (key.failed()) return key;
    meter_.AddWork(key.weight());
    if (node.op == Op::kHas) {
      if (container.is(Kind::kList)) return WrongKind(container, "map");
      return Value::Bool(container.is(Kind::kMap) && container.map().Has(key));
    }
    meter_.AddCost(1);
    const std::optional<Value> entry = EntryOf(container, key);
    if (!is_chained && !node.is_optional) return entry ? *entry : MissingEntry(container, key);
    if (!entry) return Value::None();
    return entry->failed() ? *entry : Value::Some(*entry);
  }

  Value Invoke(const Node& node) {
    absl::InlinedVector<Value, 4> arguments;
    for (const Node& operand : node.operands) {
      arguments.push_back(Visit(operand));
      if (arguments.back().failed()) return arguments.back();
    }
    for (const Overload* overload : node.overloads) {
      if (overload->Accepts(arguments))
        return overload->Run({arguments, meter_, node.pattern.get()});
    }
    std::string types;
    for (const Value& argument : arguments)
      absl::StrAppend(&types, types.empty() ? "" : ", ", argument.type_name());
    return Paid(Value::Error(absl::StrCat(node.name, " does not take (", types, ")")));
  }

  Value Collection(const Node& node) {
    const bool is_list = node.op == Op::kList;
    meter_.AddCost(is_list ? kCostOfList : kCostOfMap);
    Harvest harvest;
    for (size_t i = 0; i < node.operands.size(); ++i) {
      Value key = is_list ? Value() : Visit(node.operands[i++]);
      if (key.failed()) return key;
      Value item = Visit(node.operands[i]);
      if (item.failed()) return item;
      if (node.operands[i].op == Op::kIfPresent) {
        if (item.items().empty()) continue;
        item = Value(item.items()[0]);
      }
      if (!meter_.AddWork(key.weight())) return meter_.Failure();
      harvest.Add(is_list ? Op::kToList : Op::kToMap, key, item);
    }
    if (is_list) return Value::List(std::move(harvest.items));
    // CEL's definition makes this an error, but Kubernetes keeps one of the entries.
    return MapOf(std::move(harvest.entries), Value::NotModelled("a map that repeats a key"));
  }

  Value Logic(const Node& node) {
    Junction junction(node.op == Op::kOr);
    for (const Node& operand : node.operands) {
      if (!junction.Add(Visit(operand))) break;
    }
    return junction.outcome();
  }

  Value OnOptional(const Node& node) {
    Value optional = Visit(node.operands[0]);
    if (!optional.is(Kind::kOptional)) return WrongKind(optional, "an optional");
    const bool is_fallback = node.op == Op::kOptionalOr || node.op == Op::kOptionalOrValue;
    if (optional.items().empty()) return is_fallback ? Visit(node.operands[1]) : optional;
    if (is_fallback) return node.op == Op::kOptionalOr ? optional : optional.items()[0];
    Value result = With(optional.items()[0], node.operands[1]);
    return node.op == Op::kOptionalFlatMap || result.failed() ? result : Paid(Value::Some(result));
  }

  // Calls `step` with the macro's variables in scope, and the first of them as its argument, until
  // it returns false. Returns null, or a failure if there is nothing to loop over.
  Value Loop(const Node& node, absl::FunctionRef<bool(const Value&)> step) {
    const Value source = Visit(node.operands[0]);
    const bool is_map = source.is(Kind::kMap);
    if (!is_map && !source.is(Kind::kList)) return WrongKind(source, "list or map");
    const Value list = is_map ? Paid(Value::List(source.map().Keys())) : source;
    bool goes_on = true;
    for (int64_t i = 0; goes_on && meter_.ok() && i < std::ssize(list.items()); ++i) {
      const Value& item = list.items()[i];
      const Value first = is_map || node.variables == 1 ? item : Value::Int(i);
      scope_.push_back(first);
      if (node.variables == 2) scope_.push_back(is_map ? *source.map().Find(item) : item);
      goes_on = step(first);
      scope_.resize(scope_.size() - node.variables);
    }
    return {};
  }

  Value Quantify(const Node& node) {
    Junction junction(node.op == Op::kExists);
    const Value fault = Loop(node, [&](const Value&) {
      // Kubernetes expands the macro, and so pays to test and to read the outcome so far.
      meter_.AddCost(node.op == Op::kExists ? 4 : 3);
      return junction.Add(Visit(node.operands[1]));
    });
    return fault.failed() ? fault : junction.outcome();
  }

  // Returns null, or a failure.
  Value GatherOne(const Node& node, const Value& first, Harvest& harvest) {
    if (node.operands.size() == 3) {
      const Value wanted = Visit(node.operands[1]);
      if (!wanted.is(Kind::kBool)) return WrongKind(wanted, "bool");
      if (!wanted.as_bool()) return {};
    }
    const Value body = Visit(node.operands.back());
    // Kubernetes adds each item to the result as a list of one.
    const bool appends = node.op == Op::kToList || (node.op == Op::kFilter && body.is_true());
    meter_.AddCost(appends ? kCostOfList + 2 : 1);
    meter_.AddWork(first.weight() + body.weight());
    return harvest.Add(node.op, first, body);
  }

  Value Gather(const Node& node) {
    Harvest harvest;
    Value failure;
    Value fault = Loop(node, [&](const Value& first) {
      failure = GatherOne(node, first, harvest);
      return !failure.failed();
    });
    if (fault.failed()) return fault;
    if (failure.failed()) return failure;
    if (node.op == Op::kExistsOne) return Value::Bool(harvest.items.size() == 1);
    if (node.op == Op::kFilter || node.op == Op::kToList)
      return Value::List(std::move(harvest.items));
    return MapOf(std::move(harvest.entries), Value::Error("two entries have the same key"));
  }

  std::vector<Value> scope_;
  Meter meter_;
};

}  // namespace

Value Evaluate(const Node& root, std::vector<Value> variables) {
  return Evaluator(std::move(variables)).Whole(root);
}

}  // namespace plimsoll::internal::cel
