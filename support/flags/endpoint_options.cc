#include "support/flags/endpoint_options.h"

#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "estimator_core/base/errors.h"

namespace plimsoll {

EndpointOptions::EndpointOptions(HostPort default_metrics, HostPort default_probes)
    : metrics_{std::move(default_metrics)},
      probes_{default_probes},
      deprecated_(std::move(default_probes)) {}

void EndpointOptions::AddFlags(FlagSet& flags) {
  const auto add = [&](const std::string& name, Endpoint& endpoint, absl::string_view serves) {
    const auto take = [&endpoint](const std::string& text) {
      if (text.empty()) return absl::OkStatus();
      endpoint = {.given = true};
      if (text == "0") return absl::OkStatus();
      PLIMSOLL_ASSIGN_OR_RETURN(endpoint.address, HostPort::Parse(text));
      return absl::OkStatus();
    };
    flags.AddEach(name,
                  absl::StrCat("HOST:PORT=", endpoint.address.value_or(HostPort()).ToString()),
                  take, absl::StrCat("Where to serve ", serves, "; 0 for nowhere"));
  };
  flags.Section("Metrics, probes and profiles");
  add("--metrics-bind-address", metrics_, "/metrics");
  add("--health-probe-bind-address", probes_, "/healthz and /readyz");

  flags.AddEach(
      "--bind-address", "IP",
      [this](const std::string& text) {
        deprecated_given_ = true;
        deprecated_.host = text;
        return absl::OkStatus();
      },
      "Deprecated: the host for whichever of those two is not set");
  flags.AddEach(
      "--secure-port", "PORT",
      [this](const std::string& text) {
        deprecated_given_ = true;
        if (!absl::SimpleAtoi(text, &deprecated_.port)) deprecated_.port = -1;
        return absl::OkStatus();
      },
      "Deprecated: the port for whichever of those two is not set");

  flags.Add("--enable-pprof", serves_profiles_, "Serve CPU profiles, to anyone who can connect");
  add("--profiling-bind-address", profiles_, "/debug/pprof/profile");
}

void EndpointOptions::Complete() {
  for (Endpoint* endpoint : {&metrics_, &probes_}) {
    if (deprecated_given_ && !endpoint->given) endpoint->address = deprecated_;
  }
}

void EndpointOptions::Validate(Problems& problems) const {
  if (!deprecated_.host.empty() && !IsIpAddress(deprecated_.host)) {
    problems.push_back(
        absl::StrCat("--bind-address: ", Quoted(deprecated_.host), " is not an IP address"));
  }
  if (!IsPort(deprecated_.port)) problems.emplace_back("--secure-port: must be from 0 to 65535");
}

}  // namespace plimsoll
