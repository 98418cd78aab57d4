// One line a message, on standard error, as text or JSON.
#pragma once

#include <cstdint>
#include <string>

#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "absl/types/span.h"

namespace plimsoll {

enum class LogFormat : uint8_t { kText, kJson };
enum class Severity : uint8_t { kInfo, kWarning, kError };

struct LogField {
  absl::string_view key;
  absl::string_view value;
};
using LogFields = absl::Span<const LogField>;

// Call before other threads start. Until then the format is text and the verbosity 0.
void ConfigureLogs(LogFormat format, int verbosity);
bool LogVerbosityIsAtLeast(int level);

// `message` is the program's own words. Outside text goes in `fields`, whose values are escaped.
void Log(Severity severity, absl::string_view message, LogFields fields = {});

// The line that Log writes, without its newline.
std::string FormatLogLine(LogFormat format, absl::Time time, Severity severity,
                          absl::string_view message, LogFields fields);

// `text` with control characters and non-ASCII bytes escaped, for a terminal.
std::string Printable(absl::string_view text);

}  // namespace plimsoll
