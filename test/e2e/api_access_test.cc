// Each way of reaching and signing in to a real API server.

#include <httplib.h>

#include <atomic>
#include <future>
#include <thread>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "kube/api/api_client.h"
#include "kube/api/json_client.h"
#include "kube/watch/list_once.h"
#include "kube/watch/state_sink.h"
#include "test/harness/builders.h"
#include "test/harness/control_plane_fixture.h"
#include "test/harness/matchers.h"
#include "test/harness/tunnel.h"

namespace plimsoll::test {
namespace {

using testing::HasSubstr;

class ApiAccess : public ControlPlaneTest {
 protected:
  static absl::StatusOr<int> Cpus(const kube::KubeconfigOptions& options) {
    const auto connection = kube::LoadKubeconfig(options);
    if (!connection.ok()) return connection.status();
    kube::StateSink sink;
    PLIMSOLL_RETURN_IF_ERROR(kube::ListOnce(*connection, {Kind::kNode}, sink));
    return Replicas(*sink.Publish(), "cpu=1");
  }
  absl::StatusOr<int> CpusAs(const std::string& user, const std::string& cluster = "") {
    return Cpus({.path = Kubeconfig(user, cluster)});
  }

  std::string Plugin(const std::string& script) {
    dir().WriteScript("plugin", script);
    return "exec: {apiVersion: client.authentication.k8s.io/v1, command: ./plugin, "
           "interactiveMode: Never}";
  }
  static std::string PrintCredential(const nlohmann::json& status) {
    const nlohmann::json credential = {{"apiVersion", "client.authentication.k8s.io/v1"},
                                       {"kind", "ExecCredential"},
                                       {"status", status}};
    return "printf %s '" + credential.dump() + "'";
  }
};

TEST_F(ApiAccess, EachKindOfCredentialSignsIn) {
  CreateNode("a", "8");
  Allow("plimsoll-client", "nodes", "list");
  const std::string certificate = certificates().Path("client.crt");
  const std::string key = certificates().Path("client.key");
  dir().Write("account/token", "admin-token\n");

  EXPECT_THAT(CpusAs("tokenFile: account/token"), Gives(8));
  EXPECT_THAT(CpusAs(absl::StrCat("client-certificate: ", certificate, ", client-key: ", key)),
              Gives(8));
  EXPECT_THAT(
      CpusAs(absl::StrCat("client-certificate-data: ", absl::Base64Escape(Contents(certificate)),
                          ", client-key-data: ", absl::Base64Escape(Contents(key)))),
      Gives(8));
  EXPECT_THAT(CpusAs(Plugin(PrintCredential({{"token", "admin-token"}}))), Gives(8));
  EXPECT_THAT(CpusAs(Plugin(PrintCredential({{"clientCertificateData", Contents(certificate)},
                                             {"clientKeyData", Contents(key)}}))),
              Gives(8));
  EXPECT_THAT(CpusAs("token: wrong"), Fails(absl::StatusCode::kUnauthenticated, "401"));
  EXPECT_THAT(CpusAs("token: admin-token, as: nobody"),
              Fails(absl::StatusCode::kPermissionDenied, "User \"nobody\" cannot list"));

  const ScopedVariable no_config("KUBECONFIG", "/dev/null");
  const ScopedVariable host("KUBERNETES_SERVICE_HOST", "127.0.0.1");
  const ScopedVariable service_port("KUBERNETES_SERVICE_PORT", absl::StrCat(port()));
  dir().Write("account/ca.crt", Contents(certificates().Path("ca.crt")));
  EXPECT_THAT(Cpus({.service_account_dir = dir().Path("account")}), Gives(8));
}

TEST_F(ApiAccess, TheServerIsReachedAndVerifiedAsTheKubeconfigSays) {
  CreateNode("a", "8");
  const std::string admin = "token: admin-token";
  const std::string server = "server: '" + Url() + "', ";
  const std::string ca = "certificate-authority: " + certificates().Path("ca.crt");
  const Certificates foreign;
  constexpr auto kUnavailable = absl::StatusCode::kUnavailable;

  EXPECT_THAT(CpusAs(admin, server + "certificate-authority: " + foreign.Path("ca.crt")),
              Fails(kUnavailable, "certificate"));
  EXPECT_THAT(CpusAs(admin, server + "insecure-skip-tls-verify: true"), Gives(8));
  EXPECT_THAT(CpusAs(admin, server + ca + ", tls-server-name: localhost"), Gives(8));
  EXPECT_THAT(CpusAs(admin, server + ca + ", tls-server-name: other.invalid"),
              Fails(kUnavailable, "other.invalid"));

  // Nothing listens at this server's address, and its certificate does not name it.
  const Tunnel tunnel(port());
  const std::string behind_proxy = absl::StrCat("server: 'https://127.0.0.2:", FreePort(), "', ",
                                                ca, ", tls-server-name: localhost, proxy-url: ");
  EXPECT_THAT(CpusAs(admin, absl::StrCat(behind_proxy, "'http://127.0.0.1:", tunnel.port(), "'")),
              Gives(8));
  const absl::Status bad_proxy =
      CpusAs(admin, behind_proxy + "'bad://me:secret@127.0.0.1:1'").status();
  EXPECT_FALSE(bad_proxy.ok());
  EXPECT_THAT(bad_proxy.ToString(), testing::Not(HasSubstr("secret")));
}

TEST_F(ApiAccess, TheEnvironmentsProxyIsTakenAsByClientGo) {
  CreateNode("a", "8");
  // libcurl resolves this name to loopback itself, and Go takes it for another machine's.
  const auto cpus_at = [&](int server_port) {
    return CpusAs("token: admin-token", absl::StrCat("server: 'https://api.localhost:", server_port,
                                                     "', insecure-skip-tls-verify: true"));
  };
  const Tunnel tunnel(port());
  const ScopedVariable variables[] = {{"HTTPS_PROXY", absl::StrCat("127.0.0.1:", tunnel.port())},
                                      {"NO_PROXY", absl::StrCat("api.localhost:", port())},
                                      {"ALL_PROXY", absl::StrCat("127.0.0.1:", FreePort())}};
  EXPECT_THAT(cpus_at(FreePort()), Gives(8)) << "only the proxy leads to the server";
  const ScopedVariable dead("HTTPS_PROXY", absl::StrCat("127.0.0.1:", FreePort()));
  EXPECT_THAT(cpus_at(port()), Gives(8)) << "NO_PROXY names it, and ALL_PROXY is not heeded";
}

TEST_F(ApiAccess, RepliesComeInGzipUnlessTheKubeconfigSaysNo) {
  // The API server compresses replies of more than 128 KiB.
  Create("/api/v1/namespaces/default/configmaps",
         absl::StrCat("{metadata: {name: large}, data: {a: ", std::string(200'000, 'a'), "}}"));
  for (const bool is_off : {false, true}) {
    const Tunnel tunnel(port());
    const std::string cluster = absl::StrCat(
        "server: '", Url(),
        "', insecure-skip-tls-verify: true, proxy-url: 'http://127.0.0.1:", tunnel.port(),
        "', disable-compression: ", is_off ? "true" : "false");
    kube::JsonClient api(kube::LoadKubeconfig({Kubeconfig("token: admin-token", cluster)}).value(),
                         {0, 0}, absl::Minutes(1));
    EXPECT_EQ(
        kube::TextAt(api.Get("/api/v1/namespaces/default/configmaps/large").value(), {"data", "a"})
            .size(),
        200'000);
    EXPECT_EQ(tunnel.bytes_passed > 200'000, is_off);
  }
}

TEST_F(ApiAccess, ARefusedCredentialIsFetchedAgain) {
  const RunningEstimator estimator(
      {"--kubeconfig", Kubeconfig(Plugin(absl::StrCat(
                           "echo >> \"$0.runs\"; if [ -e \"$0.ran\" ]; then ",
                           PrintCredential({{"token", "admin-token"}}), "; else touch \"$0.ran\"; ",
                           PrintCredential({{"token", "stale"}}), "; fi")))});
  EXPECT_TRUE(estimator.BecomesReady());
  EXPECT_EQ(Contents(dir().Path("plugin.runs")), "\n\n") << "all watches share each credential";
}

TEST_F(ApiAccess, ARefusedTokenFileIsReadAgain) {
  const std::string kubeconfig = Kubeconfig("tokenFile: " + dir().Write("token", "revoked"));
  kube::JsonClient api(kube::LoadKubeconfig({kubeconfig}).value(), {0, 0}, absl::Minutes(1));
  EXPECT_THAT(api.Get("/api/v1/nodes").status().ToString(), HasSubstr("answered 401"));
  dir().Write("token", "admin-token");
  EXPECT_THAT(api.Get("/api/v1/nodes"), IsOk());
}

TEST_F(ApiAccess, NewCaAndCertificateFilesAreUsedAndHalfWrittenOnesAreNot) {
  const Certificates foreign;
  const auto install = [&](const Certificates& from, const std::string& name) {
    return dir().Write("rotating/" + name, Contents(from.Path(name)));
  };
  Allow("plimsoll-client", "nodes");
  const std::string kubeconfig = Kubeconfig(
      absl::StrCat("client-certificate: ", install(foreign, "client.crt"),
                   ", client-key: ", install(foreign, "client.key")),
      absl::StrCat("server: '", Url(), "', certificate-authority: ", install(foreign, "ca.crt")));
  kube::JsonClient api(kube::LoadKubeconfig({kubeconfig}).value(), {0, 0}, absl::Minutes(1));
  EXPECT_FALSE(api.Get("/api/v1/nodes").ok());
  for (const char* name : {"ca.crt", "client.crt", "client.key"}) install(certificates(), name);
  ASSERT_TRUE(Eventually([&] { return api.Get("/api/v1/nodes").ok(); }));

  install(foreign, "client.crt");
  dir().Write("rotating/ca.crt", Contents(certificates().Path("ca.crt")).substr(0, 200));
  // Long enough for the files to be read again.
  for (const absl::Time end = absl::Now() + absl::Seconds(2); absl::Now() < end;)
    ASSERT_THAT(api.Get("/api/v1/nodes"), IsOk());
}

TEST_F(ApiAccess, TheCliUsesTheCurrentKubeconfig) {
  CreateNode("a", "8");
  CreatePod("p", "a", "3");
  const ScopedVariable config("KUBECONFIG", Kubeconfig("token: reader-token"));
  const Arguments fit = {ProgramPath("plimsoll"), "fit", "-f",
                         SourcePath("examples/deployment.yaml"), "-ojson"};
  const Finished refused = RunToEnd(fit);
  EXPECT_EQ(refused.exit_code, 2);
  EXPECT_THAT(refused.errors, HasSubstr("forbidden"));

  Allow("reader", "nodes,pods", "list");
  auto answer = nlohmann::json::parse(RunToEnd(fit).output);
  EXPECT_EQ(answer["replicas"], 4);
  EXPECT_THAT(answer["notModelled"].dump(), HasSubstr("resourcequotas"));
}

TEST(ApiClient, PassesOnRetryAfterAndEscapesTheQuery) {
  httplib::Server busy;
  busy.Get("/busy", [](const httplib::Request& request, httplib::Response& response) {
    response.status = 429;
    response.set_header("Retry-After", "7");
    response.set_content(nlohmann::json{{"message", request.get_param_value("continue")}}.dump(),
                         "application/json");
  });
  kube::Connection connection;
  connection.cluster.set_server(
      absl::StrCat("http://127.0.0.1:", busy.bind_to_any_port("127.0.0.1")));
  const std::jthread serving([&] { busy.listen_after_bind(); });

  std::promise<kube::ApiResult> done;
  kube::EventLoop loop;
  kube::ApiClient client(loop, connection, kube::RateLimiter(0, 0));
  loop.After(absl::ZeroDuration(), [&] {
    client.Start(
        {.path = "/busy", .query = {{"continue", "a+b/c=&d #"}}, .timeout = absl::Minutes(1)},
        [](absl::string_view) { return true; },
        [&](const kube::ApiResult& result) { done.set_value(result); });
  });
  const kube::ApiResult result = done.get_future().get();
  loop.Stop();
  busy.stop();
  EXPECT_THAT(result.status, Fails(absl::StatusCode::kResourceExhausted, "429: a+b/c=&d #"));
  EXPECT_EQ(result.retry_after, absl::Seconds(7));
}

class Watches : public ControlPlaneTest {
 protected:
  ~Watches() override { loop_.Stop(); }

  // Watches the nodes. It gives up at the first event unless it `goes_on`.
  std::future<absl::Status> Watch(bool goes_on, absl::Duration timeout = absl::Minutes(1)) {
    if (!client_) {
      client_.emplace(loop_, kube::LoadKubeconfig({Kubeconfig()}).value(), kube::RateLimiter(0, 0));
    }
    const auto ended = std::make_shared<std::promise<absl::Status>>();
    const auto on_body = [this, goes_on](absl::string_view chunk) {
      if (goes_on && absl::StrContains(chunk, "ADDED")) ++events_;
      return goes_on;
    };
    loop_.After(absl::ZeroDuration(), [=, this] {
      client_->Start({.path = "/api/v1/nodes",
                      .query = {{"watch", "true"}, {"resourceVersion", "0"}},
                      .timeout = timeout},
                     on_body,
                     [ended](const kube::ApiResult& result) { ended->set_value(result.status); });
    });
    return ended->get_future();
  }

  std::atomic<int> events_ = 0;
  kube::EventLoop loop_;
  std::optional<kube::ApiClient> client_;
};

TEST_F(Watches, OneThatGivesUpLeavesTheOthersOnItsConnectionRunning) {
  Watch(/*goes_on=*/true);
  for (int round = 1; round <= 20; ++round) {
    auto brief = Watch(/*goes_on=*/false);
    CreateNode(absl::StrCat("node-", round), "1");
    EXPECT_FALSE(brief.get().ok());
    ASSERT_TRUE(Eventually([&] { return events_ >= round; })) << round;
  }
}

TEST_F(Watches, OneThatTimesOutEndsTheConnectionWhichMayBeDead) {
  CreateNode("a", "1");
  auto patient = Watch(/*goes_on=*/true, absl::Hours(1));
  ASSERT_TRUE(Eventually([&] { return events_ == 1; }));
  EXPECT_THAT(Watch(/*goes_on=*/true, absl::Seconds(1)).get(),
              Fails(absl::StatusCode::kUnavailable, "timed out"));
  EXPECT_THAT(patient.get(), Fails(absl::StatusCode::kUnavailable, "timed out"));
  events_ = 0;
  Watch(/*goes_on=*/true);
  EXPECT_TRUE(Eventually([&] { return events_ == 1; }));
}

}  // namespace
}  // namespace plimsoll::test
