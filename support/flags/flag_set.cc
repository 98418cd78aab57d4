#include "support/flags/flag_set.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "estimator_core/base/errors.h"

namespace plimsoll {
namespace {

absl::Status Expect(bool parsed, const std::string& text, absl::string_view what) {
  if (parsed) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(Quoted(text), " is not ", what));
}

}  // namespace

struct FlagSet::Parser {
  Parser(const std::string& program, const std::string& description) : app(description, program) {}

  CLI::Option* AddValue(const std::string& names, Take take, const std::string& help) {
    return Finish(app.add_option(names, CLI::callback_t(), help), names, std::move(take));
  }

  CLI::Option* AddSwitch(const std::string& names, Take take, const std::string& help) {
    return Finish(app.add_flag(names, help), names, std::move(take));
  }

  CLI::Option* Finish(CLI::Option* option, const std::string& names, Take take) {
    takers[option] = [this, names, take = std::move(take)](const std::string& value) {
      if (const absl::Status status = take(value); !status.ok()) Complain(names, status.message());
    };
    return option->group(section)->take_all()->each(takers[option]);
  }

  void Complain(const std::string& names, absl::string_view problem) {
    problems.push_back(absl::StrCat(absl::StrReplaceAll(names, {{",", " or "}}), ": ", problem));
  }

  void ApplyPresets() {
    for (const auto& [name, expand] : presets) {
      const CLI::results_t& uses = app.get_option(name)->results();
      const absl::StatusOr<Values> values = uses.empty() ? Values() : expand(uses);
      if (!values.ok()) Complain(name, values.status().message());
      for (const auto& [flag, value] : values.value_or(Values())) {
        const CLI::Option* option = app.get_option_no_throw(flag);
        if (option != nullptr && option->count() == 0) takers.at(option)(value);
      }
    }
  }

  void TakeArgument(const std::string& argument) {
    if (arguments_target != nullptr) {
      arguments_target->push_back(argument);
    } else {
      problems.push_back(absl::StrCat("unexpected argument ", Quoted(argument)));
    }
  }

  // Respells what pflag takes and CLI11 does not, and sets aside what is no flag of ours.
  std::vector<std::string> Normalize(std::vector<std::string> arguments) {
    std::vector<std::string> normal;
    for (size_t i = 0; i < arguments.size(); ++i) {
      const std::string& argument = arguments[i];
      if (argument.size() < 2 || argument[0] != '-') {
        TakeArgument(argument);
        continue;
      }
      const size_t name_end = absl::StartsWith(argument, "--") ? argument.find('=') : 2;
      const std::string name = absl::StrReplaceAll(argument.substr(0, name_end), {{"_", "-"}});
      const bool has_value = name_end < argument.size();
      const std::string value =
          has_value ? argument.substr(name_end + (argument[name_end] == '=' ? 1 : 0)) : "";
      const CLI::Option* option = app.get_option_no_throw(name);
      if (option == nullptr) {
        problems.push_back(absl::StrCat("unknown flag ", Quoted(name)));
      } else if (option->get_items_expected_max() == 0 && has_value && argument[name_end] != '=') {
        // More letters follow a switch's, as in -Rf.
        normal.push_back(name);
        arguments[i--] = "-" + value;
      } else if (option->get_items_expected_max() == 0) {
        normal.push_back(has_value ? absl::StrCat(name, "=", value) : name);
      } else if (has_value || i + 1 < arguments.size()) {
        normal.push_back(name);
        normal.push_back(has_value ? value : arguments[++i]);
      } else {
        problems.push_back(absl::StrCat(name, ": needs a value"));
      }
    }
    return normal;
  }

  CLI::App app;
  std::map<const CLI::Option*, std::function<void(const std::string&)>> takers;
  std::map<std::string, std::function<absl::StatusOr<Values>(const std::vector<std::string>&)>>
      presets;
  std::vector<std::pair<std::string, std::function<bool()>>> not_negative;
  std::string section = "Options";
  std::vector<std::string>* arguments_target = nullptr;
  bool help_requested = false;
  Problems problems;
};

FlagSet::FlagSet(const std::string& program, const std::string& description)
    : parser_(std::make_unique<Parser>(program, description)) {}

FlagSet::~FlagSet() = default;

void FlagSet::Section(const std::string& heading) { parser_->section = heading; }

void FlagSet::Add(const std::string& names, std::string& target, const std::string& help) {
  const auto take = [&target](const std::string& text) {
    target = text;
    return absl::OkStatus();
  };
  parser_->AddValue(names, take, help)->type_name("TEXT")->default_str(target);
}

void FlagSet::Add(const std::string& names, bool& target, const std::string& help) {
  const auto take = [&target](const std::string& text) {
    return Expect(absl::SimpleAtob(text, &target), text, "true or false");
  };
  parser_->AddSwitch(names, take, help);
}

void FlagSet::Add(const std::string& names, int& target, const std::string& help) {
  const auto take = [&target](const std::string& text) {
    int value = 0;
    const bool parsed = absl::SimpleAtoi(text, &value);
    if (parsed) target = value;
    return Expect(parsed, text, "a whole number");
  };
  parser_->AddValue(names, take, help)->type_name("INT")->default_str(absl::StrCat(target));
}

void FlagSet::Add(const std::string& names, double& target, const std::string& help) {
  const auto take = [&target](const std::string& text) {
    double value = 0;
    const bool parsed = absl::SimpleAtod(text, &value) && std::isfinite(value);
    if (parsed) target = value;
    return Expect(parsed, text, "a number");
  };
  parser_->AddValue(names, take, help)->type_name("NUMBER")->default_str(absl::StrCat(target));
}

void FlagSet::Add(const std::string& names, absl::Duration& target, const std::string& help) {
  const auto take = [&target](const std::string& text) {
    constexpr absl::Duration kLongest = absl::Hours(24 * 365 * 100);
    absl::Duration value;
    const bool parsed = absl::ParseDuration(absl::StrReplaceAll(text, {{"µ", "u"}}), &value) &&
                        absl::AbsDuration(value) < kLongest;
    if (parsed) target = value;
    return Expect(parsed, text, "a duration such as 500ms, 3s or 1m30s");
  };
  parser_->AddValue(names, take, help)
      ->type_name("DURATION")
      ->default_str(absl::FormatDuration(target));
}

void FlagSet::AddNotNegative(const std::string& names, int& target, const std::string& help) {
  Add(names, target, help);
  parser_->not_negative.emplace_back(names, [&target] { return target >= 0; });
}

void FlagSet::AddNotNegative(const std::string& names, absl::Duration& target,
                             const std::string& help) {
  Add(names, target, help);
  parser_->not_negative.emplace_back(names, [&target] { return target >= absl::ZeroDuration(); });
}

void FlagSet::AddEach(const std::string& names, const std::string& value_name, Take take,
                      const std::string& help) {
  parser_->AddValue(names, std::move(take), help)->type_name(value_name);
}

void FlagSet::AddList(const std::string& names, const std::string& value_name,
                      std::vector<std::string>& target, const std::string& help) {
  const auto take = [&target](const std::string& text) {
    target.push_back(text);
    return absl::OkStatus();
  };
  AddEach(names, value_name, take, help);
}

void FlagSet::AddPreset(
    const std::string& name, const std::string& value_name,
    std::function<absl::StatusOr<Values>(const std::vector<std::string>&)> expand,
    const std::string& help) {
  AddEach(name, value_name, &TakeAny, help);
  parser_->presets[name] = std::move(expand);
}

std::optional<std::string> FlagSet::Given(const std::string& name) const {
  const CLI::Option* option = parser_->app.get_option_no_throw(name);
  if (option == nullptr || option->results().empty()) return std::nullopt;
  return option->results().back();
}

void FlagSet::AddArguments(std::vector<std::string>& target) {
  parser_->arguments_target = &target;
}

void FlagSet::Ignore(const std::string& names, Take check) {
  parser_->AddValue(names, std::move(check), "")->group("");
}

void FlagSet::IgnoreSwitch(const std::string& names, Take check) {
  parser_->AddSwitch(names, std::move(check), "")->group("");
}

Problems FlagSet::Parse(const std::vector<std::string>& arguments) {
  std::vector<std::string> reversed = parser_->Normalize(arguments);
  std::ranges::reverse(reversed);
  try {
    parser_->app.parse(reversed);
    parser_->ApplyPresets();
  } catch (const CLI::CallForHelp&) {
    parser_->help_requested = true;
  } catch (const CLI::ParseError& error) {
    parser_->problems.emplace_back(error.what());
  }
  for (const auto& [names, holds] : parser_->not_negative) {
    if (!holds()) parser_->Complain(names, "must not be negative");
  }
  return std::exchange(parser_->problems, {});
}

bool FlagSet::HelpRequested() const { return parser_->help_requested; }

std::string FlagSet::Help() const { return parser_->app.help(); }

}  // namespace plimsoll
