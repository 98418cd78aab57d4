#include "support/flags/host_port.h"

#include <arpa/inet.h>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "estimator_core/base/errors.h"

namespace plimsoll {

absl::StatusOr<HostPort> HostPort::Parse(absl::string_view text) {
  const size_t colon = text.rfind(':');
  HostPort address;
  if (colon != absl::string_view::npos) {
    address.host =
        std::string(absl::StripSuffix(absl::StripPrefix(text.substr(0, colon), "["), "]"));
    if (absl::SimpleAtoi(text.substr(colon + 1), &address.port) && IsPort(address.port) &&
        (!absl::StrContains(address.host, ':') || IsIpAddress(address.host))) {
      return address;
    }
  }
  return absl::InvalidArgumentError(
      absl::StrCat(Quoted(text), " is not HOST:PORT with a port from 0 to 65535"));
}

std::string HostPort::ToString() const {
  return absl::StrContains(host, ':') ? absl::StrCat("[", host, "]:", port)
                                      : absl::StrCat(host, ":", port);
}

absl::Status HostPort::CannotServe(absl::string_view what) const {
  return absl::UnavailableError(
      absl::StrCat("cannot serve ", what, " on ", Quoted(ToString()),
                   ": the port is taken, or the host is not this machine"));
}

bool IsPort(int number) { return number >= 0 && number <= 65535; }

bool IsIpAddress(const std::string& host) {
  in6_addr address{};
  return inet_pton(AF_INET, host.c_str(), &address) == 1 ||
         inet_pton(AF_INET6, host.c_str(), &address) == 1;
}

}  // namespace plimsoll
