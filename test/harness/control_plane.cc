#include "test/harness/control_plane.h"

#include <httplib.h>
#include <unistd.h>

#include <cstdlib>
#include <stdexcept>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/substitute.h"
#include "absl/time/clock.h"

namespace plimsoll::test {

std::string FindProgram(const std::string& name) {
  const std::string folders =
      absl::StrCat(absl::NullSafeStringView(std::getenv("KUBEBUILDER_ASSETS")), ":",
                   absl::NullSafeStringView(std::getenv("PATH")));
  for (const absl::string_view folder : absl::StrSplit(folders, ':', absl::SkipEmpty())) {
    std::string path = absl::StrCat(folder, "/", name);
    if (access(path.c_str(), X_OK) == 0) return path;
  }
  return "";
}

ControlPlane::ControlPlane() = default;
ControlPlane::~ControlPlane() = default;

std::string ControlPlane::MissingProgram() {
  for (const char* name : {"etcd", "kube-apiserver", "kube-scheduler", "kube-controller-manager"}) {
    if (FindProgram(name).empty()) return name;
  }
  return "";
}

void ControlPlane::Start() {
  const std::string clients = absl::StrCat("http://127.0.0.1:", etcd_port_);
  const std::string peers = absl::StrCat("http://127.0.0.1:", FreePort());
  etcd_.emplace(Arguments{FindProgram("etcd"), "--data-dir=" + dir_.Path("etcd"),
                          "--quota-backend-bytes=8000000000", "--unsafe-no-fsync",
                          "--listen-client-urls=" + clients, "--advertise-client-urls=" + clients,
                          "--listen-peer-urls=" + peers, "--initial-advertise-peer-urls=" + peers,
                          "--initial-cluster=default=" + peers});
  if (!Eventually([&] { return HttpGet(etcd_port_, "/version").status == 200; }))
    throw std::runtime_error("etcd did not start: " + etcd_->Errors());
  dir_.Write("tokens.csv", "admin-token,admin,1,system:masters\nreader-token,reader,2\n");
  StartApiServer();
}

void ControlPlane::StartApiServer() {
  idle_clients_.clear();
  api_server_.emplace(
      Arguments{FindProgram("kube-apiserver"),
                absl::StrCat("--etcd-servers=http://127.0.0.1:", etcd_port_),
                "--bind-address=127.0.0.1", "--advertise-address=127.0.0.1",
                absl::StrCat("--secure-port=", port_), "--endpoint-reconciler-type=none",
                "--service-cluster-ip-range=10.0.0.0/24", "--cert-dir=" + dir_.Path("api-server"),
                "--tls-cert-file=" + certificates_.Path("server.crt"),
                "--tls-private-key-file=" + certificates_.Path("server.key"),
                "--client-ca-file=" + certificates_.Path("ca.crt"),
                "--service-account-key-file=" + certificates_.Path("server.crt"),
                "--service-account-signing-key-file=" + certificates_.Path("server.key"),
                "--service-account-issuer=https://issuer.invalid",
                "--token-auth-file=" + dir_.Path("tokens.csv"), "--authorization-mode=RBAC",
                "--disable-admission-plugins=ServiceAccount,TaintNodesByCondition"} +
      api_server_flags_);
  const auto is_ready = [&] {
    return Request("GET", "/readyz").status == 200 &&
           Request("GET", "/api/v1/namespaces/default").status == 200;
  };
  // With a benchmark's cluster in etcd it takes minutes.
  for (int minutes = 1; !Eventually(is_ready); ++minutes) {
    if (minutes == 10 || api_server_->HasEnded())
      throw std::runtime_error("kube-apiserver did not start: " + api_server_->Errors());
  }
}

Arguments ControlPlane::ClientFlags() {
  return {"--kubeconfig=" + Kubeconfig(), "--leader-elect=false", "--secure-port=0",
          "--kube-api-qps=1000", "--kube-api-burst=1000"};
}

Process& ControlPlane::StartScheduler(const Arguments& flags) {
  return scheduler_.emplace(Arguments{FindProgram("kube-scheduler")} + ClientFlags() + flags);
}

Process& ControlPlane::StartControllers(const std::string& names, const Arguments& flags) {
  return controllers_.emplace(
      Arguments{FindProgram("kube-controller-manager"), "--controllers=" + names} + ClientFlags() +
      flags);
}

std::string ControlPlane::Kubeconfig(const std::string& user, std::string cluster) {
  if (cluster.empty()) {
    cluster = absl::StrCat("server: '", Url(),
                           "', certificate-authority: ", certificates_.Path("ca.crt"));
  }
  return dir_.Write(absl::StrCat("kubeconfig-", next_name_++), absl::Substitute(R"(
apiVersion: v1
kind: Config
current-context: test
contexts: [{name: test, context: {cluster: test, user: test}}]
clusters: [{name: test, cluster: {$0}}]
users: [{name: test, user: {$1}}]
)",
                                                                                cluster, user));
}

HttpReply ControlPlane::Request(const std::string& method, const std::string& path,
                                const std::string& body) {
  httplib::Request request;
  request.method = method;
  request.path = path;
  request.body = body;
  request.set_header("Content-Type", method == "PATCH"         ? "application/merge-patch+json"
                                     : body.starts_with("{\"") ? "application/json"
                                                               : "application/yaml");
  std::unique_ptr<httplib::SSLClient> client = TakeClient();
  const httplib::Result reply = client->send(request);
  const std::lock_guard lock(mutex_);
  idle_clients_.emplace(absl::Now(), std::move(client));
  return reply ? HttpReply{reply->status, reply->body} : HttpReply{};
}

void ControlPlane::Stream(const std::string& path,
                          const std::function<bool(absl::string_view)>& take) {
  TakeClient()->Get(path, [&](const char* data, size_t size) { return take({data, size}); });
}

std::unique_ptr<httplib::SSLClient> ControlPlane::TakeClient() {
  const std::lock_guard lock(mutex_);
  // The server closes a connection after 90 idle seconds, and httplib does not notice.
  idle_clients_.erase(idle_clients_.begin(),
                      idle_clients_.lower_bound(absl::Now() - absl::Minutes(1)));
  if (!idle_clients_.empty())
    return std::move(idle_clients_.extract(idle_clients_.begin()).mapped());
  auto client = std::make_unique<httplib::SSLClient>("127.0.0.1", port_);
  client->set_ca_cert_path(certificates_.Path("ca.crt"));
  client->set_bearer_token_auth("admin-token");
  client->set_read_timeout(60);
  client->set_keep_alive(true);
  client->set_tcp_nodelay(true);
  return client;
}

nlohmann::json ControlPlane::Must(const std::string& method, const std::string& path,
                                  const std::string& body) {
  const HttpReply reply = Request(method, path, body);
  if (reply.status / 100 != 2) {
    throw std::runtime_error(absl::StrCat(method, " ", path, ": ", reply.status, " ", reply.body));
  }
  return nlohmann::json::parse(reply.body);
}

void ControlPlane::CreateNode(const std::string& name, const std::string& cpu) {
  Create("/api/v1/nodes", absl::Substitute(R"(
metadata: {name: $0}
status: {capacity: {cpu: "$1", memory: 64Gi, pods: "110"}})",
                                           name, cpu));
}

void ControlPlane::CreatePod(const std::string& name, const std::string& node,
                             const std::string& cpu) {
  Create("/api/v1/namespaces/default/pods", absl::Substitute(R"(
metadata: {name: $0}
spec: {nodeName: "$1", containers: [{name: app, image: app, resources: {requests: {cpu: "$2"}}}]})",
                                                             name, node, cpu));
}

void ControlPlane::DefineKind(const std::string& api_version, const std::string& kind,
                              const std::string& plural, bool is_namespaced, bool can_scale) {
  const std::pair<std::string, std::string> parts = absl::StrSplit(api_version, '/');
  Create("/apis/apiextensions.k8s.io/v1/customresourcedefinitions",
         absl::Substitute(
             R"(
metadata: {name: $3.$0, annotations: {api-approved.kubernetes.io: unapproved}}
spec:
  group: $0
  scope: $4
  names: {kind: $2, plural: $3}
  versions:
  - name: $1
    served: true
    storage: true
    subresources: {$5}
    schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}})",
             parts.first, parts.second, kind, plural, is_namespaced ? "Namespaced" : "Cluster",
             can_scale
                 ? "scale: {specReplicasPath: .spec.replicas, statusReplicasPath: .status.replicas}"
                 : ""));
  Eventually([&] {
    return Request("GET", absl::StrCat("/apis/", api_version, "/", plural)).status == 200;
  });
}

std::string ControlPlane::Allow(const std::string& user, const std::string& resources,
                                const std::string& verbs) {
  std::string name = absl::StrCat("grant-", next_name_++);
  const std::string rbac = "/apis/rbac.authorization.k8s.io/v1/";
  Create(rbac + "clusterroles", absl::Substitute(R"(
metadata: {name: $0}
rules: [{apiGroups: ["*"], resources: [$1], verbs: [$2]}])",
                                                 name, resources, verbs));
  Create(rbac + "clusterrolebindings", absl::Substitute(R"(
metadata: {name: $0}
roleRef: {kind: ClusterRole, name: $0}
subjects: [{kind: User, name: $1}])",
                                                        name, user));
  const std::string review = absl::Substitute(
      "spec: {user: $0, resourceAttributes: {verb: $2, resource: $1}}", user,
      resources.substr(0, resources.find(',')), verbs.substr(verbs.rfind(',') + 1));
  Eventually([&] {
    return Create("/apis/authorization.k8s.io/v1/subjectaccessreviews",
                  review)["status"]["allowed"] == true;
  });
  return name;
}

}  // namespace plimsoll::test
