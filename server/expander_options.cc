#include "server/expander_options.h"

#include <algorithm>

#include "estimator_core/scaling/up/expanders.h"
#include "support/flags/host_port.h"

namespace plimsoll::server {

void ExpanderOptions::AddFlags(FlagSet& flags) {
  flags.Section("Cluster Autoscaler's gRPC expander");
  flags.Add("--expander-bind-address", bind_address,
            "HOST:PORT to serve it on, over TLS, to any client. Default: off");
  flags.Add("--expander-cert-file", tls.certificate,
            "Its certificate. Default: --grpc-auth-cert-file");
  flags.Add("--expander-key-file", tls.key, "That certificate's key");
  flags.Add(
      "--expander", expanders,
      "How to choose: least-waste, least-nodes, most-pods, priority, price or random, or a list");
  flags.Add("--node-groups", node_groups_file, "A file with each group's hourlyPrice, for price");
  flags.Add("--priorities-namespace", priorities_namespace, "Where the ConfigMap for priority is");
}

void ExpanderOptions::Complete(const TlsFiles& main) {
  if (tls.certificate.empty() && tls.key.empty()) tls = {main.certificate, main.key};
}

void ExpanderOptions::Validate(Problems& problems) const {
  const auto chain = scaling::ParseExpanders(expanders);
  if (!chain.ok()) problems.push_back(absl::StrCat("--expander: ", chain.status().message()));
  if (bind_address.empty()) return;
  if (chain.ok() && std::ranges::count(*chain, scaling::Expander::kPrice) > 0 &&
      node_groups_file.empty())
    problems.emplace_back("--expander: price needs --node-groups");
  if (const auto address = HostPort::Parse(bind_address); !address.ok())
    problems.push_back(absl::StrCat("--expander-bind-address: ", address.status().message()));
  if (tls.certificate.empty() || tls.key.empty()) {
    problems.emplace_back(
        "--expander-bind-address: Cluster Autoscaler insists on TLS, so give --expander-cert-file "
        "and "
        "--expander-key-file, or --grpc-auth-cert-file and --grpc-auth-key-file");
  } else if (const absl::Status pair = LoadTlsFiles(tls).status(); !pair.ok()) {
    problems.push_back(absl::StrCat("--expander-bind-address: ", pair.message()));
  }
}

}  // namespace plimsoll::server
