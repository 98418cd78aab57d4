#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>

#include "absl/time/time.h"
#include "test/harness/process.h"
#include "test/harness/running_estimator.h"

namespace httplib {
class SSLClient;
}  // namespace httplib

namespace plimsoll::test {

// In KUBEBUILDER_ASSETS or PATH. Empty if it is not installed.
std::string FindProgram(const std::string& name);

// An etcd and a kube-apiserver on loopback, from KUBEBUILDER_ASSETS or PATH.
//
// The token "admin-token" may do anything. "reader-token" and the client certificate are the users
// "reader" and "plimsoll-client", who may do what Allow grants.
class ControlPlane {
 public:
  ControlPlane();
  virtual ~ControlPlane();

  // The first of the control plane's programs that is not installed, or "".
  static std::string MissingProgram();

  void Start();
  void AddApiServerFlag(const std::string& flag) { api_server_flags_.push_back(flag); }
  void StartApiServer();
  void KillApiServer() { api_server_.reset(); }
  Process& StartScheduler(const Arguments& flags = {});
  Process& StartControllers(const std::string& names, const Arguments& flags = {});

  int port() const { return port_; }
  int etcd_port() const { return etcd_port_; }
  std::string Url() const { return "https://127.0.0.1:" + std::to_string(port_); }
  // Signed the API server's certificate, and the client's.
  const Certificates& certificates() const { return certificates_; }
  const TempDir& dir() const { return dir_; }

  // `user` and `cluster` are the inside of YAML flow mappings. An empty `cluster` is this one.
  std::string Kubeconfig(const std::string& user = "token: admin-token", std::string cluster = "");

  // `body` is YAML or JSON. A PATCH is a JSON merge patch. Any number of threads may send requests.
  HttpReply Request(const std::string& method, const std::string& path,
                    const std::string& body = "");
  // These throw if the server refuses.
  nlohmann::json Get(const std::string& path) { return Must("GET", path, ""); }
  nlohmann::json Create(const std::string& path, const std::string& yaml) {
    return Must("POST", path, yaml);
  }
  void Patch(const std::string& path, const std::string& json) { Must("PATCH", path, json); }
  void Delete(const std::string& path) { Must("DELETE", path + "?gracePeriodSeconds=0", ""); }

  // Passes the body of a GET to `take` as it arrives, until that returns false.
  void Stream(const std::string& path, const std::function<bool(absl::string_view)>& take);

  void CreateNode(const std::string& name, const std::string& cpu);
  void CreatePod(const std::string& name, const std::string& node, const std::string& cpu);
  // A custom resource with no schema. Returns once it is served.
  void DefineKind(const std::string& api_version, const std::string& kind,
                  const std::string& plural, bool is_namespaced = true, bool can_scale = false);
  // `resources` and `verbs` are comma-separated, and of any API group. Returns the name of the role
  // and its binding.
  std::string Allow(const std::string& user, const std::string& resources,
                    const std::string& verbs = "list,watch");

 private:
  nlohmann::json Must(const std::string& method, const std::string& path, const std::string& body);
  Arguments ClientFlags();
  std::unique_ptr<httplib::SSLClient> TakeClient();

  TempDir dir_;
  Certificates certificates_;
  int etcd_port_ = FreePort();
  int port_ = FreePort();
  int next_name_ = 0;
  Arguments api_server_flags_;
  std::mutex mutex_;
  // By the time of their last use.
  std::multimap<absl::Time, std::unique_ptr<httplib::SSLClient>> idle_clients_;
  std::optional<Process> etcd_;
  std::optional<Process> api_server_;
  std::optional<Process> scheduler_;
  std::optional<Process> controllers_;
};

}  // namespace plimsoll::test
