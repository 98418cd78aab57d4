#include "support/log.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <algorithm>
#include <array>
#include <memory>
#include <nlohmann/json.hpp>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/time/clock.h"

namespace plimsoll {
namespace {

LogFormat configured_format = LogFormat::kText;
int configured_verbosity = 0;

spdlog::logger& Logger() {
  // Never destroyed, since other threads may log during exit.
  static spdlog::logger* const kLogger = [] {
    auto* logger = new spdlog::logger("", std::make_shared<spdlog::sinks::stderr_sink_mt>());
    logger->set_pattern("%v");
    return logger;
  }();
  return *kLogger;
}

std::string NameOf(Severity severity) {
  constexpr std::array kNames = {"info", "warning", "error"};
  return kNames.at(static_cast<size_t>(severity));
}

}  // namespace

void ConfigureLogs(LogFormat format, int verbosity) {
  configured_format = format;
  configured_verbosity = verbosity;
}

bool LogVerbosityIsAtLeast(int level) { return configured_verbosity >= level; }

void Log(Severity severity, absl::string_view message, LogFields fields) {
  const std::string line = FormatLogLine(configured_format, absl::Now(), severity, message, fields);
  Logger().log(spdlog::level::info, spdlog::string_view_t(line));
}

std::string FormatLogLine(LogFormat format, absl::Time time, Severity severity,
                          absl::string_view message, LogFields fields) {
  if (format == LogFormat::kJson) {
    // "ts" in milliseconds and "msg" are what collectors expect of a Kubernetes component.
    nlohmann::ordered_json line = {{"ts", static_cast<double>(absl::ToUnixMicros(time)) / 1000},
                                   {"level", NameOf(severity)},
                                   {"msg", std::string(message)}};
    for (const auto& [key, value] : fields) line[std::string(key)] = std::string(value);
    return line.dump(-1, ' ', /*ensure_ascii=*/true, nlohmann::json::error_handler_t::replace);
  }
  std::string line =
      absl::StrCat(absl::FormatTime("%Y-%m-%dT%H:%M:%E3SZ", time, absl::UTCTimeZone()), " ",
                   NameOf(severity), " ", message);
  for (const auto& [key, value] : fields) {
    absl::StrAppend(&line, " ", key, "=\"",
                    Printable(absl::StrReplaceAll(value, {{"\\", "\\\\"}, {"\"", "\\\""}})), "\"");
  }
  return line;
}

std::string Printable(absl::string_view text) {
  if (std::ranges::all_of(text, [](unsigned char byte) { return absl::ascii_isprint(byte); }))
    return std::string(text);
  std::string printable;
  for (const char byte : text) {
    const auto code = static_cast<unsigned char>(byte);
    if (absl::ascii_isprint(code)) {
      printable += byte;
    } else {
      absl::StrAppend(&printable, "\\x", absl::Hex(code, absl::kZeroPad2));
    }
  }
  return printable;
}

}  // namespace plimsoll
