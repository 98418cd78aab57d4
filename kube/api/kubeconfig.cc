#include "kube/api/kubeconfig.h"

#include <cstdlib>
#include <filesystem>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "estimator_core/base/errors.h"
#include "kube/files/bind.h"
#include "support/read_file.h"

namespace plimsoll::kube {
namespace {

using k8s::Kubeconfig;

std::string Environment(const char* name) {
  return std::string(absl::NullSafeStringView(std::getenv(name)));
}

// A relative path is relative to the file that holds it.
void ResolvePaths(const std::string& file, Kubeconfig& config) {
  const std::filesystem::path folder = std::filesystem::absolute(file).parent_path();
  const auto resolve = [&](std::string* path) {
    if (!path->empty()) *path = (folder / *path).lexically_normal();
  };
  for (auto& named : *config.mutable_clusters()) {
    resolve(named.mutable_cluster()->mutable_certificate_authority());
  }
  for (auto& named : *config.mutable_users()) {
    Kubeconfig::User& user = *named.mutable_user();
    resolve(user.mutable_client_certificate());
    resolve(user.mutable_client_key());
    resolve(user.mutable_token_file());
    // A bare command is looked up in PATH.
    if (absl::StrContains(user.exec().command(), '/')) {
      resolve(user.mutable_exec()->mutable_command());
    }
  }
}

// Appends the file's entries. Look-ups take the first of a name, so an earlier file wins.
absl::Status MergeFile(const std::string& path, Kubeconfig& merged) {
  PLIMSOLL_ASSIGN_OR_RETURN(const std::string text, ReadSmallFile(path));
  const auto merge = [&](const YamlNode& document, const YamlNode* /*list*/) {
    Kubeconfig config;
    PLIMSOLL_RETURN_IF_ERROR(Bind(document, config));
    ResolvePaths(path, config);
    if (!merged.current_context().empty()) config.clear_current_context();
    merged.MergeFrom(config);
    return absl::OkStatus();
  };
  return WithContext(path, ReadYamlText(text, merge));
}

absl::StatusOr<Kubeconfig> MergeFiles(const std::string& explicit_path) {
  Kubeconfig merged;
  if (!explicit_path.empty()) {
    PLIMSOLL_RETURN_IF_ERROR(MergeFile(explicit_path, merged));
    return merged;
  }
  std::vector<std::string> paths =
      absl::StrSplit(Environment("KUBECONFIG"), ':', absl::SkipEmpty());
  if (paths.empty()) paths.push_back(Environment("HOME") + "/.kube/config");
  for (const std::string& path : paths) {
    absl::Status status = MergeFile(path, merged);
    if (!status.ok() && !absl::IsNotFound(status)) return status;
  }
  return merged;
}

template <typename Entry>
absl::StatusOr<Entry> Named(absl::string_view what,
                            const google::protobuf::RepeatedPtrField<Entry>& entries,
                            const std::string& name) {
  if (name.empty()) return Entry();
  for (const Entry& entry : entries) {
    if (entry.name() == name) return entry;
  }
  return absl::InvalidArgumentError(absl::StrCat("kubeconfig has no ", what, " ", Quoted(name)));
}

absl::StatusOr<Connection> InCluster(const std::string& service_account_dir) {
  const std::string host = Environment("KUBERNETES_SERVICE_HOST");
  const std::string port = Environment("KUBERNETES_SERVICE_PORT");
  if (host.empty() || port.empty()) {
    return absl::InvalidArgumentError(
        "no cluster to talk to: there is no current context in --kubeconfig, KUBECONFIG or "
        "~/.kube/config, and this is not a pod");
  }
  Connection connection;
  connection.cluster.set_server(absl::StrContains(host, ':')
                                    ? absl::StrCat("https://[", host, "]:", port)
                                    : absl::StrCat("https://", host, ":", port));
  connection.cluster.set_certificate_authority(service_account_dir + "/ca.crt");
  connection.user.set_token_file(service_account_dir + "/token");
  connection.name_space = std::string(
      absl::StripAsciiWhitespace(ReadSmallFile(service_account_dir + "/namespace").value_or("")));
  return connection;
}

absl::Status CompleteCluster(bool has_client_certificate, Kubeconfig::Cluster& cluster) {
  if (!cluster.certificate_authority_data().empty()) cluster.clear_certificate_authority();
  if (!cluster.certificate_authority().empty()) {
    PLIMSOLL_ASSIGN_OR_RETURN(*cluster.mutable_certificate_authority_data(),
                              ReadSmallFile(cluster.certificate_authority()));
  }
  const bool has_ca = !cluster.certificate_authority_data().empty();
  if (has_ca && cluster.insecure_skip_tls_verify()) {
    return absl::InvalidArgumentError(
        "kubeconfig has both a certificate authority and insecure-skip-tls-verify");
  }
  std::string server(absl::StripSuffix(cluster.server(), "/"));
  if (!absl::StrContains(server, "://")) {
    const bool means_tls = has_ca || has_client_certificate || cluster.insecure_skip_tls_verify();
    server.insert(0, means_tls ? "https://" : "http://");
  }
  if (!absl::StartsWith(server, "https://") && !absl::StartsWith(server, "http://")) {
    return absl::InvalidArgumentError(
        "the API server's address must start with https:// or http://");
  }
  cluster.set_server(server);
  return absl::OkStatus();
}

absl::StatusOr<Connection> Complete(Connection connection) {
  const Kubeconfig::User& user = connection.user;
  const bool has_certificate =
      !user.client_certificate().empty() || !user.client_certificate_data().empty();
  if (has_certificate && user.client_key().empty() && user.client_key_data().empty()) {
    return absl::InvalidArgumentError("kubeconfig has a client certificate but no client key");
  }
  if (user.has_auth_provider()) {
    return absl::InvalidArgumentError(absl::StrCat("kubeconfig's auth-provider ",
                                                   Quoted(user.auth_provider().name()),
                                                   " is not supported; use an exec plugin"));
  }
  PLIMSOLL_RETURN_IF_ERROR(CompleteCluster(has_certificate, connection.cluster));
  if (absl::StartsWith(connection.cluster.server(), "http://")) connection.user.Clear();
  return connection;
}

}  // namespace

absl::StatusOr<std::set<std::string>> ContextsIn(const std::string& path) {
  PLIMSOLL_ASSIGN_OR_RETURN(const Kubeconfig config, MergeFiles(path));
  std::set<std::string> names;
  for (const auto& context : config.contexts()) names.insert(context.name());
  names.erase("");
  return names;
}

absl::StatusOr<Connection> LoadKubeconfig(const KubeconfigOptions& options) {
  PLIMSOLL_ASSIGN_OR_RETURN(const Kubeconfig config, MergeFiles(options.path));
  const std::string& name = options.context.empty() ? config.current_context() : options.context;
  if (name.empty() && options.server.empty()) {
    // Falling back would answer for the cluster that this process runs in, not the one meant.
    if (!options.path.empty()) {
      return absl::InvalidArgumentError(
          absl::StrCat(options.path, " has no current-context, and no --context was given"));
    }
    PLIMSOLL_ASSIGN_OR_RETURN(Connection in_cluster, InCluster(options.service_account_dir));
    return Complete(std::move(in_cluster));
  }

  PLIMSOLL_ASSIGN_OR_RETURN(const auto named, Named("context", config.contexts(), name));
  const Kubeconfig::Context& context = named.context();
  PLIMSOLL_ASSIGN_OR_RETURN(const auto cluster,
                            Named("cluster", config.clusters(), context.cluster()));
  PLIMSOLL_ASSIGN_OR_RETURN(const auto user, Named("user", config.users(), context.user()));
  Connection connection{cluster.cluster(), user.user(), context.namespace_()};
  if (!options.server.empty()) connection.cluster.set_server(options.server);
  if (connection.cluster.server().empty()) {
    return absl::InvalidArgumentError(
        absl::StrCat("kubeconfig has no server for context ", Quoted(name)));
  }
  return Complete(std::move(connection));
}

}  // namespace plimsoll::kube
