#include <algorithm>

#include "absl/strings/str_cat.h"
#include "estimator_core/cel/functions.h"

namespace plimsoll::internal::cel {
namespace {

Value CountItems(const Call& c) {
  if (c[0].is(Kind::kMap)) return Value::Int(std::ssize(c[0].map().Keys()));
  return Value::Int(c[0].is(Kind::kList) ? std::ssize(c[0].items()) : std::ssize(c[0].text()));
}

// An int, which is -1 if there is no such item, or else what was not modelled.
Value PositionInList(const Value& list, const Value& wanted, bool is_last, Meter& meter) {
  const int64_t size = std::ssize(list.items());
  for (int64_t step = 0; step < size; ++step) {
    const int64_t i = is_last ? size - 1 - step : step;
    const Value& item = list.items()[i];
    if (!meter.AddWork(item.is(Kind::kMap) ? item.weight() + wanted.weight() : item.weight()))
      break;
    Value equal = Equal(wanted, item);
    if (equal.is(Kind::kNotModelled)) return equal;
    if (equal.is_true()) return Value::Int(i);
  }
  return Value::Int(-1);
}

Value IsInList(const Value& wanted, const Value& list, Meter& meter) {
  const Value position = PositionInList(list, wanted, false, meter);
  return position.failed() ? position : Value::Bool(position.as_int() >= 0);
}

// Whether all items of `items` are in `list`, or whether any is.
Value AreInList(const Value& items, const Value& list, bool all, Meter& meter) {
  for (const Value& item : items.items()) {
    Value is_in = IsInList(item, list, meter);
    if (is_in.failed() || is_in.as_bool() != all) return is_in;
  }
  return Value::Bool(all);
}

Value Equivalent(const Call& c) {
  const Value one_way = AreInList(c[1], c[0], true, c.meter);
  return one_way.is_true() ? AreInList(c[0], c[1], true, c.meter) : one_way;
}

// Null if all items have an order among themselves, and otherwise a failure.
Value CheckOrdered(const std::vector<Value>& items) {
  const bool is_ordered = std::ranges::all_of(items, [&](const Value& item) {
    return Compare(items[0], item) != std::partial_ordering::unordered;
  });
  return is_ordered ? Value() : Value::NotModelled("ordering a list whose items have no order");
}

bool ComesBefore(const Value& a, const Value& b) { return std::is_lt(Compare(a, b)); }

Value IsSorted(const Call& c) {
  if (Value fault = CheckOrdered(c[0].items()); fault.failed()) return fault;
  return Value::Bool(std::ranges::is_sorted(c[0].items(), ComesBefore));
}

template <bool kGreatest>
Value Extreme(const Call& c) {
  const std::vector<Value>& items = c[0].items();
  if (items.empty()) return Value::Error("an empty list has no least or greatest item");
  if (Value fault = CheckOrdered(items); fault.failed()) return fault;
  return kGreatest ? *std::ranges::max_element(items, ComesBefore)
                   : *std::ranges::min_element(items, ComesBefore);
}

// `zero` is the sum of an empty list.
Value SumOfItems(const std::vector<Value>& items, Value zero) {
  if (items.empty()) return zero;
  Value sum = items[0];
  const Kind kind = sum.kind();
  if ((kind != Kind::kInt && kind != Kind::kUint && kind != Kind::kDouble) ||
      !std::ranges::all_of(items, [&](const Value& item) { return item.is(kind); }))
    return Value::Error("sum() takes only numbers of one type");
  for (size_t i = 1; i < items.size() && !sum.failed(); ++i) sum = Sum(sum, items[i]);
  return sum;
}

}  // namespace

std::vector<Overload> ListFunctions() {
  std::vector<Overload> all = {
      {"in A list(A) bool", [](const Call& c) { return IsInList(c[0], c[1], c.meter); },
       Price::kItemsOfSecond},
      {"in A map(A,B) bool", [](const Call& c) { return Value::Bool(c[1].map().Contains(c[0])); }},
      {".indexOf list(A) A int",
       [](const Call& c) { return PositionInList(c[0], c[1], false, c.meter); },
       Price::kItemsOfFirst},
      {".lastIndexOf list(A) A int",
       [](const Call& c) { return PositionInList(c[0], c[1], true, c.meter); },
       Price::kItemsOfFirst},
      {".sum list(int) int", [](const Call& c) { return SumOfItems(c[0].items(), Value::Int(0)); },
       Price::kItemsOfFirst},
      {".sum list(uint) uint",
       [](const Call& c) { return SumOfItems(c[0].items(), Value::Uint(0)); },
       Price::kItemsOfFirst},
      {".sum list(double) double",
       [](const Call& c) { return SumOfItems(c[0].items(), Value::Double(0)); },
       Price::kItemsOfFirst},
      {"sets.contains list(A) list(A) bool",
       [](const Call& c) { return AreInList(c[1], c[0], true, c.meter); }, Price::kPairs},
      {"sets.intersects list(A) list(A) bool",
       [](const Call& c) { return AreInList(c[0], c[1], false, c.meter); }, Price::kPairs},
      {"sets.equivalent list(A) list(A) bool", Equivalent, Price::kPairsTwice},
  };
  for (const char* type : {"bytes", "list(A)", "map(A,B)"}) {
    all.emplace_back(absl::StrCat("size ", type, " int"), CountItems);
    all.emplace_back(absl::StrCat(".size ", type, " int"), CountItems);
  }
  for (const char* type : {"int", "uint", "double", "bool", "string", "bytes"}) {
    const std::string list = absl::StrCat(" list(", type, ") ");
    all.emplace_back(absl::StrCat(".isSorted", list, "bool"), IsSorted, Price::kItemsOfFirst);
    all.emplace_back(absl::StrCat(".min", list, type), Extreme<false>, Price::kItemsOfFirst);
    all.emplace_back(absl::StrCat(".max", list, type), Extreme<true>, Price::kItemsOfFirst);
  }
  return all;
}

}  // namespace plimsoll::internal::cel
