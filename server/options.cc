#include "server/options.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "estimator_core/base/errors.h"

namespace plimsoll::server {
namespace {

// An empty list would allow everyone, which is not what its writer meant.
absl::Status AddNames(const std::string& list, std::set<std::string>& names) {
  const std::vector<std::string> given = absl::StrSplit(list, ',', absl::SkipWhitespace());
  for (const std::string& name : given) names.emplace(absl::StripAsciiWhitespace(name));
  return given.empty() ? absl::InvalidArgumentError("has no name") : absl::OkStatus();
}

void ValidateTls(const TlsFiles& tls, Problems& problems) {
  if (tls.certificate.empty() != tls.key.empty()) {
    problems.emplace_back("--grpc-auth-cert-file and --grpc-auth-key-file: give both or neither");
  } else if (const absl::Status pair = LoadTlsFiles({tls.certificate, tls.key}).status();
             !pair.ok()) {
    problems.push_back(
        absl::StrCat("--grpc-auth-cert-file and --grpc-auth-key-file: ", pair.message()));
  }
  if (!tls.ca.empty() && tls.certificate.empty()) {
    problems.emplace_back(
        "--grpc-client-ca-file: needs --grpc-auth-cert-file and --grpc-auth-key-file");
  }
  if (const absl::Status ca = LoadTlsFiles({.ca = tls.ca}).status(); !ca.ok()) {
    problems.push_back(absl::StrCat("--grpc-client-ca-file: ", ca.message()));
  }
}

}  // namespace

void Options::AddFlags(FlagSet& flags) {
  flags.Section("Cluster");
  flags.Add("--cluster-name", cluster_name,
            "The name that callers ask for. Required, except with --clusters-dir");
  api.AddFlags(flags);
  flags.Add("--clusters-dir", clusters_dir,
            "Serve one cluster for each kubeconfig in this folder, under the file's name");
  flags.AddList("--snapshot", "FILE", snapshot_files,
                "Serve this dump that kubectl wrote instead. May be repeated");
  flags.Add("--templates-kubeconfig", templates_kubeconfig,
            "Karmada's control plane, so that its calls are answered for the whole pod template");
  flags.Add("--max-staleness", max_staleness,
            "How long a cluster may be out of contact before its answers are marked stale");
  flags.Add("--headroom", headroom_file,
            "Export as metrics how many more fit of the PodShapes and workloads in this file");

  flags.Section("gRPC");
  flags.Add("--grpc-bind-address", grpc_bind_address, "The IP address to serve on. Default: all");
  flags.Add("--server-port,--scheduler-estimator-port", server_port, "The port to serve on");
  flags.Add("--grpc-auth-cert-file,--scheduler-estimator-cert-file", tls.certificate,
            "The server's certificate. Without it, calls are in plaintext");
  flags.Add("--grpc-auth-key-file,--scheduler-estimator-key-file", tls.key,
            "That certificate's key");
  flags.Add("--grpc-client-ca-file,--scheduler-estimator-ca-file", tls.ca,
            "Require a client certificate signed by this CA");
  flags.Add("--insecure-skip-grpc-client-verify", skip_client_verification,
            "Ask for no client certificate, even with a CA");
  flags.AddEach(
      "--grpc-allowed-client-names", "NAME,...",
      [this](const std::string& list) { return AddNames(list, allowed_client_names); },
      "Only callers whose certificate has one of these as its common or an alternative name");
  flags.Add("--max-calls", call_limits.of_each_rpc,
            "The most calls of one RPC under way. More get RESOURCE_EXHAUSTED");
  flags.Add("--max-long-calls", call_limits.long_calls,
            "The same for plans, HPAs and any call that has computed for 30 ms, all together");
  flags.Add(
      "--scheduler-estimator-timeout", call_timeout,
      "The longest a call may compute. What-ifs and searches for cost get at least 2m. A shorter "
      "client deadline wins");
  flags.Add("--parallelism", parallelism, "Threads kept ready for calls");
  flags.AddEach(
      "--feature-gates", "NAME=BOOL,...",
      [this](const std::string& list) { return feature_gates.Set(list); },
      "ResourceQuotaEstimate and SchedulingOvercommitProtection are on unless turned off by name. "
      "Other gates have no effect");

  expander.AddFlags(flags);
  endpoints.AddFlags(flags);
  logs.AddFlags(flags);
}

void Options::Complete() {
  std::erase(snapshot_files, "");
  endpoints.Complete();
  api.Complete();
  expander.Complete(tls);
}

Problems Options::Validate() const {
  Problems problems;
  const auto require = [&](bool holds, std::string problem) {
    if (!holds) problems.push_back(std::move(problem));
  };
  const kube::KubeconfigOptions& kubeconfig = api.kubeconfig;
  const bool names_kubeconfig =
      !kubeconfig.path.empty() || !kubeconfig.context.empty() || !kubeconfig.server.empty();
  require(!cluster_name.empty() || !clusters_dir.empty(),
          "--cluster-name: is required, unless --clusters-dir is given");
  require(
      clusters_dir.empty() || (cluster_name.empty() && !names_kubeconfig && snapshot_files.empty()),
      "--clusters-dir: cannot be used with --cluster-name, --kubeconfig, --context, --master or "
      "--snapshot");
  require(snapshot_files.empty() || !names_kubeconfig,
          "--snapshot: cannot be used with --kubeconfig, --context or --master");
  api.Validate(problems);
  require(max_staleness >= absl::Seconds(2), "--max-staleness: must be at least 2s");
  require(
      grpc_bind_address.empty() || IsIpAddress(grpc_bind_address),
      absl::StrCat("--grpc-bind-address: ", Quoted(grpc_bind_address), " is not an IP address"));
  require(IsPort(server_port), "--server-port: must be from 0 to 65535");
  require(call_timeout > absl::ZeroDuration(), "--scheduler-estimator-timeout: must be positive");
  require(parallelism > 0, "--parallelism: must be positive");
  for (const auto& [flag, limit] : {std::pair("--max-calls", call_limits.of_each_rpc),
                                    std::pair("--max-long-calls", call_limits.long_calls)})
    require(limit > 0 && limit <= 10'000, absl::StrCat(flag, ": must be from 1 to 10000"));
  ValidateTls(tls, problems);
  require(allowed_client_names.empty() || (!tls.ca.empty() && !skip_client_verification),
          "--grpc-allowed-client-names: needs --grpc-client-ca-file, and clients to be verified");
  require(expander.bind_address.empty() || clusters_dir.empty(),
          "--expander-bind-address: cannot be used with --clusters-dir, since its calls name no "
          "cluster");
  expander.Validate(problems);
  endpoints.Validate(problems);
  logs.Validate(problems);
  return problems;
}

std::vector<Kind> Options::KindsToRead() const {
  std::vector<Kind> kinds(kAllKinds.begin(), kAllKinds.end());
  if (!feature_gates.Enabled("ResourceQuotaEstimate")) std::erase(kinds, Kind::kResourceQuota);
  return kinds;
}

}  // namespace plimsoll::server
