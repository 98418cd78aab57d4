#pragma once

#include <string>
#include <vector>

#include "absl/time/time.h"
#include "client/library/client_options.h"
#include "kube/api/api_options.h"
#include "kube/api/names.h"
#include "kube/write/election_options.h"
#include "support/flags/endpoint_options.h"
#include "support/flags/log_options.h"

namespace plimsoll::descheduler {

// Use in the order AddFlags, FlagSet::Parse, Complete, Validate.
struct Options {
  kube::ApiOptions api{.qps = 40, .burst = 60};
  kube::ElectionOptions election{.name_space = "karmada-system", .name = "karmada-descheduler"};

  client::ClientOptions estimator;
  std::string service_prefix = "karmada-scheduler-estimator";
  std::string service_namespace = "karmada-system";
  // Set by Complete: a client certificate was given, but nothing that turns TLS on.
  bool ignores_certificate = false;

  absl::Duration interval = absl::Minutes(2);
  absl::Duration threshold = absl::Minutes(5);
  std::vector<kube::GroupKind> workload_kinds;
  bool dry_run = false;

  EndpointOptions endpoints{{.port = 10358}, {.port = 10358}};
  LogOptions logs;

  void AddFlags(FlagSet& flags);
  // Fills in the values that follow from others.
  void Complete();
  // Every bad value, TLS files that cannot be used included.
  Problems Validate() const;
};

}  // namespace plimsoll::descheduler
