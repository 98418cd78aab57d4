#include "estimator_core/cel/overload.h"

#include <algorithm>
#include <map>

#include "absl/strings/str_split.h"
#include "estimator_core/cel/pattern.h"
#include "estimator_core/cel/utf8.h"

namespace plimsoll::internal::cel {
namespace {

using Placeholders = std::map<std::string, Type>;

bool Unify(const Type& declared, const Type& given, Placeholders& placeholders) {
  if (declared.kind == Kind::kParameter) {
    Type& known = placeholders.emplace(declared.name, given).first->second;
    const std::optional<Type> joined = Join(known, given);
    if (joined) known = *joined;
    return joined.has_value();
  }
  if (declared.parameters.empty()) return Join(declared, given).has_value();
  if (!given.MayBe(declared.kind)) return false;
  for (size_t i = 0; i < declared.parameters.size(); ++i) {
    if (!Unify(declared.parameters[i], given.Parameter(i), placeholders)) return false;
  }
  return true;
}

Type Substituted(Type type, Placeholders& placeholders) {
  if (type.kind == Kind::kParameter) return placeholders[type.name];
  if (type.parameters.empty()) return type;
  for (Type& parameter : type.parameters) parameter = Substituted(parameter, placeholders);
  return Type::Of(type.kind, std::move(type.parameters));
}

uint64_t PricedSize(const Value& value) {
  if (value.is(Kind::kString)) return CountCodePoints(value.text());
  if (value.is(Kind::kBytes)) return value.text().size();
  return value.is(Kind::kList) ? value.items().size() : 1;
}

uint64_t ScanOf(uint64_t size) { return (size + 9) / 10; }

uint64_t CostOf(Price price, const Call& call) {
  const auto size = [&](size_t i) { return PricedSize(call[i]); };
  switch (price) {
    case Price::kOne:
      return 1;
    case Price::kScanFirst:
      return ScanOf(size(0));
    case Price::kScanFirstTwice:
      return ScanOf(2 * size(0));
    case Price::kScanResultTwice:
      break;
    case Price::kScanBoth:
      return ScanOf(size(0) + size(1));
    case Price::kScanShorter:
      return ScanOf(std::min(size(0), size(1)));
    case Price::kProductOfScans:
      return ScanOf(size(0)) * ScanOf(size(1));
    case Price::kPattern:
      return ScanOf(size(0) + 1) * ((size(1) + 3) / 4);
    case Price::kItemsOfFirst:
      return size(0);
    case Price::kItemsOfSecond:
      return size(1);
    case Price::kPairs:
      return 1 + size(0) * size(1);
    case Price::kPairsTwice:
      return 1 + 2 * size(0) * size(1);
  }
  return 0;
}

}  // namespace

Overload::Overload(absl::string_view signature, Body body, Price price)
    : body_(body), price_(price) {
  const std::vector<absl::string_view> words = absl::StrSplit(signature, ' ');
  name_ = std::string(words.front());
  for (size_t i = 1; i + 1 < words.size(); ++i) parameters_.push_back(Type::Named(words[i]));
  result_ = Type::Named(words.back());
}

std::optional<Type> Overload::ResultFor(absl::Span<const Type> arguments) const {
  if (arguments.size() != parameters_.size()) return std::nullopt;
  Placeholders placeholders;
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (!Unify(parameters_[i], arguments[i], placeholders)) return std::nullopt;
  }
  return Substituted(result_, placeholders);
}

bool Overload::Accepts(absl::Span<const Value> arguments) const {
  return std::ranges::equal(parameters_, arguments, [](const Type& type, const Value& value) {
    if (type.kind == Kind::kOpaque) return type.name == value.type_name();
    return type.kind == Kind::kParameter || type.MayBe(value.kind());
  });
}

Value Overload::Run(Call call) const {
  call.meter.AddCost(CostOf(price_, call));
  for (const Value& argument : call.arguments) {
    if (price_ != Price::kOne || !argument.is(Kind::kList)) call.meter.AddWork(argument.weight());
  }
  if (!call.meter.ok()) return {};
  std::shared_ptr<const Pattern> compiled;
  if (takes_pattern() && call.pattern == nullptr) {
    auto pattern = Pattern::Compile(call[1].text(), call.meter);
    if (absl::IsUnimplemented(pattern.status()))
      return Value::NotModelled(pattern.status().message());
    if (!pattern.ok()) return Value::Error(pattern.status().message());
    compiled = *std::move(pattern);
    call.pattern = compiled.get();
  }
  Value result = body_(call);
  if (price_ == Price::kScanResultTwice) call.meter.AddCost(ScanOf(2 * PricedSize(result)));
  call.meter.AddWork(result.weight());
  return result;
}

}  // namespace plimsoll::internal::cel
