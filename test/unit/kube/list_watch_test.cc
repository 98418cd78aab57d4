#include "kube/watch/list_watch.h"

#include <map>

#include "kube/watch/kind_collection.h"
#include "kube/watch/state_sink.h"
#include "proto/k8s/core.pb.h"
#include "test/harness/builders.h"
#include "test/harness/matchers.h"
#include "test/harness/property.h"

namespace plimsoll::test {
namespace {

using kube::ApiResult;
using kube::FailureFrom;

std::string Wrapped(const google::protobuf::Message& message) {
  k8s::Envelope envelope;
  envelope.set_payload(message.SerializeAsString());
  return std::string("k8s\0", 4) + envelope.SerializeAsString();
}

// Its name is its number of pod slots.
k8s::Node NodeMessage(const std::string& slots, const std::string& version = "") {
  k8s::Node node;
  node.mutable_metadata()->set_name(slots);
  node.mutable_metadata()->set_resource_version(version);
  (*node.mutable_status()->mutable_allocatable())["pods"].set_string(slots);
  return node;
}

std::string Page(const std::string& node, const std::string& next = "") {
  k8s::List list;
  list.mutable_metadata()->set_resource_version("10");
  list.mutable_metadata()->set_continue_token(next);
  list.add_items(NodeMessage(node).SerializeAsString());
  return Wrapped(list);
}

std::string Frame(const std::string& type, const google::protobuf::Message& object) {
  k8s::WatchEvent event;
  event.set_type(type);
  event.mutable_object()->set_raw(Wrapped(object));
  const std::string bytes = event.SerializeAsString();
  return std::string{0, 0, static_cast<char>(bytes.size() >> 8), static_cast<char>(bytes.size())} +
         bytes;
}

std::string ErrorFrame(int code, int retry_after = 0) {
  k8s::Status status;
  status.set_code(code);
  status.mutable_details()->set_retry_after_seconds(retry_after);
  return Frame("ERROR", status);
}

struct Follower {
  explicit Follower(Kind kind = Kind::kNode, kube::ListFrom source = kube::ListFrom::kCache)
      : watch(std::make_unique<kube::KindCollection>(kind, cluster), source, /*seed=*/1) {}

  kube::ListWatch::Outcome Reply(const std::string& body, const ApiResult& end = {}) {
    watch.Begin();
    watch.Receive(body);
    return watch.End(end, absl::ZeroDuration());
  }
  std::map<std::string, std::string> NextQuery() {
    const kube::ApiRequest request = watch.Begin();
    return {request.query.begin(), request.query.end()};
  }
  bool ListsFromTheStart() {
    return !NextQuery().contains("watch") && !NextQuery().contains("continue");
  }
  int Slots() { return Replicas(*cluster.Publish(), ""); }

  kube::StateSink cluster;
  kube::ListWatch watch;
};

TEST(ListWatch, PagesThenWatchesFromTheListsVersion) {
  Follower nodes;
  EXPECT_FALSE(nodes.Reply(Page("1", "more")).listed);
  EXPECT_EQ(nodes.Slots(), 0);
  EXPECT_EQ(nodes.NextQuery()["continue"], "more");
  EXPECT_TRUE(nodes.Reply(Page("2")).listed);
  EXPECT_EQ(nodes.Slots(), 3);
  EXPECT_EQ(nodes.NextQuery()["resourceVersion"], "10");
  EXPECT_EQ(nodes.NextQuery()["allowWatchBookmarks"], "true");
}

using Query = std::map<std::string, std::string>;

TEST(ListWatch, ListsFromTheCacheButNeverFromBeforeWhatItHasSeen) {
  Follower nodes;
  const Query first = {{"resourceVersion", "0"}, {"limit", "500"}};
  EXPECT_EQ(nodes.NextQuery(), first);
  for (const ApiResult& no_fault_of_the_cache :
       {ApiResult{absl::UnavailableError("refused")}, FailureFrom(429, ""), FailureFrom(401, "")}) {
    nodes.Reply("", no_fault_of_the_cache);
    EXPECT_EQ(nodes.NextQuery(), first);
  }
  nodes.Reply(Page("1"));
  nodes.Reply(Frame("BOOKMARK", NodeMessage("", "20")) + ErrorFrame(410));
  EXPECT_EQ(nodes.NextQuery(),
            (Query{{"resourceVersion", "20"}, {"resourceVersionMatch", "NotOlderThan"}}));

  const Query from_storage = {{"limit", "500"}};
  nodes.Reply("", FailureFrom(504, ""));
  EXPECT_EQ(nodes.NextQuery(), from_storage);
  EXPECT_EQ(Follower(Kind::kNode, kube::ListFrom::kStorage).NextQuery(), from_storage);
}

TEST(ListWatch, KeepsPagingWhereTheServerHasNoCache) {
  Follower nodes;
  nodes.Reply(Page("1", "more"));
  EXPECT_EQ(nodes.NextQuery(), (Query{{"continue", "more"}, {"limit", "500"}}));
  nodes.Reply(Page("2"));
  nodes.Reply(ErrorFrame(410));
  EXPECT_EQ(nodes.NextQuery()["limit"], "500");
}

// With the fields that a real envelope has before and after the list.
std::string LongPage(int64_t nodes) {
  k8s::List list;
  list.mutable_metadata()->set_resource_version("10");
  for (int i = 1; i <= nodes; ++i)
    list.add_items(NodeMessage(std::to_string(i)).SerializeAsString());
  return Wrapped(list).insert(4, "\x0a\x02v1") + std::string("\x1a\0\x22\0", 4);
}

TEST(ListWatch, NeverTakesPartOfAPageForTheWhole) {
  const std::string page = LongPage(8);
  for (size_t size = 0; size < page.size() - 4; ++size)
    EXPECT_FALSE(Follower().Reply(page.substr(0, size)).problem.ok()) << size;
  EXPECT_TRUE(Follower().Reply(page).listed);
}

TEST(ListWatch, RefusesAHugeItemBeforeItArrives) {
  Follower nodes;
  nodes.watch.Begin();
  EXPECT_FALSE(
      nodes.watch.Receive(std::string("k8s\0", 4) + "\x12\xff\xff\xff\x7f\x12\xff\xff\xff\x3f"));
}

PROPERTY(ListWatch, AnyCutsInAPageGiveTheSameState) {
  Follower nodes;
  const int64_t count = Between(0, 20);
  const std::string page = LongPage(count);
  nodes.watch.Begin();
  for (absl::string_view rest = page; !rest.empty();) {
    const absl::string_view chunk = rest.substr(0, Between(1, OneOf({3, 200})));
    RC_ASSERT(nodes.watch.Receive(chunk));
    rest.remove_prefix(chunk.size());
  }
  RC_ASSERT(nodes.watch.End({}, absl::ZeroDuration()).listed);
  RC_ASSERT(nodes.Slots() == count * (count + 1) / 2);
}

TEST(ListWatch, ResumesFromTheLastWholeEventOrBookmark) {
  Follower nodes;
  nodes.Reply(Page("1"));
  const auto timed_out = nodes.Reply(Frame("ADDED", NodeMessage("2", "11")) +
                                     Frame("DELETED", NodeMessage("1", "12")) +
                                     Frame("BOOKMARK", NodeMessage("", "20")));
  EXPECT_EQ(timed_out.wait, absl::ZeroDuration());
  EXPECT_EQ(nodes.Slots(), 2);
  EXPECT_EQ(nodes.NextQuery()["resourceVersion"], "20");

  const std::string frame = Frame("ADDED", NodeMessage("4", "21"));
  EXPECT_GT(nodes.Reply(frame.substr(0, 9), {absl::UnavailableError("reset")}).wait,
            absl::ZeroDuration());
  EXPECT_EQ(nodes.NextQuery()["resourceVersion"], "20");
  nodes.Reply(frame);
  EXPECT_EQ(nodes.Slots(), 6);
}

TEST(ListWatch, RelistsWhenEventsMayBeLostAndKeepsAnsweringMeanwhile) {
  const std::pair<std::string, ApiResult> endings[] = {
      {ErrorFrame(410), {}},        {ErrorFrame(504), {}},
      {"", FailureFrom(410, "")},   {"", FailureFrom(403, "")},
      {R"({"type": "ADDED"})", {}}, {Frame("ADDED", NodeMessage("no quantity", "11")), {}},
  };
  for (const auto& [body, end] : endings) {
    Follower nodes;
    nodes.Reply(Page("1"));
    EXPECT_FALSE(nodes.Reply(body, end).problem.ok());
    ASSERT_TRUE(nodes.ListsFromTheStart()) << body;
    nodes.Reply(Page("2", "more"));
    EXPECT_EQ(nodes.Slots(), 1);
    nodes.Reply(Page("4"));
    EXPECT_EQ(nodes.Slots(), 6);
  }
}

TEST(ListWatch, DropsAListThatBreaksOff) {
  const std::pair<std::string, ApiResult> endings[] = {{"", FailureFrom(410, "")},
                                                       {Page("8").substr(0, 9), {}},
                                                       {"<html>", {}},
                                                       {std::string("k8s\0", 4), {}}};
  for (const auto& [body, end] : endings) {
    Follower nodes;
    nodes.Reply(Page("1", "more"));
    EXPECT_FALSE(nodes.Reply(body, end).problem.ok());
    EXPECT_TRUE(nodes.ListsFromTheStart());
    nodes.Reply(Page("2"));
    EXPECT_EQ(nodes.Slots(), 2);
  }
}

TEST(ListWatch, WaitsAsLongAsABusyServerAsksAndKeepsItsPlace) {
  Follower nodes;
  nodes.Reply(Page("1", "more"));
  EXPECT_GE(nodes.Reply("", {FailureFrom(429, "").status, absl::Seconds(40)}).wait,
            absl::Seconds(40));
  EXPECT_EQ(nodes.NextQuery()["continue"], "more");
  nodes.Reply(Page("2"));
  EXPECT_EQ(nodes.Slots(), 3);
  EXPECT_GE(nodes.Reply(ErrorFrame(429, 50)).wait, absl::Seconds(50));
  EXPECT_EQ(nodes.NextQuery()["resourceVersion"], "10");
}

TEST(ListWatch, BacksOffUntilAWatchWorks) {
  Follower nodes;
  absl::Duration wait;
  for (int round = 0; round < 10; ++round) {
    nodes.Reply(Page("1"));
    wait = nodes.Reply(ErrorFrame(410)).wait;
  }
  EXPECT_GE(wait, absl::Seconds(8));
  EXPECT_LE(wait, absl::Seconds(16));
  nodes.Reply(Page("1"));
  EXPECT_GE(nodes.Reply("").wait, absl::Seconds(8)) << "a watch that closes at once has not worked";
  EXPECT_LE(nodes.Reply(Frame("BOOKMARK", NodeMessage("", "20")) + ErrorFrame(410)).wait,
            absl::Milliseconds(500));
}

TEST(ListWatch, DoesWithoutAForbiddenKindUnlessItIsEssential) {
  Follower quotas(Kind::kResourceQuota);
  EXPECT_FALSE(quotas.Reply("", FailureFrom(500, "")).hidden);
  EXPECT_TRUE(quotas.Reply("", FailureFrom(403, "")).hidden);
  EXPECT_TRUE(quotas.cluster.Publish()->Hides(Kind::kResourceQuota));
  quotas.Reply(Page("1"));
  EXPECT_FALSE(quotas.cluster.Publish()->Hides(Kind::kResourceQuota));

  EXPECT_FALSE(Follower(Kind::kPod).Reply("", FailureFrom(403, "")).hidden);
}

PROPERTY(ListWatch, AnyCutsInTheStreamGiveTheSameState) {
  Follower nodes;
  nodes.Reply(Page("0"));
  const int64_t count = Between(1, 20);
  std::string stream;
  for (int i = 1; i <= count; ++i) stream += Frame("ADDED", NodeMessage(std::to_string(i), "11"));
  for (absl::string_view rest = stream; !rest.empty();) {
    const absl::string_view chunk = rest.substr(0, Between(1, OneOf({3, 200})));
    RC_ASSERT(nodes.watch.Receive(chunk));
    rest.remove_prefix(chunk.size());
  }
  RC_ASSERT(nodes.Slots() == count * (count + 1) / 2);
}

TEST(Pacing, ABurstGoesAtOnceAndTheRestAtTheRate) {
  kube::RateLimiter limiter(/*qps=*/4, /*burst=*/2);
  auto now = std::chrono::steady_clock::time_point() + std::chrono::hours(1);
  for (int round = 0; round < 2; ++round, now += std::chrono::hours(1)) {
    for (const int want_millis : {0, 0, 250, 500}) {
      EXPECT_EQ(limiter.Reserve(now), absl::Milliseconds(want_millis));
    }
  }
  EXPECT_EQ(kube::RateLimiter(-1, 0).Reserve(now), absl::ZeroDuration());
}

TEST(Pacing, ProcessesBackOffAtDifferentTimes) {
  EXPECT_NE(kube::Backoff(1).Next(), kube::Backoff(2).Next());
}

}  // namespace
}  // namespace plimsoll::test
