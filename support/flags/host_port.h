#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace plimsoll {

struct HostPort {
  // Without brackets. Empty means every address of this machine.
  std::string host;
  int port = 0;

  // Reads ":8080", "10.0.0.1:8080" and "[::1]:8080". The brackets may be missing, as they are when
  // "$(POD_IP):8080" expands on an IPv6 cluster.
  static absl::StatusOr<HostPort> Parse(absl::string_view text);
  std::string ToString() const;

  // As in Go, 0.0.0.0 means IPv6 too.
  bool IsEveryAddress() const { return host.empty() || host == "0.0.0.0" || host == "::"; }
  // To be tried in this order. The second is for a machine without IPv6.
  std::vector<std::string> HostsToBind() const {
    return IsEveryAddress() ? std::vector<std::string>{"::", "0.0.0.0"} : std::vector{host};
  }
  // For when none of those could be bound.
  absl::Status CannotServe(absl::string_view what) const;

  bool operator==(const HostPort&) const = default;
};

bool IsPort(int number);
bool IsIpAddress(const std::string& host);

}  // namespace plimsoll
