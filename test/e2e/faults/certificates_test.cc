// Certificates that change under running programs, and callers who are not allowed.

#include <array>
#include <filesystem>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "test/harness/matchers.h"
#include "test/harness/running_estimator.h"

namespace plimsoll::test {
namespace {

namespace fs = std::filesystem;

Arguments ExampleCluster() { return {"--snapshot=" + SourcePath("examples/cluster.yaml")}; }

// A Secret as the kubelet mounts it: each file is a link through "..data", which is swapped.
class MountedSecret {
 public:
  explicit MountedSecret(const Certificates& first) {
    Swap(first);
    for (const char* name : kNames) fs::create_symlink(absl::StrCat("..data/", name), Path(name));
  }

  std::string Path(const std::string& name) const { return dir_.Path(name); }
  client::ClientOptions Client() const {
    return {.tls = {Path("client.crt"), Path("client.key"), Path("ca.crt")},
            .timeout = absl::Minutes(1)};
  }
  Arguments ServerFlags() const {
    return {"--grpc-auth-cert-file=" + Path("server.crt"),
            "--grpc-auth-key-file=" + Path("server.key"),
            "--grpc-client-ca-file=" + Path("ca.crt")};
  }

  void Swap(const Certificates& next) {
    const std::string folder = absl::StrCat("..version-", ++version_);
    for (const char* name : kNames)
      dir_.Write(absl::StrCat(folder, "/", name), Contents(next.Path(name)));
    fs::create_directory_symlink(folder, Path("..next"));
    fs::rename(Path("..next"), Path("..data"));
  }
  void Overwrite(const std::string& name, const std::string& contents) const {
    dir_.Write(name, contents);
  }

 private:
  static constexpr std::array kNames = {"ca.crt", "client.crt", "client.key", "server.crt",
                                        "server.key"};
  TempDir dir_;
  int version_ = 0;
};

// With a handshake of its own.
absl::Status AskAnew(const RunningEstimator& estimator, client::ClientOptions options) {
  options.timeout = absl::Minutes(1);
  return client::Connect(estimator.address(), options).value()->ListClusters().status();
}

TEST(CertificateReload, AServerFollowsASwapAndNeverServesABrokenSet) {
  const Certificates first;
  const Certificates second;
  MountedSecret secret(first);
  const RunningEstimator estimator(ExampleCluster() + secret.ServerFlags());
  ASSERT_THAT(AskAnew(estimator, first.Client()), IsOk());
  EXPECT_GT(MetricIn(estimator.Get("/metrics").body,
                     absl::StrCat("plimsoll_certificate_expiry_timestamp_seconds{file=\"",
                                  secret.Path("server.crt"), "\"}")),
            static_cast<double>(absl::ToUnixSeconds(absl::Now() + absl::Hours(24 * 364))));

  const std::string next_ca = Contents(second.Path("ca.crt"));
  const struct {
    const char* file;
    std::string contents;
    const char* warning;
  } faults[] = {{"server.crt", Contents(second.Path("server.crt")), "is not the key of"},
                {"server.key", "", "holds no unencrypted PEM private key"},
                {"ca.crt", next_ca + next_ca.substr(0, 300), "cut short"}};
  for (const auto& fault : faults) {
    secret.Overwrite(fault.file, fault.contents);
    EXPECT_TRUE(Eventually([&] {
      EXPECT_THAT(AskAnew(estimator, first.Client()), IsOk());
      return estimator.process().Errors().find(fault.warning) != std::string::npos;
    }));
    EXPECT_THAT(AskAnew(estimator, first.Client()), IsOk());
  }

  secret.Swap(second);
  // The promised time. A slow machine only adds to it, so this cannot fail for that.
  absl::SleepFor(absl::Seconds(5));
  EXPECT_THAT(AskAnew(estimator, second.Client()), IsOk());
  client::ClientOptions old_client = first.Client();
  old_client.tls.ca = second.Path("ca.crt");
  EXPECT_FALSE(AskAnew(estimator, old_client).ok());
}

TEST(CertificateReload, AClientFollowsASwapAndKeepsItsSetWhileOneIsBroken) {
  const Certificates first;
  const Certificates second;
  MountedSecret secret(first);
  const RunningEstimator estimator(ExampleCluster() + second.ServerFlags());
  const auto client = client::Connect(estimator.address(), secret.Client()).value();
  EXPECT_FALSE(client->ListClusters().ok());
  secret.Swap(second);
  ASSERT_TRUE(Eventually([&] { return client->ListClusters().ok(); }));
  secret.Overwrite("client.crt", Contents(first.Path("client.crt")));
  // Long enough for the files to be read again.
  for (const absl::Time end = absl::Now() + absl::Seconds(2); absl::Now() < end;)
    ASSERT_THAT(client->ListClusters(), IsOk());
}

TEST(ClientNames, LetInOnlyTheCertificatesThatHaveOne) {
  const Certificates files;
  const Arguments mutual = ExampleCluster() + files.ServerFlags();
  const auto ask = [&](const std::string& names, const client::ClientOptions& as) {
    return AskAnew(RunningEstimator(mutual + Arguments{"--grpc-allowed-client-names=" + names}),
                   as);
  };
  EXPECT_THAT(ask("system:karmada, plimsoll-client", files.Client()), IsOk());
  EXPECT_THAT(ask("plimsoll", files.Client()),
              Fails(absl::StatusCode::kPermissionDenied, "allowed-client-names"));

  const client::ClientOptions by_uri{
      .tls = {files.Path("uri.crt"), files.Path("uri.key"), files.Path("ca.crt")}};
  ASSERT_EQ(RunToEnd({"openssl",
                      "req",
                      "-x509",
                      "-newkey",
                      "ec",
                      "-pkeyopt",
                      "ec_paramgen_curve:P-256",
                      "-noenc",
                      "-keyout",
                      by_uri.tls.key,
                      "-out",
                      by_uri.tls.certificate,
                      "-subj",
                      "/CN=other",
                      "-CA",
                      files.Path("ca.crt"),
                      "-CAkey",
                      files.Path("ca.key"),
                      "-addext",
                      "subjectAltName=URI:spiffe://fleet/scheduler"})
                .exit_code,
            0);
  EXPECT_THAT(ask("spiffe://fleet/scheduler", by_uri), IsOk());

  const Finished unchecked =
      RunToEnd(Arguments{ProgramPath("plimsoll-estimator"), "--cluster-name=a",
                         "--grpc-allowed-client-names=a"} +
               ExampleCluster());
  EXPECT_EQ(unchecked.exit_code, 2);
  EXPECT_THAT(unchecked.errors, testing::HasSubstr("needs --grpc-client-ca-file"));
}

}  // namespace
}  // namespace plimsoll::test
