// Many clusters in one server, and `plimsoll fit --all-clusters`.

#include <httplib.h>
#include <sys/stat.h>

#include <csignal>
#include <filesystem>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "test/harness/control_plane_fixture.h"
#include "test/harness/matchers.h"

namespace plimsoll::test {
namespace {

namespace fs = std::filesystem;
using absl::StatusCode;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

// Takes connections, and never says a word on them.
class SilentServer {
 public:
  std::string Cluster() const { return absl::StrCat("server: 'https://127.0.0.1:", port_, "'"); }

 private:
  httplib::Server never_started_;
  int port_ = never_started_.bind_to_any_port("127.0.0.1");
};

class Fleet : public ControlPlaneTest {
 protected:
  using Files = std::map<std::string, std::string>;

  // As the kubelet updates a mounted Secret.
  void Mount(const Files& files) {
    const std::string version = absl::StrCat("..version-", ++versions_);
    fs::create_directory(secret_.Path(version));
    for (const auto& [name, contents] : files)
      secret_.Write(absl::StrCat(version, "/", name), contents);
    fs::create_symlink(version, secret_.Path("..data_tmp"));
    fs::rename(secret_.Path("..data_tmp"), secret_.Path("..data"));
    for (const auto& [name, contents] : files) {
      if (!fs::is_symlink(secret_.Path(name)))
        fs::create_symlink("..data/" + name, secret_.Path(name));
    }
  }

  void Serve(const Files& files) {
    Mount(files);
    estimator_.emplace(Arguments{"--cluster-name=", "--clusters-dir=" + secret_.Path("")});
    ASSERT_TRUE(estimator_->BecomesReady());
  }

  std::string Working() { return Contents(Kubeconfig()); }
  std::string Refusing() {
    return Contents(Kubeconfig("", absl::StrCat("server: 'https://127.0.0.1:", FreePort(), "'")));
  }

  absl::StatusOr<int> Cpus(const std::string& cluster) {
    return estimator_->Replicas("1", "", cluster);
  }
  bool ComesTo(const std::string& cluster, int cpus) {
    return Eventually([&] { return Cpus(cluster).value_or(-1) == cpus; });
  }
  std::string Metrics() { return estimator_->Get("/metrics").body; }

  static Finished FitAll(const Arguments& flags) {
    return RunToEnd(Arguments{ProgramPath("plimsoll"), "fit", "--cpu=1", "--all-clusters"} + flags);
  }

  TempDir secret_;
  int versions_ = 0;
  std::optional<RunningEstimator> estimator_;
};

TEST_F(Fleet, ARequirementMayBeOfEachClusterOrAnyOrTheirSum) {
  ControlPlane other;
  other.Start();
  CreateNode("a", "8");
  other.CreateNode("b", "3");
  const auto exit_code = [&](const std::string& where, int required) {
    return FitAll({"--clusters-dir=" + secret_.Path(""), "--require-in=" + where,
                   absl::StrCat("--require=", required)})
        .exit_code;
  };
  Files files = {{"large", Contents(Kubeconfig())}, {"small", Contents(other.Kubeconfig())}};
  Mount(files);
  for (const auto& [where, most] : {std::pair("each", 3), {"any", 8}, {"sum", 11}}) {
    EXPECT_EQ(exit_code(where, most), 0) << where;
    EXPECT_EQ(exit_code(where, most + 1), 1) << where;
  }
  EXPECT_EQ(exit_code("all", 1), 2);

  // An unknown cluster might make up for a lack, and is not needed otherwise.
  files["broken"] = "not a kubeconfig";
  Mount(files);
  EXPECT_EQ(exit_code("each", 1), 2);
  EXPECT_EQ(exit_code("sum", 11), 0);
  EXPECT_EQ(exit_code("sum", 12), 2);
}

TEST_F(Fleet, FollowsItsFolderAndRoutesCallsByName) {
  ControlPlane other;
  other.Start();
  CreateNode("a", "8");
  other.CreateNode("b", "3");
  const std::string elsewhere = Contents(other.Kubeconfig());
  Serve({{"east", Working()}, {"west.kubeconfig", elsewhere}});
  EXPECT_THAT(Cpus("east"), Gives(8));
  EXPECT_THAT(Cpus("west"), Gives(3));
  EXPECT_THAT(Cpus("west.kubeconfig"), Gives(3));
  EXPECT_THAT(Cpus("north"), Fails(StatusCode::kNotFound, "north"));
  EXPECT_THAT(Metrics(),
              HasSubstr(R"(cluster="west",result="success",type="MaxAvailableReplicas"} 2)"));
  CreatePod("p", "a", "1");
  EXPECT_TRUE(ComesTo("east", 7));
  EXPECT_THAT(Cpus("west"), Gives(3));

  Mount({{"east", elsewhere}, {"north", Working()}});
  EXPECT_TRUE(ComesTo("north", 7)) << "added";
  EXPECT_TRUE(ComesTo("east", 3)) << "changed";
  EXPECT_THAT(Cpus("west"), Fails(StatusCode::kNotFound, "west")) << "removed";
  EXPECT_THAT(Metrics(), Not(HasSubstr("west")));

  Mount({{"east", Refusing()}, {"north", Working()}});
  EXPECT_TRUE(Eventually([&] { return absl::IsUnavailable(Cpus("east").status()); }))
      << "the old address's counts say nothing of the new one";
  estimator_->process().Signal(SIGTERM);
  EXPECT_EQ(estimator_->process().Wait(), 0);
}

TEST_F(Fleet, NewCredentialsOrABrokenFileInterruptNoAnswer) {
  CreateNode("a", "8");
  Serve({{"east", Working()}});
  Mount({{"east", "clusters: [half written"}});
  EXPECT_TRUE(estimator_->Logs("cannot use this kubeconfig"));
  EXPECT_THAT(Metrics(), HasSubstr(R"(plimsoll_cluster_kubeconfig_invalid{cluster="east"} 1)"));
  CreatePod("p", "a", "1");
  EXPECT_TRUE(ComesTo("east", 7)) << "over the old connection";

  Mount({{"east", Contents(Kubeconfig("token: reader-token"))}});
  EXPECT_TRUE(estimator_->Logs("forbidden"));
  CreatePod("q", "a", "1");
  EXPECT_THAT(Cpus("east"), Gives(7)) << "from the last snapshot";
  Allow("reader", "nodes,pods");
  EXPECT_TRUE(ComesTo("east", 6));
  EXPECT_THAT(Metrics(), HasSubstr(R"(plimsoll_cluster_kubeconfig_invalid{cluster="east"} 0)"));
  EXPECT_THAT(estimator_->process().Errors(), Not(HasSubstr("-token")));
}

TEST_F(Fleet, ClustersThatFailHoldUpNoOtherAndShowAsUnknown) {
  CreateNode("a", "8");
  const SilentServer silent;
  const std::string stuck_plugin =
      "exec: {apiVersion: client.authentication.k8s.io/v1beta1, command: sleep, args: ['600']}";
  Serve({{"broken", "a: b: c"},
         {"good", Working()},
         {"refusing", Refusing()},
         {"silent", Contents(Kubeconfig("", silent.Cluster()))},
         {"stuck", Contents(Kubeconfig(stuck_plugin))}});
  EXPECT_THAT(Cpus("good"), Gives(8));
  EXPECT_THAT(Cpus("stuck"), Fails(StatusCode::kUnavailable, "has not answered"));

  const Arguments served = {"--estimator-address", estimator_->address()};
  const Finished table = FitAll(served);
  EXPECT_EQ(table.exit_code, 2);
  EXPECT_THAT(table.output, ContainsRegex("\ngood +8 +yes +free cpu\n"));
  EXPECT_THAT(table.output, ContainsRegex("\nbroken +unknown [^\n]*line 1"));
  EXPECT_THAT(table.output, ContainsRegex("\nrefusing +unknown [^\n]*connect"));
  EXPECT_THAT(table.output, ContainsRegex("\nsilent +unknown "));
  auto items = nlohmann::json::parse(FitAll(served + Arguments{"-ojson"}).output)["items"];
  ASSERT_EQ(items.size(), 5U);
  EXPECT_EQ(items[1]["cluster"], "good");
  EXPECT_EQ(items[1]["replicas"], 8);
  EXPECT_TRUE(items[2].at("replicas").is_null());
  EXPECT_THAT(items[2]["error"], HasSubstr("connect"));

  Mount({{"good", Working()}});
  EXPECT_TRUE(Eventually([&] { return FitAll(served).exit_code == 0; }));
  EXPECT_EQ(FitAll(served + Arguments{"--require=9"}).exit_code, 1);
}

TEST_F(Fleet, AClusterCostsNoThreadAndOneConnection) {
  constexpr int kMore = 30;
  CreateNode("a", "8");
  Files files = {{"first", Working()}};
  Serve(files);
  const Process& process = estimator_->process();
  const int64_t threads = process.Status("Threads");
  const int64_t open_files = process.OpenFiles();
  for (int i = 0; i < kMore; ++i) files[absl::StrCat("more-", i)] = files["first"];
  Mount(files);
  EXPECT_TRUE(estimator_->Logs("cluster=\"more-0\" nodes"));
  CreatePod("p", "a", "1");
  for (const auto& [name, contents] : files) EXPECT_TRUE(ComesTo(name, 7)) << name;
  // gRPC's own threads and sockets come and go. libcurl keeps two more sockets for each cluster.
  constexpr int kSlack = 10;
  EXPECT_LT(process.Status("Threads"), threads + kSlack);
  EXPECT_LT(process.OpenFiles(), open_files + int64_t{3} * kMore + kSlack);

  Mount({{"first", files["first"]}});
  EXPECT_TRUE(Eventually([&] { return process.OpenFiles() < open_files + kSlack; }));
}

TEST_F(Fleet, TheCliAsksAFolderOrEveryContextWithNoServer) {
  CreateNode("a", "8");
  Mount({{"good.yaml", Working()}, {"refusing", Refusing()}});
  const Finished folder = FitAll({"--clusters-dir", secret_.Path(""), "--explain"});
  EXPECT_EQ(folder.exit_code, 2);
  EXPECT_THAT(folder.output, ContainsRegex("\ngood +8 [^\n]*\nrefusing +unknown [^\n]*connect"));
  EXPECT_THAT(folder.output, HasSubstr("\nCluster good\nPod in default: 8 more replicas fit"));

  const ScopedVariable config(
      "KUBECONFIG", Kubeconfig() + ":" +
                        dir().Write("other", absl::StrReplaceAll(Refusing(), {{"test", "old"}})));
  EXPECT_THAT(FitAll({}).output, ContainsRegex("\nold +unknown [^\n]*\ntest +8 "));
}

TEST(FleetFolder, MustExistButMayBeEmpty) {
  const TempDir dir;
  const Finished missing =
      RunToEnd({ProgramPath("plimsoll-estimator"), "--clusters-dir", dir.Path("none")});
  EXPECT_EQ(missing.exit_code, 1);
  EXPECT_THAT(missing.errors, HasSubstr("No such file"));
  const RunningEstimator empty({"--cluster-name=", "--clusters-dir", dir.Path("")});
  EXPECT_TRUE(empty.BecomesReady());
  EXPECT_TRUE(empty.Logs("holds no kubeconfig"));
}

TEST_F(Fleet, ATokenFileThatHangsHoldsUpNoOtherCluster) {
  CreateNode("a", "8");
  const std::string pipe = dir().Path("token");
  ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
  Mount({{"east", Contents(Kubeconfig("tokenFile: " + pipe))}, {"west", Working()}});
  estimator_.emplace(Arguments{"--cluster-name=", "--clusters-dir=" + secret_.Path("")});
  EXPECT_TRUE(ComesTo("west", 8));
  CreateNode("b", "2");
  EXPECT_TRUE(ComesTo("west", 10));
  estimator_->process().Signal(SIGTERM);
  EXPECT_EQ(estimator_->process().Wait(), 0);
}

TEST_F(Fleet, AtMostEightExecPluginsRunAtOnce) {
  CreateNode("a", "8");
  // Each notes how many run beside it, and the first ones wait until there are eight.
  const std::string plugin = dir().WriteScript("plugin", R"sh(
mkdir -p "$0.running/$1"
until [ -e "$0.full" ]; do
  [ "$(ls "$0.running" | wc -l)" -ge 8 ] && sleep 0.5 && touch "$0.full"
  sleep 0.05
done
ls "$0.running" | wc -l >> "$0.counts"
sleep 0.2
rmdir "$0.running/$1"
echo '{"apiVersion": "test/v1", "kind": "ExecCredential", "status": {"token": "admin-token"}}')sh");
  Files files;
  for (int i = 0; i < 12; ++i) {
    files[absl::StrCat("c", i)] = Contents(Kubeconfig(
        absl::StrCat("exec: {apiVersion: test/v1, command: ", plugin, ", args: [c", i, "]}")));
  }
  Serve(files);
  for (const auto& [name, contents] : files) EXPECT_TRUE(ComesTo(name, 8)) << name;
  EXPECT_THAT(Contents(plugin + ".counts"), testing::MatchesRegex("([1-8]\n)+"));
}

}  // namespace
}  // namespace plimsoll::test
