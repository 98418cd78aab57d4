#pragma once

#include <gtest/gtest.h>

#include <memory>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>

#include "test/harness/process.h"
#include "test/harness/running_estimator.h"

namespace httplib {
class SSLClient;
}  // namespace httplib

namespace plimsoll::test {

// A test with its own etcd and kube-apiserver. It is skipped if they are not in KUBEBUILDER_ASSETS
// or PATH, or fails if CI is set.
//
// The token "admin-token" may do anything. "reader-token" and the client certificate are the users
// "reader" and "plimsoll-client", who may do what Allow grants.
class ControlPlaneTest : public testing::Test {
 protected:
  ControlPlaneTest();
  ~ControlPlaneTest() override;
  void SetUp() override;

  void StartApiServer();
  void KillApiServer() { api_server_.reset(); }
  void StartScheduler();
  void StartControllers(const std::string& names);

  int port() const { return port_; }
  std::string Url() const { return "https://127.0.0.1:" + std::to_string(port_); }
  // Signed the API server's certificate, and the client's.
  const Certificates& certificates() const { return certificates_; }
  const TempDir& dir() const { return dir_; }

  // `user` and `cluster` are the inside of YAML flow mappings. An empty `cluster` is this one.
  std::string Kubeconfig(const std::string& user = "token: admin-token", std::string cluster = "");

  // `body` is YAML, or JSON for a PATCH, which is a merge patch.
  HttpReply Request(const std::string& method, const std::string& path,
                    const std::string& body = "");
  // These throw if the server refuses.
  nlohmann::json Get(const std::string& path) { return Must("GET", path, ""); }
  nlohmann::json Create(const std::string& path, const std::string& yaml) {
    return Must("POST", path, yaml);
  }
  void Patch(const std::string& path, const std::string& json) { Must("PATCH", path, json); }
  void Delete(const std::string& path) { Must("DELETE", path + "?gracePeriodSeconds=0", ""); }

  void CreateNode(const std::string& name, const std::string& cpu);
  void CreatePod(const std::string& name, const std::string& node, const std::string& cpu);
  // `resources` and `verbs` are comma-separated, and of any API group.
  void Allow(const std::string& user, const std::string& resources,
             const std::string& verbs = "list,watch");

 private:
  nlohmann::json Must(const std::string& method, const std::string& path, const std::string& body);
  Arguments ClientFlags();

  TempDir dir_;
  Certificates certificates_;
  int etcd_port_ = FreePort();
  int port_ = FreePort();
  int next_name_ = 0;
  std::unique_ptr<httplib::SSLClient> client_;
  std::optional<Process> etcd_;
  std::optional<Process> api_server_;
  std::optional<Process> scheduler_;
  std::optional<Process> controllers_;
};

}  // namespace plimsoll::test
