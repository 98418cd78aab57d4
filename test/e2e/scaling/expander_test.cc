// Calls as Cluster Autoscaler makes them, written field by field without this project's .proto.

#include <google/protobuf/unknown_field_set.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/security/credentials.h>

#include <future>
#include <thread>

#include "kube/files/bind.h"
#include "proto/k8s/core.pb.h"
#include "proto/k8s/pod.pb.h"
#include "test/harness/manifests.h"
#include "test/harness/matchers.h"
#include "test/harness/running_estimator.h"

namespace plimsoll::test {
namespace {

using google::protobuf::UnknownFieldSet;
using nlohmann::json;
using testing::ElementsAre;

constexpr const char* kBestOptions = "/grpcplugin.Expander/BestOptions";

std::string Field(int number, const std::string& value) {
  UnknownFieldSet fields;
  fields.AddLengthDelimited(number, value);
  std::string bytes;
  fields.SerializeToString(&bytes);
  return bytes;
}

template <typename Message>
std::string Encoded(const json& manifest) {
  Message message;
  EXPECT_THAT(kube::BindJson(manifest, message), IsOk());
  return message.SerializeAsString();
}

struct Form {
  bool embedded = false;
  bool bytes = true;
};

// An option for `pods` pods of 2 CPUs, with its template.
std::string OptionFor(const std::string& id, int cpus, int pods, Form form = {},
                      size_t padding = 0) {
  const std::string pod = Encoded<k8s::Pod>(
      With(PodManifest("web", "web", "2"),
           json{{"metadata", {{"annotations", {{"padding", std::string(padding, 'x')}}}}}}.dump()));
  const std::string entry =
      Field(1, id) + Field(2, Encoded<k8s::Node>(NodeManifest("template", id, cpus)));
  std::string option = Field(1, id) + Field(3, "debug");
  for (int i = 0; i < pods; ++i)
    absl::StrAppend(&option, form.embedded ? Field(4, pod) : "", form.bytes ? Field(5, pod) : "");
  return absl::StrCat(Field(1, option), form.embedded ? Field(2, entry) : "",
                      form.bytes ? Field(3, entry) : "");
}

class Expander : public testing::Test {
 protected:
  void Serve(const std::vector<json>& objects, const Arguments& flags = {}) {
    ServeWith(Arguments{"--snapshot", dir_.Write("dump", DumpOf(objects))} + flags);
  }

  void ServeWith(const Arguments& flags) {
    estimator_.emplace(
        certificates_.ServerFlags() + flags +
        Arguments{"--expander-bind-address", address_, "--scheduler-estimator-timeout=1m"});
    estimator_->CallAs({.tls = {.ca = certificates_.Path("ca.crt")}}, address_);
  }

  std::vector<std::string> Best(const std::string& request) {
    UnknownFieldSet reply;
    EXPECT_TRUE(reply.ParseFromString(estimator_->Exchange(kBestOptions, request).value()));
    std::vector<std::string> ids;
    for (int i = 0; i < reply.field_count(); ++i) {
      UnknownFieldSet option;
      EXPECT_TRUE(option.ParseFromString(reply.field(i).length_delimited()));
      ids.emplace_back(option.field(0).length_delimited());
    }
    return ids;
  }

  TempDir dir_;
  Certificates certificates_;
  const std::string address_ = absl::StrCat("127.0.0.1:", FreePort());
  std::optional<RunningEstimator> estimator_;
};

TEST_F(Expander, RepacksWithTheClustersDaemonSetsInEveryForm) {
  Serve({NodeManifest("n", "old", 64)});
  EXPECT_THAT(Best(OptionFor("four", 4, 4) + OptionFor("five", 5, 4)), ElementsAre("four"));
  EXPECT_THAT(Best(OptionFor("four", 4, 4) + OptionFor("five", 5, 4) + OptionFor("eight", 8, 4)),
              ElementsAre("four", "eight"));
  Serve({NodeManifest("n", "old", 64), DaemonSetManifest("agent", "1")});
  for (const Form form : {Form{true, false}, Form{true, true}, Form{false, true}})
    EXPECT_THAT(Best(OptionFor("four", 4, 4, form) + OptionFor("five", 5, 4, form) +
                     OptionFor("two", 2, 4, form)),
                ElementsAre("five"));
}

TEST_F(Expander, FollowsItsFlags) {
  const std::string request = OptionFor("four", 4, 4) + OptionFor("nine", 9, 4);
  Serve({NodeManifest("n", "old", 1)}, {"--expander=least-nodes"});
  EXPECT_THAT(Best(request), ElementsAre("nine"));
  const json groups = {{"nodeGroups",
                        {With(GroupManifest("four", 4), R"({"hourlyPrice": 2})"),
                         With(GroupManifest("nine", 9), R"({"hourlyPrice": 3})")}}};
  Serve({NodeManifest("n", "old", 1)},
        {"--expander=priority,price", "--node-groups", dir_.Write("groups", groups.dump())});
  EXPECT_THAT(Best(request), ElementsAre("nine"));
}

TEST_F(Expander, KeepsEveryOptionWhenUnsure) {
  const std::string good = OptionFor("four", 4, 4) + OptionFor("five", 5, 4);
  Serve({NodeManifest("n", "old", 1)});
  EXPECT_THAT(Best(good + Field(1, Field(1, "no template"))),
              ElementsAre("four", "five", "no template"));
  EXPECT_THAT(Best(good + Field(3, Field(1, "five") + Field(2, "\xff\xff"))),
              ElementsAre("four", "five"));
  EXPECT_THAT(Best(good + OptionFor("no pods", 4, 0)), ElementsAre("four", "five", "no pods"));
  EXPECT_THAT(Best(OptionFor("tiny", 1, 4) + OptionFor("also tiny", 1, 4)),
              ElementsAre("tiny", "also tiny"));
  EXPECT_TRUE(estimator_->Logs("keeping every option"));

  ServeWith(
      {"--kubeconfig",
       dir_.Write("config",
                  absl::StrCat("{current-context: c, contexts: [{name: c, context: {cluster: c}}], "
                               "clusters: [{name: c, cluster: {server: 'http://127.0.0.1:",
                               FreePort(), "'}}]}"))});
  EXPECT_THAT(Best(good), ElementsAre("four", "five"));
}

TEST_F(Expander, TakesARequestOfOver64MiB) {
  Serve({NodeManifest("n", "old", 1)});
  const std::string request =
      OptionFor("four", 4, 4096, {}, 8192) + OptionFor("five", 5, 4096, {}, 8192);
  ASSERT_GT(request.size(), 64 << 20);
  EXPECT_THAT(Best(request), ElementsAre("four"));
}

TEST_F(Expander, StrangersCannotMakeItHoldHalfAGigabyte) {
  Serve({NodeManifest("n", "old", 1)});
  const std::string good = OptionFor("four", 4, 4) + OptionFor("five", 5, 4);
  const std::string third = Field(1, Field(3, std::string(40 << 20, 'x')));
  const std::string huge = absl::StrCat(good, third, third, third);
  const int64_t idle_kib = estimator_->process().Status("VmHWM");
  std::vector<std::jthread> strangers(8);
  for (std::jthread& stranger : strangers) {
    stranger = std::jthread([&] {
      grpc::ChannelArguments own_connection;
      own_connection.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
      own_connection.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
      grpc::GenericStub stub(grpc::CreateCustomChannel(
          address_, grpc::SslCredentials({Contents(certificates_.Path("ca.crt"))}),
          own_connection));
      const grpc::Slice bytes(huge.data(), huge.size(), grpc::Slice::STATIC_SLICE);
      const grpc::ByteBuffer request(&bytes, 1);
      grpc::ClientContext context;
      grpc::ByteBuffer reply;
      std::promise<void> ended;
      stub.UnaryCall(&context, kBestOptions, {}, &request, &reply,
                     [&](const grpc::Status& /*any*/) { ended.set_value(); });
      ended.get_future().wait();
    });
  }
  strangers.clear();
  // A call is reset for as long as gRPC still holds the buffers of those before it.
  EXPECT_TRUE(Eventually([&] { return estimator_->Exchange(kBestOptions, huge).ok(); }));
  const std::string one_piece = Field(1, Field(3, std::string(120 << 20, 'x')));
  EXPECT_TRUE(Eventually([&] {
    return testing::Value(estimator_->Exchange(kBestOptions, one_piece),
                          IsInvalid("cannot decode"));
  }));
  const int64_t grown_kib = estimator_->process().Status("VmHWM") - idle_kib;
  std::cout << "it grew by " << grown_kib / 1024 << " MiB\n";
  EXPECT_LT(grown_kib, 448 << 10);
  EXPECT_THAT(Best(good), ElementsAre("four"));
}

TEST_F(Expander, DoesNotDecodeWhatWouldSwell) {
  Serve({NodeManifest("n", "old", 1)});
  constexpr size_t kSize = 32 << 20;
  const auto many_empty = [](int number) {
    std::string fields = Field(number, "");
    while (fields.size() < kSize) fields += fields;
    return fields;
  };
  const std::string good = OptionFor("four", 4, 4) + OptionFor("five", 5, 4);
  const int64_t idle_kib = estimator_->process().Status("VmHWM");

  // Options, an option's pods, and unknown fields.
  for (const std::string& parts : {many_empty(1), Field(1, many_empty(5)), many_empty(9)}) {
    EXPECT_THAT(estimator_->Exchange(kBestOptions, good + parts),
                Fails(absl::StatusCode::kResourceExhausted, "too many parts"));
  }
  // A pod's containers, and a node's taints.
  EXPECT_THAT(Best(good + Field(1, Field(1, "four") + Field(5, Field(2, many_empty(2))))),
              ElementsAre("four", "five", "four"));
  EXPECT_THAT(Best(good + Field(3, Field(1, "five") + Field(2, Field(2, many_empty(5))))),
              ElementsAre("four", "five"));
  EXPECT_LT(estimator_->process().Status("VmHWM") - idle_kib, 10 * kSize / 1024);

  EXPECT_THAT(estimator_->Exchange(kBestOptions, "\xff"), IsInvalid("cannot decode"));
  EXPECT_THAT(Best(good), ElementsAre("four"));
}

TEST_F(Expander, ItsListenerServesNothingElseAndNoOtherServesIt) {
  Serve({NodeManifest("n", "old", 1)});
  for (const char* path : {"/plimsoll.v1.Estimator/ListClusters", "/grpc.health.v1.Health/Check",
                           "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo"})
    EXPECT_EQ(estimator_->Exchange(path, "").status().code(), absl::StatusCode::kUnimplemented)
        << path;
  estimator_->CallAs(certificates_.Client());
  EXPECT_EQ(estimator_->Exchange(kBestOptions, "").status().code(),
            absl::StatusCode::kUnimplemented);

  const Finished plain = RunToEnd({ProgramPath("plimsoll-estimator"), "--cluster-name=c",
                                   "--snapshot=-", "--expander-bind-address=127.0.0.1:0"});
  EXPECT_EQ(plain.exit_code, 2);
  EXPECT_THAT(plain.errors, testing::HasSubstr("insists on TLS"));
}

}  // namespace
}  // namespace plimsoll::test
