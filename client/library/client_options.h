#pragma once

#include <string>

#include "absl/time/time.h"
#include "support/flags/flag_set.h"
#include "support/tls_files.h"

namespace plimsoll::client {

// How to call an estimator. Any of the TLS settings turns TLS on.
struct ClientOptions {
  // For an address that has none.
  int port = 10352;
  // With no CA, the system's are trusted.
  TlsFiles tls;
  bool skip_server_verification = false;
  // For each call, connecting included.
  absl::Duration timeout = absl::Seconds(3);

  // Under the names of karmada-scheduler's flags.
  void AddFlags(FlagSet& flags);
  void Validate(Problems& problems) const;
  // For a daemon, which should not start with TLS files that it cannot use.
  void ValidateWithFiles(Problems& problems) const;

  bool UsesTls() const {
    return !tls.ca.empty() || !tls.certificate.empty() || skip_server_verification;
  }
};

}  // namespace plimsoll::client
