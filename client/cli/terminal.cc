#include "client/cli/terminal.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <iostream>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "estimator_core/base/errors.h"
#include "support/log.h"

namespace plimsoll::cli {

void Warn(absl::string_view message) { std::cerr << "warning: " + Printable(message) + "\n"; }

int Fail(absl::string_view message) {
  std::cerr << "error: " << Printable(message) << "\n";
  return kExitError;
}

std::optional<int> ParseOrExit(FlagSet& flags, const std::vector<std::string>& arguments,
                               const std::function<void(Problems&)>& validate) {
  Problems problems = flags.Parse(arguments);
  if (flags.HelpRequested()) {
    std::cout << flags.Help();
    return 0;
  }
  validate(problems);
  for (const std::string& problem : problems) Fail(problem);
  return problems.empty() ? std::nullopt : std::optional(kExitError);
}

void ValidateOutput(const std::string& output, Problems& problems) {
  if (!output.empty() && output != "json" && output != "yaml")
    problems.push_back("-o: " + Quoted(output) + " is not json or yaml");
}

std::string FormatDocument(const kube::Json& document, const std::string& output) {
  return output == "json" ? kube::FormatJson(document) : kube::FormatYaml(document);
}

int FlushOutput(int exit_code) {
  return std::cout.flush() ? exit_code : Fail("cannot write to standard output");
}

bool WantsColour() {
  return isatty(STDOUT_FILENO) != 0 && absl::NullSafeStringView(std::getenv("NO_COLOR")).empty();
}

std::string FormatTable(const std::vector<std::vector<std::string>>& rows) {
  std::vector<size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const auto& row : rows) {
    for (size_t i = 0; i < row.size(); ++i)
      text.append(row[i]).append(widths[i] - row[i].size() + 2, ' ');
    absl::StripTrailingAsciiWhitespace(&text);
    text += '\n';
  }
  return text;
}

}  // namespace plimsoll::cli
