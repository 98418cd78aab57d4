#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "absl/strings/str_cat.h"
#include "test/harness/control_plane.h"
#include "test/harness/manifests.h"

namespace plimsoll::test {

inline constexpr const char* kReleaseNamespace = "karmada-system";

// Runs `helm VERB plimsoll deploy/chart`, with these values over an image and loopback ports.
inline Finished Helm(ControlPlane& cluster, const std::string& verb, const std::string& values,
                     const Arguments& flags = {}) {
  const nlohmann::json loopback = {
      {"image", {{"repository", "plimsoll"}}},
      {"bindAddress", "127.0.0.1"},
      {"estimator", {{"port", FreePort()}, {"metricsPort", FreePort()}, {"probePort", FreePort()}}},
      {"descheduler", {{"metricsPort", FreePort()}}},
      {"autoscaler", {{"metricsPort", FreePort()}}}};
  return RunToEnd(Arguments{"env", "HOME=" + cluster.dir().Path(""), "helm", verb, "plimsoll",
                            SourcePath("deploy/chart"), "--namespace", kReleaseNamespace,
                            "--kubeconfig=" + cluster.Kubeconfig(), "--values=-"} +
                      flags,
                  With(loopback, values).dump());
}

inline void CreateSecret(ControlPlane& cluster, const std::string& name,
                         const std::map<std::string, std::string>& files) {
  cluster.Create(absl::StrCat("/api/v1/namespaces/", kReleaseNamespace, "/secrets"),
                 nlohmann::json{{"metadata", {{"name", name}}}, {"stringData", files}}.dump());
}

// The Secrets "server" and "client". They have karmadactl's keys, and its wildcard names.
inline void CreateTlsSecrets(ControlPlane& cluster) {
  const Certificates tls({"*.karmada-system.svc", "*.karmada-system.svc.cluster.local"});
  for (const std::string side : {"server", "client"}) {
    CreateSecret(cluster, side,
                 {{"karmada.crt", Contents(tls.Path(side + ".crt"))},
                  {"karmada.key", Contents(tls.Path(side + ".key"))},
                  {"ca.crt", Contents(tls.Path("ca.crt"))}});
  }
}

}  // namespace plimsoll::test
