#pragma once

#include <optional>
#include <string>

#include "support/flags/flag_set.h"
#include "support/flags/host_port.h"

namespace plimsoll {

// Where a daemon serves its metrics, probes and profiles.
class EndpointOptions {
 public:
  EndpointOptions(HostPort default_metrics, HostPort default_probes);

  // For a daemon with one address for everything, and none of the flags below.
  static EndpointOptions AllAt(const HostPort& address, bool with_profiles) {
    EndpointOptions options(address, address);
    options.profiles_.address = address;
    options.serves_profiles_ = with_profiles;
    return options;
  }

  void AddFlags(FlagSet& flags);
  // Lets the deprecated --bind-address and --secure-port stand in for an address that is not set.
  void Complete();
  void Validate(Problems& problems) const;

  // Unset if turned off.
  const std::optional<HostPort>& metrics() const { return metrics_.address; }
  const std::optional<HostPort>& probes() const { return probes_.address; }
  std::optional<HostPort> profiles() const {
    return serves_profiles_ ? profiles_.address : std::nullopt;
  }

 private:
  struct Endpoint {
    std::optional<HostPort> address;
    bool given = false;
  };

  Endpoint metrics_;
  Endpoint probes_;
  Endpoint profiles_{HostPort{.port = 6060}};
  bool serves_profiles_ = false;
  HostPort deprecated_;
  bool deprecated_given_ = false;
};

}  // namespace plimsoll
