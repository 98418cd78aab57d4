#include "kube/watch/json_store.h"
#include "kube/watch/list_watch.h"
#include "test/harness/matchers.h"
#include "test/harness/property.h"

namespace plimsoll::test {
namespace {

using kube::ApiJson;
using testing::ElementsAre;

// Its own `items` and `metadata` must not be taken for the list's.
ApiJson Thing(const std::string& name, const std::string& value, const std::string& version = "1") {
  return {{"metadata", {{"name", name}, {"resourceVersion", version}}},
          {"items", {{{"value", "inner"}}}},
          {"value", value}};
}

std::string PageOf(const std::vector<ApiJson>& items, const std::string& next = "") {
  return ApiJson{{"items", items}, {"metadata", {{"resourceVersion", "10"}, {"continue", next}}}}
      .dump();
}

std::string Line(const std::string& type, const ApiJson& object) {
  return ApiJson{{"type", type}, {"object", object}}.dump() + "\n";
}

struct Things {
  kube::ListWatch::Outcome Reply(absl::string_view body, size_t chunk = 1000) {
    watch.Begin();
    for (size_t at = 0; at < body.size() && watch.Receive(body.substr(at, chunk));) at += chunk;
    return watch.End({}, absl::ZeroDuration());
  }
  std::map<std::string, std::string> NextQuery() {
    const kube::ApiRequest request = watch.Begin();
    return {request.query.begin(), request.query.end()};
  }
  std::vector<std::string> Values() const {
    std::vector<std::string> values;
    for (const auto& value : store.All()) values.push_back(*value);
    return values;
  }

  kube::JsonStore<std::string> store{[](const ApiJson& object) {
    const std::string value = kube::TextAt(object, {"value"});
    return value.empty() ? std::nullopt : std::optional(value);
  }};
  kube::ListWatch watch{std::make_unique<kube::JsonCollection>("/things", store),
                        kube::ListFrom::kStorageInPages, /*seed=*/1};
};

PROPERTY(JsonWatch, FollowsPagesAndEventsHoweverTheyAreCut) {
  const auto chunk = static_cast<size_t>(Between(1, 300));
  Things things;
  things.Reply(PageOf({Thing("a", "1"), Thing("b", "2")}, "more"), chunk);
  RC_ASSERT(!things.store.HasSynced());
  RC_ASSERT(things.Values().empty());
  RC_ASSERT(things.Reply(PageOf({Thing("c", "3"), Thing("unwanted", "")}), chunk).listed);
  things.Reply(Line("ADDED", Thing("d", "two\nlines")) + Line("DELETED", Thing("a", "1")) +
                   Line("MODIFIED", Thing("b", "")) + Line("BOOKMARK", Thing("", "", "20")) +
                   Line("DELETED", Thing("c", "3", "21")).substr(0, 30),
               chunk);
  RC_ASSERT((things.Values() == std::vector<std::string>{"3", "two\nlines"}));
  RC_ASSERT(things.NextQuery()["resourceVersion"] == "20");
}

TEST(JsonWatch, ListsAgainInPagesAfterAStreamThatItCannotFollow) {
  for (const std::string& stream :
       {Line("ERROR", {{"code", 410}, {"message", "too old"}}), Line("ADDED", 7),
        Line("ADDED", {{"value", "x"}}), std::string("<html>\n")}) {
    Things things;
    things.Reply(PageOf({Thing("a", "1")}));
    EXPECT_FALSE(things.Reply(stream).problem.ok()) << stream;
    EXPECT_THAT(things.Values(), ElementsAre("1"));
    EXPECT_EQ(things.NextQuery()["limit"], "500");
    things.Reply(PageOf({Thing("b", "2")}));
    EXPECT_THAT(things.Values(), ElementsAre("2"));
  }
}

TEST(JsonWatch, NeverTakesPartOfAListForTheWhole) {
  const std::string page = PageOf({Thing("a", "1"), Thing("b", "2")});
  for (size_t size = 0; size < page.size(); ++size) {
    Things things;
    EXPECT_FALSE(things.Reply(page.substr(0, size)).problem.ok()) << size;
    things.Reply(PageOf({}));
    EXPECT_TRUE(things.store.HasSynced());
    EXPECT_THAT(things.Values(), ElementsAre());
  }
}

}  // namespace
}  // namespace plimsoll::test
