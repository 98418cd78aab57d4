#include "kube/scaling/price_list.h"

#include <csv.h>
#include <re2/re2.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "estimator_core/base/errors.h"
#include "kube/files/text_input.h"

namespace plimsoll::internal {
namespace {

using Row = std::vector<std::string>;

// Empty rows are kept, so that a row's position is its number in the spreadsheet.
absl::StatusOr<std::vector<Row>> RowsOf(absl::string_view text, char separator) {
  std::vector<Row> rows(1);
  const auto on_field = [](void* field, size_t size, void* all) {
    const absl::string_view value(static_cast<const char*>(field), size);
    static_cast<std::vector<Row>*>(all)->back().emplace_back(absl::StripAsciiWhitespace(value));
  };
  const auto on_row = [](int /*end*/, void* all) {
    static_cast<std::vector<Row>*>(all)->emplace_back();
  };
  csv_parser parser{};
  csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL);
  csv_set_delim(&parser, static_cast<unsigned char>(separator));
  csv_set_space_func(&parser, [](unsigned char each) { return each == ' ' ? 1 : 0; });
  const bool is_whole =
      csv_parse(&parser, text.data(), text.size(), on_field, on_row, &rows) == text.size() &&
      csv_fini(&parser, on_field, on_row, &rows) == 0;
  csv_free(&parser);
  if (is_whole) return rows;
  return absl::InvalidArgumentError(
      absl::StrCat("row ", rows.size(), ": its quotes do not pair up"));
}

// A spreadsheet that writes decimal commas separates with semicolons. Excel may say which it uses.
char SeparatorOf(std::string& text) {
  if (absl::StartsWith(text, "sep=") && text.size() > 5 && text[5] == '\n') {
    const char separator = text[4];
    text.erase(0, 6);
    return separator;
  }
  const size_t start = std::min(text.find_first_not_of("\n "), text.size());
  std::string first = text.substr(start, text.find('\n', start) - start);
  RE2::GlobalReplace(&first, R"("[^"]*")", "");
  return absl::StrContains(first, '\t') ? '\t' : absl::StrContains(first, ';') ? ';' : ',';
}

// Such as "0.096", "$0.096" or "0,096 €". Unset for other text.
std::optional<double> PriceIn(std::string text) {
  if (absl::StrContains(text, "¢")) return std::nullopt;
  static const LazyRE2 kCurrency = {R"([\p{Sc}\p{Zs}]|^[A-Z]{2,3}\b|\b[A-Z]{3}$)"};
  RE2::GlobalReplace(&text, *kCurrency, "");
  double price = 0;
  const bool is_number =
      absl::SimpleAtod(absl::StrReplaceAll(text, {{",", "."}, {"−", "-"}}), &price);
  return is_number && std::isfinite(price) ? std::optional(price) : std::nullopt;
}

struct Columns {
  size_t type = 0;
  size_t price = 1;
  // Fields past this many must be empty.
  size_t count = 2;
};

// The one heading that has any of the words. With two columns, the order says it if none has.
absl::StatusOr<Columns> ColumnsUnder(Row headings) {
  while (headings.back().empty()) headings.pop_back();
  const auto only_with = [&](const char* words) -> std::optional<size_t> {
    const RE2 pattern(words);
    const auto has_them = [&](const std::string& heading) {
      return RE2::PartialMatch(heading, pattern);
    };
    if (std::ranges::count_if(headings, has_them) != 1) return std::nullopt;
    return std::ranges::find_if(headings, has_them) - headings.begin();
  };
  const std::optional<size_t> type =
      only_with("(?i)instance.?type|machine.?type|^(type|instance|sku|size|name)$");
  const std::optional<size_t> price = only_with("(?i)price|cost|hour");
  if (price && RE2::PartialMatch(headings[*price], "(?i)month|year|da(y|ily)"))
    return absl::InvalidArgumentError(Quoted(headings[*price]) + " is not a price for an hour");
  if (headings.size() == 2) return price == 0 || type == 1 ? Columns{1, 0} : Columns();
  if (type && price && type != price) return Columns{*type, *price, headings.size()};
  return absl::InvalidArgumentError(
      "cannot tell which columns to read; keep two, or head them \"instance type\" and \"price\"");
}

// Whether each may stand between thousands.
struct Marks {
  bool comma_may_group;
  bool point_may_group;
};

// Semicolons suggest decimal commas, unless some number in the file can only have a decimal point.
Marks MarksIn(const std::string& text, char separator) {
  static const LazyRE2 kDecimalPoint = {R"((?m)(^|[;"$ ])(0\.\d|\d+\.(\d\d?|\d{4,})(\D|$)))"};
  return {separator != ';', separator == ';' && !RE2::PartialMatch(text, *kDecimalPoint)};
}

absl::Status AddPrice(Row row, const Columns& columns, Marks marks, PriceList& prices) {
  while (row.back().empty()) row.pop_back();
  if (row.size() > columns.count) {
    return absl::InvalidArgumentError(absl::StrCat(
        "has ", row.size(), " fields and not ", columns.count,
        "; quote a price that has a decimal comma, and give further columns headings"));
  }
  row.resize(columns.count);
  const std::string& type = row[columns.type];
  const std::string& text = row[columns.price];
  const std::optional<double> price = PriceIn(text);
  // It is the value of a label.

  if (!RE2::FullMatch(type, "[ -~]*"))
    return absl::InvalidArgumentError(Quoted(type) + " is no instance type");
  if (type.empty()) return absl::InvalidArgumentError("has no instance type");
  if (!price)
    return absl::InvalidArgumentError(
        absl::StrCat(Quoted(type), ": ", Quoted(text), " is not a price such as 0.096"));
  if (*price < 0) return absl::InvalidArgumentError(Quoted(type) + " has a negative price");
  if (!IsPrice(*price))
    return absl::InvalidArgumentError(Quoted(type) + " must have " + kRangeOfPrices);
  if (marks.point_may_group && RE2::PartialMatch(text, R"((^|[^\d.])[1-9]\d{0,2}\.\d{3}(\D|$))"))
    return absl::InvalidArgumentError(
        Quoted(text) + " may have thousands or decimals; write no point, or a decimal comma");
  if (marks.comma_may_group && RE2::PartialMatch(text, R"((^|\D)[1-9]\d{0,2},\d{3}(\D|$))"))
    return absl::InvalidArgumentError(Quoted(text) +
                                      " may have thousands or decimals; write it with a point");
  if (prices.insert({type, *price}).first->second != *price)
    return absl::InvalidArgumentError(Quoted(type) + " has another price in an earlier row");
  return absl::OkStatus();
}

absl::StatusOr<PriceList> PricesIn(std::string text) {
  const char separator = SeparatorOf(text);
  PLIMSOLL_ASSIGN_OR_RETURN(const std::vector<Row> rows, RowsOf(text, separator));
  const Marks marks = MarksIn(text, separator);
  PriceList prices;
  std::optional<Columns> columns;
  for (size_t i = 0; i < rows.size(); ++i) {
    const Row& row = rows[i];
    if (std::ranges::all_of(row, &std::string::empty) || row[0].starts_with('#')) continue;
    // A sheet's title has only its first cell, and unlike an instance type it has a space.
    if (!columns && std::ranges::count_if(row, std::not_fn(&std::string::empty)) == 1 &&
        absl::StrContains(row[0], ' ') && !RE2::PartialMatch(row[0], R"(^\S+\s+\S*\d\S*$)"))
      continue;
    absl::Status status;
    // A heading has no digit where a price would be, as a price with a slip in it has.
    if (!columns && row.size() > 1 && row[1].find_first_of("0123456789") == std::string::npos &&
        !row[1].empty()) {
      const absl::StatusOr<Columns> named = ColumnsUnder(row);
      columns = named.value_or(Columns());
      status = named.status();
    } else {
      columns = columns.value_or(Columns());
      status = AddPrice(row, *columns, marks, prices);
    }
    if (!status.ok()) return WithContext(absl::StrCat("row ", i + 1), status);
    if (prices.size() > kMaxPrices)
      return absl::InvalidArgumentError(
          absl::StrCat("has more than the limit of ", kMaxPrices, " prices"));
  }
  if (prices.empty()) return absl::InvalidArgumentError("holds no price");
  return prices;
}

absl::StatusOr<PriceList> ReadPrices(kube::TextInput input) {
  constexpr size_t kLargest = size_t{16} << 20;
  input.SkipByteOrderMark();
  const absl::string_view text = input.AtLeast(kLargest + 1);
  PLIMSOLL_RETURN_IF_ERROR(input.status());
  if (text.size() > kLargest)
    return absl::InvalidArgumentError("is larger than the limit of 16 MiB");
  if (absl::StartsWith(text, "PK\3\4"))
    return absl::InvalidArgumentError("is a workbook; save the sheet as CSV");
  return PricesIn(absl::StrReplaceAll(text, {{"\r\n", "\n"}, {"\r", "\n"}}));
}

}  // namespace

absl::StatusOr<PriceList> LoadPriceList(const std::string& path) {
  absl::StatusOr<kube::ReadBytes> bytes = kube::OpenBytes(path);
  absl::StatusOr<PriceList> prices =
      bytes.ok() ? ReadPrices(kube::TextInput(*std::move(bytes))) : bytes.status();
  if (!prices.ok()) return WithContext(kube::NameOfInput(path), prices.status());
  return prices;
}

}  // namespace plimsoll::internal
