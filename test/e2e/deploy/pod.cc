#include "test/e2e/deploy/pod.h"

#include <gtest/gtest.h>

#include <iostream>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"

namespace plimsoll::test {

using nlohmann::json;

std::string TokenOf(ControlPlane& cluster, const std::string& name_space, const std::string& name) {
  return cluster.Create(
      absl::StrCat("/api/v1/namespaces/", name_space, "/serviceaccounts/", name, "/token"),
      "spec: {}")["status"]["token"];
}

Pod::Pod(ControlPlane& cluster, const std::string& name_space, const std::string& deployment)
    : name_space_(name_space),
      spec_(cluster.Get(absl::StrCat("/apis/apps/v1/namespaces/", name_space, "/deployments/",
                                     deployment))["spec"]["template"]["spec"]) {
  Arguments sandbox = {"bwrap",      "--die-with-parent",
                       "--clearenv", "--unshare-user",
                       "--uid",      spec_["securityContext"]["runAsUser"].dump()};
  for (const char* folder : {"/usr", "/lib", "/lib64", "/etc/alternatives", "/proc", "/sys"})
    sandbox = sandbox + Arguments{"--ro-bind-try", folder, folder};
  process_.emplace(sandbox + Arguments{"--ro-bind", ProgramPath(""), "/usr/bin", "--dev", "/dev"} +
                   MountSecrets(cluster) + MountAccount(cluster) + MountHosts(cluster) +
                   Arguments{"--remount-ro", "/"} + container()["command"].get<Arguments>() +
                   container()["args"].get<Arguments>());
}

Pod::~Pod() {
  if (testing::Test::HasFailure()) std::cerr << container()["name"] << " logged:\n" << Log();
}

int Pod::Port(const std::string& name) const {
  for (const json& port : container()["ports"]) {
    if (port["name"] == name) return port["containerPort"];
  }
  return 0;
}

bool Pod::PassesProbes() const {
  const auto passes = [&](const char* probe) {
    const json& get = container()[probe]["httpGet"];
    return HttpGet(Port(get["port"]), get["path"]).status == 200;
  };
  return Eventually([&] { return passes("livenessProbe") && passes("readinessProbe"); });
}

Arguments Pod::MountSecrets(ControlPlane& cluster) {
  for (const json& volume : spec_.value("volumes", json::array())) {
    const json secret = cluster.Get(absl::StrCat("/api/v1/namespaces/", name_space_, "/secrets/",
                                                 volume["secret"].value("secretName", "")));
    json items = volume["secret"].value("items", json::array());
    if (items.empty()) {
      for (const auto& each : secret["data"].items())
        items.push_back({{"key", each.key()}, {"path", each.key()}});
    }
    for (const json& item : items) {
      std::string contents;
      absl::Base64Unescape(secret["data"].at(item.value("key", "")).get<std::string>(), &contents);
      files_.Write(absl::StrCat(volume.value("name", ""), "/", item.value("path", "")), contents);
    }
  }
  Arguments mounts;
  for (const json& mount : container().value("volumeMounts", json::array()))
    mounts = mounts + Arguments{"--ro-bind", files_.Path(mount["name"]), mount["mountPath"]};
  return mounts;
}

Arguments Pod::MountAccount(ControlPlane& cluster) {
  if (spec_["automountServiceAccountToken"] == false) return {};
  files_.Write("account/token", TokenOf(cluster, name_space_, spec_["serviceAccountName"]));
  files_.Write("account/namespace", name_space_);
  files_.Write("account/ca.crt", Contents(cluster.certificates().Path("ca.crt")));
  return Arguments{"--ro-bind", files_.Path("account"),
                   "/var/run/secrets/kubernetes.io/serviceaccount"} +
         Arguments{"--setenv", "KUBERNETES_SERVICE_HOST", "127.0.0.1"} +
         Arguments{"--setenv", "KUBERNETES_SERVICE_PORT", absl::StrCat(cluster.port())};
}

// With no resolv.conf, any other name is asked of 127.0.0.1.
Arguments Pod::MountHosts(ControlPlane& cluster) {
  std::string hosts = "127.0.0.1 localhost\n";
  const json services = cluster.Get("/api/v1/namespaces/" + name_space_ + "/services");
  for (const json& service : services["items"]) {
    // gRPC waits for both families.
    for (const char* address : {"127.0.0.1", "::1"}) {
      absl::SubstituteAndAppend(&hosts, "$0 $1.$2.svc $1.$2.svc.cluster.local\n", address,
                                service["metadata"].value("name", ""), name_space_);
    }
  }
  return {"--ro-bind", files_.Write("hosts", hosts), "/etc/hosts"};
}

}  // namespace plimsoll::test
