#include "kube/api/exec_plugin.h"

#include <unistd.h>

#include <chrono>
#include <nlohmann/json.hpp>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "estimator_core/base/errors.h"
#include "kube/api/json.h"
#include "kube/api/plugin_slots.h"
#include "kube/api/run_command.h"

namespace plimsoll::kube {
namespace {

using nlohmann::json;

constexpr size_t kMostPlugins = 8;
constexpr std::chrono::seconds kLongestTurn(15);

std::string ExecInfo(const Connection& connection, bool interactive) {
  json info = {{"apiVersion", connection.user.exec().api_version()},
               {"kind", "ExecCredential"},
               {"spec", {{"interactive", interactive}}}};
  if (connection.user.exec().provide_cluster_info()) {
    const k8s::Kubeconfig::Cluster& cluster = connection.cluster;
    info["spec"]["cluster"] = {
        {"server", cluster.server()},
        {"tls-server-name", cluster.tls_server_name()},
        {"insecure-skip-tls-verify", cluster.insecure_skip_tls_verify()},
        {"certificate-authority-data", absl::Base64Escape(cluster.certificate_authority_data())},
        {"proxy-url", cluster.proxy_url()}};
  }
  return info.dump(-1, ' ', false, json::error_handler_t::replace);
}

absl::StatusOr<Credentials> ParseReply(const std::string& output, const std::string& api_version) {
  const json reply = ParseJson(output).value_or(json());
  if (TextAt(reply, {"apiVersion"}) != api_version) {
    return absl::InvalidArgumentError(
        absl::StrCat("printed no ExecCredential of version ", Quoted(api_version)));
  }
  Credentials credentials{.certificate = TextAt(reply, {"status", "clientCertificateData"}),
                          .key = TextAt(reply, {"status", "clientKeyData"})};
  const std::string token = TextAt(reply, {"status", "token"});
  if (credentials.certificate.empty() != credentials.key.empty() ||
      (token.empty() && credentials.key.empty())) {
    return absl::InvalidArgumentError("gave neither a token nor a certificate with its key");
  }
  if (!token.empty()) {
    PLIMSOLL_ASSIGN_OR_RETURN(credentials.authorization, BearerAuthorization(token));
  }
  const std::string expiry = TextAt(reply, {"status", "expirationTimestamp"});
  if (!expiry.empty() &&
      !absl::ParseTime(absl::RFC3339_full, expiry, &credentials.expiry, nullptr)) {
    return absl::InvalidArgumentError("gave an expirationTimestamp that is no RFC 3339 time");
  }
  return credentials;
}

absl::StatusOr<Credentials> Run(const Connection& connection, const std::stop_token& stop) {
  const k8s::Kubeconfig::Exec& exec = connection.user.exec();
  Command command{.arguments = {exec.command()},
                  .interactive = exec.interactive_mode() != "Never" && isatty(STDIN_FILENO) != 0};
  if (exec.interactive_mode() == "Always" && !command.interactive) {
    return absl::FailedPreconditionError("needs a terminal (interactiveMode: Always)");
  }
  command.arguments.insert(command.arguments.end(), exec.args().begin(), exec.args().end());
  for (const auto& variable : exec.env()) command.environment[variable.name()] = variable.value();
  command.environment["KUBERNETES_EXEC_INFO"] = ExecInfo(connection, command.interactive);

  static auto* const kSlots = new PluginSlots(kMostPlugins);
  const PluginSlots::Slot slot(
      *kSlots, connection.cluster.SerializeAsString() + exec.SerializeAsString(), stop);
  if (stop.stop_requested()) return absl::CancelledError("was not run");
  // Or a few plugins that hang would keep all others waiting.
  if (!command.interactive) {
    command.must_give_way = [&slot, until = std::chrono::steady_clock::now() + kLongestTurn] {
      return std::chrono::steady_clock::now() > until && slot.IsWanted();
    };
  }
  const absl::StatusOr<std::string> output = RunCommand(std::move(command), stop);
  if (absl::IsNotFound(output.status())) {
    return absl::NotFoundError(absl::StrCat(
        "is not installed", exec.install_hint().empty() ? "" : ". ", exec.install_hint()));
  }
  PLIMSOLL_RETURN_IF_ERROR(output.status());
  return ParseReply(*output, exec.api_version());
}

}  // namespace

absl::StatusOr<Credentials> RunExecPlugin(const Connection& connection,
                                          const std::stop_token& stop) {
  absl::StatusOr<Credentials> credentials = Run(connection, stop);
  if (credentials.ok()) return credentials;
  return absl::UnauthenticatedError(absl::StrCat("exec plugin ",
                                                 Quoted(connection.user.exec().command()), " ",
                                                 credentials.status().message()));
}

}  // namespace plimsoll::kube
