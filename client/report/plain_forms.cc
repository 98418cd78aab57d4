// A report as text, Markdown and CSV.

#include <csv.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "client/cli/terminal.h"
#include "client/report/report.h"
#include "client/report/tables.h"

namespace plimsoll::internal {
namespace {

using kube::Json;
using Cells = std::vector<std::vector<std::string>>;

// How text and Markdown differ.
struct Style {
  size_t most_rows;
  std::string (*heading)(int level, const std::string& title);
  std::string (*words)(const std::string& text);
  std::string (*command)(const std::string& line);
  // The first row has the headings.
  std::string (*table)(Cells cells);
};

std::string TableIn(const Style& style, const ReportTable& table, const Json& cluster) {
  if (const std::string why = table.WhyNoRows(cluster); !why.empty())
    return style.words(why) + "\n";
  const Json& rows = cluster.at(table.key);
  Cells cells(std::min(rows.size(), style.most_rows) + 1);
  for (const ReportColumn& column : table.columns) {
    cells[0].emplace_back(column.heading);
    for (size_t i = 1; i < cells.size(); ++i)
      cells[i].push_back(style.words(column.TextIn(rows[i - 1])));
  }
  const size_t left = rows.size() + 1 - cells.size();
  return style.table(std::move(cells)) +
         (left == 0 ? ""
                    : absl::StrCat("\nThe HTML, CSV and JSON reports have ", left, " more.\n"));
}

std::string ReportIn(const Style& style, const Json& report) {
  std::vector<std::string> parts = {style.heading(1, "What needs action")};
  const bool is_fleet = report.at("clusters").size() > 1;
  int number = 0;
  for (const Json& each : report.at("findings")) {
    const std::string words = absl::StrCat(absl::AsciiStrToUpper(each.value("severity", "")),
                                           is_fleet ? " in " + each.value("cluster", "") : "", ": ",
                                           each.value("message", ""));
    parts.push_back(
        absl::StrCat(++number, ". ", style.words(words), "\n", style.command(each.at("command"))));
  }
  if (number == 0) parts.emplace_back("Nothing.\n");
  for (const Json& cluster : report.at("clusters")) {
    parts.push_back(style.heading(1, style.words("Cluster " + cluster.value("name", ""))));
    parts.push_back(style.words(SummaryOf(cluster)) + "\n");
    if (cluster.contains("error")) continue;
    for (const ReportTable& table : ReportTables()) {
      if (!table.is_detail)
        parts.push_back(style.heading(2, table.title) + TableIn(style, table, cluster));
    }
    if (!cluster.at("warnings").empty()) parts.push_back(style.heading(2, "Notes"));
    for (const Json& warning : cluster.at("warnings"))
      absl::StrAppend(&parts.back(), "- ", style.words(warning), "\n");
  }
  return absl::StrJoin(parts, "\n");
}

// Also against what GitHub adds to Markdown: bare links, mentions, formulas and emoji.
std::string MarkdownWords(const std::string& text) {
  std::string escaped;
  for (size_t i = 0; i < text.size(); ++i) {
    const char each = text[i];
    if ((each == ':' && text[i + 1] != ' ') ||
        absl::string_view(R"(\`*_[]<>|&~#!@$)").find(each) != absl::string_view::npos ||
        (each == '.' && escaped.ends_with("www")))
      escaped += '\\';
    escaped += each;
  }
  return escaped;
}

std::string MarkdownTable(Cells cells) {
  cells.insert(cells.begin() + 1, std::vector<std::string>(cells[0].size(), "---"));
  std::string text;
  for (const auto& row : cells) absl::StrAppend(&text, "| ", absl::StrJoin(row, " | "), " |\n");
  return text;
}

// A spreadsheet runs text that starts like a formula, unless an apostrophe comes first.
std::string CsvField(const Json& value) {
  if (!value.is_string()) return value.is_null() ? "unknown" : value.dump();
  std::string text = value;
  const absl::string_view start = absl::StripLeadingAsciiWhitespace(text).substr(0, 1);
  if (start == "=" || start == "+" || start == "-" || start == "@") text.insert(0, "'");
  std::string quoted(2 * text.size() + 2, '\0');
  quoted.resize(csv_write(quoted.data(), quoted.size(), text.data(), text.size()));
  return quoted;
}

}  // namespace

std::string ReportAsText(const Json& report) {
  return ReportIn({.most_rows = 40,
                   .heading =
                       [](int level, const std::string& title) {
                         return absl::StrCat(
                             title, "\n", level == 1 ? std::string(title.size(), '=') + "\n" : "");
                       },
                   .words = [](const std::string& text) { return text; },
                   .command = [](const std::string& line) { return "   " + line + "\n"; },
                   .table =
                       [](Cells cells) {
                         for (std::string& heading : cells[0]) absl::AsciiStrToUpper(&heading);
                         return cli::FormatTable(cells);
                       }},
                  report);
}

std::string ReportAsMarkdown(const Json& report) {
  return ReportIn(
      {.most_rows = 100,
       .heading =
           [](int level, const std::string& title) {
             return absl::StrCat(std::string(level + 1, '#'), " ", title,
                                 level == 1 ? "\n" : "\n\n");
           },
       .words = MarkdownWords,
       // The command is one line that starts with a letter, so it cannot end the block.
       .command = [](const std::string& line) { return "     ```\n     " + line + "\n     ```\n"; },
       .table = MarkdownTable},
      report);
}

std::string ReportAsCsv(const Json& report) {
  std::vector<std::string> keys = {"cluster", "section", "severity", "message", "command"};
  for (const ReportTable& table : ReportTables()) {
    for (const ReportColumn& column : table.columns) {
      if (std::ranges::count(keys, column.key) == 0) keys.emplace_back(column.key);
    }
  }
  std::string text = absl::StrJoin(keys, ",") + "\r\n";
  const auto add = [&](const Json& cluster, const char* section, const Json& row) {
    absl::StrAppend(&text, CsvField(cluster), ",", section);
    for (const std::string& key : absl::MakeSpan(keys).subspan(2))
      absl::StrAppend(&text, ",", row.contains(key) ? CsvField(row.at(key)) : "");
    text += "\r\n";
  };
  for (const Json& finding : report.at("findings")) add(finding.at("cluster"), "findings", finding);
  for (const Json& cluster : report.at("clusters")) {
    const Json& name = cluster.at("name");
    if (cluster.contains("error")) {
      add(name, "unknown", {{"message", cluster.at("error")}});
      continue;
    }
    for (const auto& part : cluster.at("unknown").items())
      add(name, "unknown", {{"name", part.key()}, {"message", part.value()}});
    for (const Json& warning : cluster.at("warnings"))
      add(name, "warnings", {{"message", warning}});
    for (const ReportTable& table : ReportTables()) {
      for (const Json& row : cluster.at(table.key)) add(name, table.key, row);
    }
  }
  return text;
}

}  // namespace plimsoll::internal
