#pragma once

#include <string>

#include "support/flags/flag_set.h"
#include "support/tls_files.h"

namespace plimsoll::server {

// The listener for Cluster Autoscaler.
struct ExpanderOptions {
  // Empty for none.
  std::string bind_address;
  TlsFiles tls;
  std::string expanders = "least-waste";
  std::string node_groups_file;
  std::string priorities_namespace = "kube-system";

  void AddFlags(FlagSet& flags);
  // Without a certificate of its own, it takes that of `main`.
  void Complete(const TlsFiles& main);
  void Validate(Problems& problems) const;
};

}  // namespace plimsoll::server
