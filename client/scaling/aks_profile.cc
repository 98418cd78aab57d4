#include "client/scaling/aks_profile.h"

#include <array>
#include <filesystem>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "estimator_core/base/errors.h"
#include "estimator_core/scaling/up/expanders.h"
#include "kube/files/check_fields.h"
#include "kube/files/yaml_reader.h"

namespace plimsoll::client {
namespace {

using kube::YamlNode;
using Values = FlagSet::Values;

enum class Form : uint8_t {
  kSwitch,
  kCount,
  kPercentage,
  kShare,
  kDuration,
  kInterval,
  kExpanders
};

struct ProfileKey {
  // The flag, less its dashes.
  const char* name;
  Form form;
  // The SDK's. Empty for the scan interval.
  const char* by_default;
};

constexpr auto kProfileKeys = std::to_array<ProfileKey>({
    {"balance-similar-node-groups", Form::kSwitch, "false"},
    {"daemonset-eviction-for-empty-nodes", Form::kSwitch, "false"},
    {"daemonset-eviction-for-occupied-nodes", Form::kSwitch, "true"},
    {"expander", Form::kExpanders, "random"},
    {"ignore-daemonsets-utilization", Form::kSwitch, "false"},
    {"max-empty-bulk-delete", Form::kCount, "10"},
    {"max-graceful-termination-sec", Form::kCount, "600"},
    {"max-node-provision-time", Form::kDuration, "15m"},
    {"max-total-unready-percentage", Form::kPercentage, "45"},
    {"new-pod-scale-up-delay", Form::kDuration, "0s"},
    {"ok-total-unready-count", Form::kCount, "3"},
    {"scan-interval", Form::kInterval, "10s"},
    {"scale-down-delay-after-add", Form::kDuration, "10m"},
    {"scale-down-delay-after-delete", Form::kDuration, ""},
    {"scale-down-delay-after-failure", Form::kDuration, "3m"},
    {"scale-down-unneeded-time", Form::kDuration, "10m"},
    {"scale-down-unready-time", Form::kDuration, "20m"},
    {"scale-down-utilization-threshold", Form::kShare, "0.5"},
    {"skip-nodes-with-local-storage", Form::kSwitch, "true"},
    {"skip-nodes-with-system-pods", Form::kSwitch, "true"},
});

// The same for scan-interval, scanInterval and scan_interval.
std::string Folded(absl::string_view key) {
  return absl::AsciiStrToLower(absl::StrReplaceAll(key, {{"-", ""}, {"_", ""}}));
}

// As its flag takes it.
absl::StatusOr<std::string> CheckedValue(Form form, const std::string& text) {
  const auto expect = [&](bool holds, const char* what) -> absl::StatusOr<std::string> {
    if (holds) return text;
    return absl::InvalidArgumentError(absl::StrCat(Quoted(text), " is not ", what));
  };
  bool is_on = false;
  int count = 0;
  double number = 0;
  const bool is_number = absl::SimpleAtod(text, &number) && number >= 0;
  absl::Duration time;
  const bool is_time = absl::ParseDuration(text, &time) && time >= absl::ZeroDuration() &&
                       time != absl::InfiniteDuration();
  switch (form) {
    case Form::kSwitch:
      return expect(absl::SimpleAtob(text, &is_on), "true or false");
    case Form::kCount:
      return expect(absl::SimpleAtoi(text, &count) && count >= 0, "a whole number, 0 or more");
    case Form::kPercentage:
      return expect(is_number && number <= 100, "a percentage from 0 to 100");
    case Form::kShare:
      return expect(is_number && number <= 1, "a number from 0 to 1, such as 0.5");
    case Form::kDuration:
      return expect(is_time, "a duration with a unit, such as 10m or 30s");
    case Form::kInterval:
      if (absl::SimpleAtoi(text, &count) && count > 0) return absl::StrCat(count, "s");
      return expect(is_time && time > absl::ZeroDuration(),
                    "a number of seconds, such as 10 or 10s");
    case Form::kExpanders:
      break;
  }
  PLIMSOLL_RETURN_IF_ERROR(scaling::ParseExpanders(text).status());
  return text;
}

absl::Status SetKey(absl::string_view written, absl::string_view text, Values& values) {
  const auto* key = std::ranges::find(kProfileKeys, Folded(written),
                                      [](const ProfileKey& each) { return Folded(each.name); });
  if (key == kProfileKeys.end()) {
    key = std::ranges::find_if(
        kProfileKeys, [&](const ProfileKey& each) { return kube::LooksLike(written, each.name); });
    return absl::InvalidArgumentError(absl::StrCat(
        Quoted(written), " is no key of a profile",
        key == kProfileKeys.end() ? "" : absl::StrCat("; did you mean ", key->name, "?")));
  }
  const auto value = CheckedValue(key->form, std::string(absl::StripAsciiWhitespace(text)));
  if (!value.ok()) return WithContext(written, value.status());
  if (values.try_emplace(absl::StrCat("--", key->name), *value).first->second == *value)
    return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat(written, ": is given twice, with different values"));
}

// `az` takes commas or spaces between pairs. A list of expanders has commas of its own.
absl::Status ReadPairs(const std::string& text, Values& values) {
  std::vector<std::pair<std::string, std::string>> pairs;
  for (const absl::string_view word :
       absl::StrSplit(absl::StrReplaceAll(text, {{" = ", "="}, {"= ", "="}, {" =", "="}}),
                      absl::ByAnyChar(", \t\r\n"), absl::SkipEmpty())) {
    if (absl::StrContains(word, '=')) {
      pairs.push_back(absl::StrSplit(word, absl::MaxSplits('=', 1)));
    } else if (!pairs.empty() && Folded(pairs.back().first) == "expander") {
      absl::StrAppend(&pairs.back().second, ",", word);
    } else {
      return absl::InvalidArgumentError(Quoted(word) + " is not KEY=VALUE");
    }
  }
  for (const auto& [key, value] : pairs) PLIMSOLL_RETURN_IF_ERROR(SetKey(key, value, values));
  return absl::OkStatus();
}

// In the output of `az aks show` or `list`, an ARM reply, or an ARM template.
void FindProfiles(const YamlNode& value, std::vector<const YamlNode*>& found) {
  for (const YamlNode* item : value.items) FindProfiles(*item, found);
  for (const auto& [key, child] : value.fields) {
    if (Folded(key) == "autoscalerprofile") found.push_back(child);
    if (key == "properties" || key == "resources" || key == "value") FindProfiles(*child, found);
  }
}

absl::Status ReadProfileIn(const YamlNode& document, Values& values) {
  std::vector<const YamlNode*> found;
  FindProfiles(document, found);
  if (found.size() > 1)
    return kube::ErrorAtLine(found[1]->key_line, "this is a second cluster's profile; give one");
  const bool is_cluster = document.Find("properties") != nullptr ||
                          document.Find("resources") != nullptr ||
                          document.Find("agentPoolProfiles") != nullptr;
  if (found.empty() ? is_cluster : found[0]->type == YamlNode::Type::kNull)
    return kube::ErrorAtLine(document.line, "this cluster has no autoScalerProfile");
  const YamlNode& profile = found.empty() ? document : *found[0];
  if (profile.type != YamlNode::Type::kMapping)
    return kube::ErrorAtLine(profile.line,
                             "a profile must be a mapping, such as {scan-interval: 30s}");
  for (const auto& [key, value] : profile.fields) {
    // The SDK adds an empty mapping of its own.
    if (value->type == YamlNode::Type::kNull ||
        (Folded(key) == "additionalproperties" && value->fields.empty()))
      continue;
    const absl::Status status = SetKey(std::string(key), std::string(value->text), values);
    if (!status.ok()) return kube::ErrorAtLine(value->key_line, status.message());
  }
  return profile.RequireDistinctKeys();
}

absl::Status ReadProfile(const std::string& text, Values& values) {
  if (std::error_code unused;
      absl::StrContains(text, '=') && !std::filesystem::exists(text, unused))
    return ReadPairs(text, values);
  bool has_document = false;
  const auto read = [&](const YamlNode& document, const YamlNode* /*list*/) {
    has_document = true;
    return ReadProfileIn(document, values);
  };
  PLIMSOLL_RETURN_IF_ERROR(kube::ReadYamlFile(text, read));
  return has_document ? absl::OkStatus() : absl::InvalidArgumentError(text + ": is empty");
}

absl::StatusOr<Values> ExpandProfiles(const FlagSet& flags, const std::vector<std::string>& uses) {
  Values values;
  if (std::ranges::all_of(uses, &std::string::empty)) return values;
  for (const std::string& use : uses) {
    if (!use.empty()) PLIMSOLL_RETURN_IF_ERROR(ReadProfile(use, values));
  }
  for (const ProfileKey& key : kProfileKeys)
    values.emplace(absl::StrCat("--", key.name), key.by_default);
  if (std::string& delay = values["--scale-down-delay-after-delete"]; delay.empty())
    delay = flags.Given("--scan-interval").value_or(values["--scan-interval"]);
  return values;
}

}  // namespace

void AddProfileFlag(FlagSet& flags) {
  flags.AddPreset(
      "--cluster-autoscaler-profile", "KEY=VALUE,...|FILE",
      [&flags](const std::vector<std::string>& uses) { return ExpandProfiles(flags, uses); },
      "An AKS profile, also within the output of `az aks show`. It brings AKS's defaults, and "
      "flags win over it");
}

}  // namespace plimsoll::client
