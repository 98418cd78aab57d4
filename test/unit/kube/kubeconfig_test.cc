#include "kube/api/kubeconfig.h"

#include <nlohmann/json.hpp>

#include "absl/strings/str_cat.h"
#include "kube/api/credentials.h"
#include "kube/api/kubeconfig_dir.h"
#include "test/harness/files.h"
#include "test/harness/matchers.h"

namespace plimsoll::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class Kubeconfig : public testing::Test {
 protected:
  absl::StatusOr<kube::Connection> Load(const std::string& cluster, const std::string& user) {
    return kube::LoadKubeconfig(
        {.path = dir_.Write(
             "conf/config",
             absl::StrCat(
                 "current-context: x\ncontexts: [{name: x, context: {cluster: c, user: u}}]\n",
                 "clusters: [{name: c, cluster: {", cluster, "}}]\n", "users: [{name: u, user: {",
                 user, "}}]\n"))});
  }

  absl::StatusOr<kube::Credentials> CredentialsOf(const std::string& user) {
    const auto connection = Load("server: 'https://api'", user);
    if (!connection.ok()) return connection.status();
    return kube::FetchCredentials(*connection, stop_.get_token());
  }

  absl::StatusOr<kube::Credentials> FromPlugin(const std::string& script) {
    dir_.WriteScript("conf/plugin", script);
    return CredentialsOf(
        "exec: {apiVersion: test/v1, command: ./plugin, args: ['a b'], env: [{name: WHO, value: "
        "me}],"
        " provideClusterInfo: true, interactiveMode: Never}");
  }

  TempDir dir_;
  std::stop_source stop_;
  ScopedVariable home_{"HOME", dir_.Path("home")};
  ScopedVariable no_list_{"KUBECONFIG", ""};
  ScopedVariable no_pod_{"KUBERNETES_SERVICE_HOST", ""};
};

TEST_F(Kubeconfig, TheFirstFileOfAListWinsAndPathsAreRelativeToTheirOwn) {
  dir_.Write("two/ca.crt", "the CA");
  const std::string one = dir_.Write("one/config", R"(
current-context: a
contexts: [{name: a, context: {cluster: a, user: u, namespace: shop}}]
users: [{name: u, user: {tokenFile: token}}])");
  const std::string two = dir_.Write("two/config", R"(
current-context: b
contexts: [{name: b, context: {cluster: b}}]
clusters:
- {name: a, cluster: {server: "https://a/prefix/", certificate-authority: ca.crt}}
- {name: b, cluster: {server: "b:443", certificate-authority-data: aW5saW5l}}
users: [{name: u, user: {token: loses}}])");
  const ScopedVariable list("KUBECONFIG", absl::StrCat(dir_.Path("missing"), "::", one, ":", two));

  const kube::Connection a = kube::LoadKubeconfig({}).value();
  EXPECT_EQ(a.cluster.server(), "https://a/prefix");
  EXPECT_EQ(a.cluster.certificate_authority_data(), "the CA");
  EXPECT_EQ(a.user.token_file(), dir_.Path("one/token"));
  EXPECT_EQ(a.user.token(), "");
  EXPECT_EQ(a.name_space, "shop");

  const kube::Connection b = kube::LoadKubeconfig({.context = "b"}).value();
  EXPECT_EQ(b.cluster.server(), "https://b:443");
  EXPECT_EQ(b.cluster.certificate_authority_data(), "inline");

  EXPECT_EQ(kube::LoadKubeconfig({.server = "https://c"}).value().cluster.server(), "https://c");
  EXPECT_THAT(kube::LoadKubeconfig({.context = "c"}), IsInvalid("no context \"c\""));
  EXPECT_THAT(kube::LoadKubeconfig({.path = one}), IsInvalid("no cluster \"a\""));
}

TEST_F(Kubeconfig, FallsBackToTheServiceAccountOnlyWithoutAnyConfig) {
  EXPECT_THAT(kube::LoadKubeconfig({}), IsInvalid("this is not a pod"));

  const ScopedVariable host("KUBERNETES_SERVICE_HOST", "::1");
  const ScopedVariable port("KUBERNETES_SERVICE_PORT", "443");
  dir_.Write("account/ca.crt", "the CA");
  kube::KubeconfigOptions options{.service_account_dir = dir_.Path("account")};
  EXPECT_EQ(kube::LoadKubeconfig(options).value().cluster.server(), "https://[::1]:443");
  EXPECT_EQ(kube::LoadKubeconfig(options).value().user.token_file(), dir_.Path("account/token"));

  dir_.Write("home/.kube/config",
             R"({current-context: a, contexts: [{name: a, context: {cluster: a}}],
      clusters: [{name: a, cluster: {server: "https://home"}}]})");
  EXPECT_EQ(kube::LoadKubeconfig(options).value().cluster.server(), "https://home");

  options.path = dir_.Write("empty", "");
  EXPECT_THAT(kube::LoadKubeconfig(options), IsInvalid("no current-context"));
  options.path = dir_.Path("missing");
  EXPECT_THAT(kube::LoadKubeconfig(options), Fails(absl::StatusCode::kNotFound, "missing"));
}

TEST_F(Kubeconfig, RefusesWhatCannotWork) {
  EXPECT_THAT(Load("", ""), IsInvalid("no server"));
  EXPECT_THAT(Load("server: 'file:///etc'", ""), IsInvalid("https://"));
  EXPECT_THAT(
      Load("server: a, insecure-skip-tls-verify: true, certificate-authority-data: YQ==", ""),
      IsInvalid("both"));
  EXPECT_THAT(CredentialsOf("client-certificate-data: YQ=="), IsInvalid("no client key"));
  EXPECT_THAT(CredentialsOf("auth-provider: {name: oidc}"), IsInvalid("use an exec plugin"));
}

TEST_F(Kubeconfig, GivesNoCredentialsToAServerWithoutTls) {
  EXPECT_EQ(Load("server: 'http://api'", "token: secret").value().user.token(), "");
}

TEST_F(Kubeconfig, ReadsEachKindOfCredential) {
  dir_.Write("conf/token", "from-file\r\n");
  dir_.Write("conf/key", "the key");
  EXPECT_EQ(CredentialsOf("token: abc").value().authorization, "Bearer abc");
  EXPECT_EQ(CredentialsOf("token: abc, tokenFile: token").value().authorization,
            "Bearer from-file");
  EXPECT_LT(CredentialsOf("tokenFile: token").value().expiry, absl::InfiniteFuture());
  EXPECT_EQ(CredentialsOf("username: a, password: b").value().authorization, "Basic YTpi");
  const kube::Credentials pair =
      CredentialsOf("client-certificate-data: YQ==, client-key: key").value();
  EXPECT_EQ(pair.certificate, "a");
  EXPECT_EQ(pair.key, "the key");
}

TEST_F(Kubeconfig, TellsAnExecPluginWhatTheProtocolPromises) {
  const kube::Credentials credentials = FromPlugin(R"(
printf %s "$KUBERNETES_EXEC_INFO" > "$0.info"
echo "{\"apiVersion\": \"test/v1\", \"status\": {\"token\": \"$WHO $1\",
       \"expirationTimestamp\": \"1970-01-01T00:01:00Z\"}}")")
                                            .value();
  EXPECT_EQ(credentials.authorization, "Bearer me a b");
  EXPECT_EQ(credentials.expiry, absl::FromUnixSeconds(60));
  auto info = nlohmann::json::parse(Contents(dir_.Path("conf/plugin.info")));
  EXPECT_EQ(info["kind"], "ExecCredential");
  EXPECT_EQ(info["spec"]["interactive"], false);
  EXPECT_EQ(info["spec"]["cluster"]["server"], "https://api");
}

TEST_F(Kubeconfig, SaysWhyAnExecPluginFailed) {
  constexpr auto kCode = absl::StatusCode::kUnauthenticated;
  EXPECT_THAT(FromPlugin("exit 3"), Fails(kCode, "exited with code 3"));
  EXPECT_THAT(FromPlugin(R"(echo '{"apiVersion": "test/v1"}')"), Fails(kCode, "neither a token"));
  EXPECT_THAT(FromPlugin("exec yes"), Fails(kCode, "was stopped"));
  EXPECT_THAT(CredentialsOf("exec: {command: no-such-plugin, installHint: Install the SDK}"),
              Fails(kCode, "is not installed. Install the SDK"));
  stop_.request_stop();
  EXPECT_THAT(FromPlugin("exec sleep 1000"), Fails(kCode, "was not run"));
}

TEST_F(Kubeconfig, NeverQuotesACredential) {
  for (const absl::Status& status :
       {CredentialsOf("token: \"secret\\nX-Header: 1\"").status(),
        CredentialsOf("client-key-data: 'secret!'").status(),
        CredentialsOf("token: [secret]").status(), FromPlugin("echo secret").status()}) {
    EXPECT_FALSE(status.ok());
    EXPECT_THAT(status.ToString(), Not(HasSubstr("secret")));
  }
}

TEST_F(Kubeconfig, ASecretInPlaceOfItsPathIsNotRepeated) {
  for (const char* user :
       {"tokenFile: hunter2", "client-certificate-data: eA==, client-key: hunter2"}) {
    const absl::Status status = CredentialsOf(user).status();
    EXPECT_THAT(status, Fails(absl::StatusCode::kNotFound, "cannot read the user's"));
    EXPECT_THAT(status.ToString(), Not(HasSubstr("hunter2")));
  }
}

TEST(KubeconfigDir, HasAClusterForEachKubeconfigAndNoneForWhatLiesBesideThem) {
  const TempDir dir;
  const std::string config = R"(
current-context: x
contexts: [{name: x, context: {cluster: c, user: u}}]
clusters: [{name: c, cluster: {server: "https://api", certificate-authority: ca.crt}}]
users: [{name: u, user: {tokenFile: ./token}}])";
  for (const char* name : {"plain", "a.kubeconfig", "eu.west.yaml", "twice", "twice.yml", ".hidden",
                           "plain~", "..data/plain"}) {
    dir.Write(name, config);
  }
  for (const char* name : {"ca.crt", "token", "stray-token", "stray.key"})
    dir.Write(name, "secret");
  dir.Write("empty", "");

  const kube::ClusterFiles files = kube::LoadKubeconfigDir(dir.Path("")).value();
  std::map<std::string, bool> usable;
  for (const auto& [name, file] : files) {
    usable[name] = file.connection.ok();
    EXPECT_THAT(file.connection.status().ToString(), Not(HasSubstr("secret")));
  }
  EXPECT_EQ(usable, (std::map<std::string, bool>{{"a", true},
                                                 {"empty", false},
                                                 {"eu.west", true},
                                                 {"plain", true},
                                                 {"stray-token", false},
                                                 {"twice", false}}));
  EXPECT_THAT(files.at("twice").connection, IsInvalid(R"("twice" and "twice.yml")"));
  EXPECT_THAT(kube::LoadKubeconfigDir(dir.Path("plain")).status().ToString(),
              HasSubstr("Not a directory"));
}

}  // namespace
}  // namespace plimsoll::test
