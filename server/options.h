#pragma once

#include <set>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "estimator_core/model/kind.h"
#include "kube/api/api_options.h"
#include "server/expander_options.h"
#include "server/rpc/gate.h"
#include "support/flags/endpoint_options.h"
#include "support/flags/feature_gates.h"
#include "support/flags/flag_set.h"
#include "support/flags/log_options.h"
#include "support/tls_files.h"

namespace plimsoll::server {

// Use in the order AddFlags, FlagSet::Parse, Complete, Validate.
struct Options {
  std::string cluster_name;
  kube::ApiOptions api{.qps = 20, .burst = 30};
  std::string clusters_dir;
  std::vector<std::string> snapshot_files;
  std::string templates_kubeconfig;
  std::string headroom_file;
  absl::Duration max_staleness = absl::Minutes(5);

  // Empty for every address.
  std::string grpc_bind_address;
  int server_port = 10352;
  TlsFiles tls;
  bool skip_client_verification = false;
  std::set<std::string> allowed_client_names;
  CallLimits call_limits;
  absl::Duration call_timeout = absl::Seconds(3);
  int parallelism = 16;
  FeatureGates feature_gates;
  ExpanderOptions expander;

  EndpointOptions endpoints{{.port = 8080}, {.port = 10351}};
  LogOptions logs;

  void AddFlags(FlagSet& flags);
  // Fills in the values that follow from others.
  void Complete();
  // Every bad value, TLS files that cannot be used included.
  Problems Validate() const;

  std::vector<Kind> KindsToRead() const;
};

}  // namespace plimsoll::server
