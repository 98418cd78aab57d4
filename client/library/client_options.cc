#include "client/library/client_options.h"

#include "absl/strings/str_cat.h"
#include "support/flags/host_port.h"

namespace plimsoll::client {

void ClientOptions::AddFlags(FlagSet& flags) {
  flags.Add("--scheduler-estimator-port", port, "The port, if the address has none");
  flags.Add("--scheduler-estimator-ca-file", tls.ca, "The CA of the estimator's certificate");
  flags.Add("--scheduler-estimator-cert-file", tls.certificate, "A client certificate");
  flags.Add("--scheduler-estimator-key-file", tls.key, "That certificate's key");
  flags.Add("--insecure-skip-estimator-verify", skip_server_verification,
            "Use TLS, but accept any certificate from the estimator");
  flags.Add("--scheduler-estimator-timeout", timeout, "How long to wait for an answer");
}

void ClientOptions::Validate(Problems& problems) const {
  if (!IsPort(port)) problems.emplace_back("--scheduler-estimator-port: must be from 0 to 65535");
  if (tls.certificate.empty() != tls.key.empty()) {
    problems.emplace_back(
        "--scheduler-estimator-cert-file and --scheduler-estimator-key-file: give both or neither");
  }
  if (timeout <= absl::ZeroDuration()) {
    problems.emplace_back("--scheduler-estimator-timeout: must be positive");
  }
}

void ClientOptions::ValidateWithFiles(Problems& problems) const {
  Validate(problems);
  if (tls.certificate.empty() != tls.key.empty()) return;
  if (const absl::Status files = LoadTlsFiles(tls).status(); !files.ok())
    problems.push_back(absl::StrCat("--scheduler-estimator-*-file: ", files.message()));
}

}  // namespace plimsoll::client
