#include <nlohmann/json.hpp>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "kube/files/tree_builder.h"
#include "kube/files/yaml_reader.h"
#include "proto/k8s/pod.pb.h"
#include "test/harness/matchers.h"
#include "test/harness/property.h"

namespace plimsoll::test {
namespace {

using nlohmann::json;

json JsonOf(const kube::YamlNode& tree) {
  using Type = kube::YamlNode::Type;
  if (tree.type == Type::kNull) return nullptr;
  if (tree.type == Type::kScalar)
    return tree.is_plain ? json::parse(tree.text) : json(std::string(tree.text));
  json value = tree.type == Type::kMapping ? json::object() : json::array();
  for (const kube::YamlNode* item : tree.items) value.push_back(JsonOf(*item));
  for (const auto& [key, child] : tree.fields) value[std::string(key)] = JsonOf(*child);
  return value;
}

absl::StatusOr<json> VisitsIn(const std::string& text) {
  json visits = json::array();
  absl::Status status = kube::ReadYamlText(
      text,
      [&](const kube::YamlNode& value, const kube::YamlNode* /*list*/) {
        visits.push_back(JsonOf(value));
        return absl::OkStatus();
      },
      kube::Dialect::kKubectl);
  if (!status.ok()) return status;
  return visits;
}

std::string AnyJsonText() {
  std::string text;
  for (int64_t i = Between(0, 5); i > 0; --i)
    text += OneOf<const char*>(
        {"a", "eight by", "\"", "\\", "\n", "\x01", "\x7f", "é", "😀", "\u0092", "# :"});
  return text;
}

json AnyJson(int depth) {
  switch (Between(depth > 0 ? 0 : 2, 4)) {
    case 0:
      return {{AnyJsonText(), AnyJson(depth - 1)}, {"b", AnyJson(depth - 1)}};
    case 1:
      return json::array({AnyJson(depth - 1), json::array()});
    case 2:
      return AnyJsonText();
    default:
      return OneOf<json>({nullptr, true, -12, 1.5e30});
  }
}

// The padding moves the end of the reader's window through the values.
PROPERTY(JsonReader, ReadsWhatAnotherLibraryWrites) {
  const json first = {{"a", std::string((128 << 10) - Between(0, 200), 'x')}, {"b", AnyJson(3)}};
  const json documents = json::array({{{"a", AnyJson(3)}}, json::object(), first});
  std::string text;
  for (const json& document : documents)
    text +=
        document.dump(OneOf({-1, 1, 4}), ' ', /*ensure_ascii=*/Maybe()) + OneOf({"", "\n", "\r\n"});
  RC_ASSERT(VisitsIn(text).value().dump() == documents.dump());
}

// Enough of them to be visited on a second thread.
std::string LongList(int items) {
  std::string text = "{\"items\": [0";
  for (int i = 1; i < items; ++i) absl::StrAppend(&text, ",\n", i);
  return text + "]}";
}

TEST(JsonReader, VisitsALongListInOrderAndUpToTheFirstError) {
  constexpr int kItems = 60'000;
  for (const int failing : {7, 30'000, kItems - 1, kItems + 5}) {
    int next = 0;
    const absl::Status status = kube::ReadYamlText(
        LongList(kItems) + "{}{", [&](const kube::YamlNode& value, const kube::YamlNode* list) {
          if (list == nullptr) return absl::OkStatus();
          EXPECT_EQ(value.text, absl::StrCat(next));
          return next++ == failing ? absl::InvalidArgumentError("refused") : absl::OkStatus();
        });
    EXPECT_EQ(next, std::min(failing + 1, kItems));
    EXPECT_THAT(status,
                IsInvalid(failing < kItems ? "refused" : "line 60000: the JSON ends too soon"));
  }
}

TEST(JsonReader, PassesOverNothingInADumpThatAnObjectHas) {
  for (const char* name : {"apps", "core", "meta", "pod", "policy", "storage"}) {
    const auto* file = k8s::PodSpec::descriptor()->file()->pool()->FindFileByName(
        absl::StrCat("proto/k8s/", name, ".proto"));
    ASSERT_NE(file, nullptr) << name;
    for (const absl::string_view key : kube::kNeverRead) {
      const std::string schema =
          absl::StrReplaceAll(absl::AsciiStrToLower(file->DebugString()), {{"_", ""}});
      EXPECT_THAT(
          schema,
          testing::Not(testing::HasSubstr(absl::StrCat(" ", absl::AsciiStrToLower(key), " ="))));
    }
  }
}

TEST(JsonReader, PassesOverDeepValuesUpToALimit) {
  const auto nested = [](size_t depth) {
    return absl::StrCat("{\"a\": ", std::string(depth, '['), std::string(depth, ']'), "}");
  };
  EXPECT_THAT(VisitsIn(nested(9'000)), IsOk());
  EXPECT_THAT(VisitsIn(nested(1'000'000)), IsInvalid("nested more than"));
}

}  // namespace
}  // namespace plimsoll::test
