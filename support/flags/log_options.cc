#include "support/flags/log_options.h"

#include "absl/strings/str_cat.h"
#include "estimator_core/base/errors.h"
#include "support/log.h"

namespace plimsoll {

void LogOptions::AddFlags(FlagSet& flags) {
  flags.Section("Logs");
  flags.Add("--logging-format", format, "text or json");
  flags.Add("-v,--v", verbosity, "Verbosity; from 2, every call is logged");
  flags.Add("--logtostderr", to_stderr, "For compatibility: logs always go to standard error");
  for (const char* name :
       {"--alsologtostderrthreshold", "--log-backtrace-at", "--log-dir", "--log-file",
        "--log-file-max-size", "--log-flush-frequency", "--log-json-info-buffer-size",
        "--log-text-info-buffer-size", "--stderrthreshold", "--vmodule"}) {
    flags.Ignore(name);
  }
  for (const char* name :
       {"--add-dir-header", "--alsologtostderr", "--legacy-stderr-threshold-behavior",
        "--log-json-split-stream", "--log-text-split-stream", "--one-output", "--skip-headers",
        "--skip-log-headers"}) {
    flags.IgnoreSwitch(name);
  }
}

void LogOptions::Validate(Problems& problems) const {
  if (format != "text" && format != "json") {
    problems.push_back(absl::StrCat("--logging-format: ", Quoted(format), " is not text or json"));
  }
  if (verbosity < 0) problems.emplace_back("--v: must not be negative");
}

void LogOptions::Apply() const {
  ConfigureLogs(format == "json" ? LogFormat::kJson : LogFormat::kText, verbosity);
  if (!to_stderr) {
    Log(Severity::kWarning, "--logtostderr=false has no effect: no log files are written");
  }
}

}  // namespace plimsoll
