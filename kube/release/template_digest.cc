#include "kube/release/template_digest.h"

#include <openssl/sha.h>

#include <algorithm>
#include <array>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "estimator_core/resources/quantity.h"
#include "kube/files/scalars.h"

namespace plimsoll::internal {
namespace {

using kube::ApiJson;

constexpr const char* kRestartAnnotation = "kubectl.kubernetes.io/restartedAt";

// A value that means the same as none. A list's items are within the list's own key.
struct DefaultValue {
  // Empty for any. "Probe" and "containers" stand for all keys of those sorts.
  absl::string_view within;
  absl::string_view key;
  absl::string_view value;
};

constexpr auto kDefaults = std::to_array<DefaultValue>({
    {"spec", "dnsPolicy", "ClusterFirst"},
    {"spec", "restartPolicy", "Always"},
    {"spec", "schedulerName", "default-scheduler"},
    {"spec", "terminationGracePeriodSeconds", "30"},
    {"spec", "hostNetwork", "false"},
    {"spec", "hostPID", "false"},
    {"spec", "hostIPC", "false"},
    {"spec", "securityContext", "{}"},
    {"spec", "volumeMode", "Filesystem"},
    {"", "metadata", "{}"},
    {"", "resources", "{}"},
    {"containers", "terminationMessagePath", "/dev/termination-log"},
    {"containers", "terminationMessagePolicy", "File"},
    {"containers", "stdin", "false"},
    {"containers", "stdinOnce", "false"},
    {"containers", "tty", "false"},
    {"ports", "protocol", "TCP"},
    {"ports", "hostPort", "0"},
    {"Probe", "initialDelaySeconds", "0"},
    {"Probe", "timeoutSeconds", "1"},
    {"Probe", "periodSeconds", "10"},
    {"Probe", "successThreshold", "1"},
    {"Probe", "failureThreshold", "3"},
    {"httpGet", "path", "/"},
    {"httpGet", "scheme", "HTTP"},
    {"fieldRef", "apiVersion", "v1"},
    {"resourceFieldRef", "divisor", "0"},
    {"volumeMounts", "readOnly", "false"},
    {"persistentVolumeClaim", "readOnly", "false"},
    {"nfs", "readOnly", "false"},
    {"volumes", "emptyDir", "{}"},
    {"", "defaultMode", "420"},
    {"serviceAccountToken", "expirationSeconds", "3600"},
});

// Maps whose keys are the author's own. An empty one is the same as none, and an empty value is
// not.
constexpr std::array<absl::string_view, 8> kOpenMaps = {
    "annotations",  "labels",   "limits",   "matchLabels",
    "nodeSelector", "overhead", "requests", "volumeAttributes"};

bool IsOpenMap(absl::string_view key) { return std::ranges::count(kOpenMaps, key) > 0; }

absl::string_view SortOf(absl::string_view key) {
  if (key == "initContainers") return "containers";
  return absl::EndsWith(key, "Probe") ? "Probe" : key;
}

bool IsAmount(absl::string_view within, absl::string_view key) {
  return within == "requests" || within == "limits" || within == "overhead" || key == "sizeLimit" ||
         key == "divisor";
}

// `value` is in its plain form.
bool SaysNothing(absl::string_view within, absl::string_view key, const ApiJson& value) {
  if (value.is_null()) return true;
  if (IsOpenMap(within)) {
    // `kubectl rollout restart` and a ReplicaSet add these, and applying a manifest leaves them
    // alone.
    return key == kRestartAnnotation || (within == "labels" && key == "pod-template-hash");
  }
  if (value.is_array() || IsOpenMap(key)) return value.empty();
  if (value.is_object() && !value.empty()) return false;
  const std::string text = value.is_object() ? "{}" : value.get<std::string>();
  if (text.empty()) return key != "storageClassName";
  return std::ranges::any_of(kDefaults, [&](const DefaultValue& each) {
    return each.key == key && each.value == text && (each.within.empty() || each.within == within);
  });
}

// "Always" for an image with the tag "latest", or with neither a tag nor a digest.
const char* PullPolicyFor(absl::string_view image) {
  const absl::string_view named = image.substr(0, image.find('@'));
  const absl::string_view last = named.substr(named.rfind('/') + 1);
  const bool is_latest =
      absl::EndsWith(last, ":latest") || (named == image && !absl::StrContains(last, ':'));
  return is_latest ? "Always" : "IfNotPresent";
}

// Without defaults, and with every scalar as text. `key` is the one that it stands under.
ApiJson PlainFormOf(const ApiJson& value, absl::string_view within, absl::string_view key) {
  if (value.is_null()) return value;
  if (value.is_primitive()) {
    std::string text = value.is_string() ? value.get<std::string>() : value.dump();
    const absl::StatusOr<Quantity> amount =
        IsAmount(within, key) ? Quantity::Parse(text) : absl::UnknownError("");
    if (!amount.ok() || *amount == Quantity()) return amount.ok() ? "0" : text;
    return absl::StrCat(absl::Int128High64(amount->millis()), ":",
                        absl::Int128Low64(amount->millis()));
  }
  if (value.is_array()) {
    ApiJson items = ApiJson::array();
    for (const ApiJson& item : value) items.push_back(PlainFormOf(item, within, key));
    return items;
  }
  const absl::string_view sort = SortOf(key);
  ApiJson fields = ApiJson::object();
  for (const auto& field : value.items()) {
    ApiJson plain = PlainFormOf(field.value(), sort, field.key());
    if (!SaysNothing(sort, field.key(), plain)) fields[field.key()] = std::move(plain);
  }
  if (sort == "containers" &&
      kube::TextAt(fields, {"imagePullPolicy"}) == PullPolicyFor(kube::TextAt(fields, {"image"})))
    fields.erase("imagePullPolicy");
  // The older name of the same field.
  if (sort == "spec" && fields.contains("serviceAccount")) {
    fields.emplace("serviceAccountName", fields["serviceAccount"]);
    fields.erase("serviceAccount");
  }
  return fields;
}

std::string DigestOfValue(const ApiJson& value, absl::string_view key) {
  const std::string text =
      PlainFormOf(value, "", key).dump(-1, ' ', false, ApiJson::error_handler_t::replace);
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(text.data()), text.size(), digest.data());
  return absl::BytesToHexString({reinterpret_cast<const char*>(digest.data()), digest.size()});
}

}  // namespace

ApiJson JsonOf(const kube::YamlNode& value) {
  using Type = kube::YamlNode::Type;
  if (value.type == Type::kScalar) {
    const std::optional<std::string> plain =
        value.is_plain ? kube::NumberOrTruthIn(value.text) : std::nullopt;
    ApiJson typed = plain ? kube::ParseJsonToLimit(*plain) : ApiJson();
    return typed.is_null() ? ApiJson(std::string(value.text)) : typed;
  }
  if (value.type == Type::kNull) return {};
  ApiJson tree = value.type == Type::kSequence ? ApiJson::array() : ApiJson::object();
  for (const kube::YamlNode* item : value.items) tree.push_back(JsonOf(*item));
  for (const auto& [key, child] : value.fields) {
    // Large, and never read.
    if (key != "managedFields") tree[std::string(key)] = JsonOf(*child);
  }
  return tree;
}

std::string DigestOfTemplate(const ApiJson& pod_template) {
  return DigestOfValue(pod_template, "template");
}

std::string RestartTimeIn(const ApiJson& pod_template) {
  return kube::TextAt(pod_template, {"metadata", "annotations", kRestartAnnotation});
}

FieldDigests DigestsOfImmutableFields(const ApiJson& spec) {
  FieldDigests digests;
  for (const char* field : kImmutableFields) {
    ApiJson value = kube::At(spec, {field});
    if (value.is_array()) {
      for (ApiJson& claim : value) {
        claim = {{"name", kube::At(claim, {"metadata", "name"})},
                 {"requests", kube::At(claim, {"spec", "resources", "requests"})},
                 {"storageClassName", kube::At(claim, {"spec", "storageClassName"})}};
      }
    }
    const std::string text = kube::TextAt(spec, {field});
    const bool is_default =
        value.is_string() ? text.empty() || text == "OrderedReady" : value.empty();
    if (!is_default) digests[field] = DigestOfValue(value, field);
  }
  return digests;
}

}  // namespace plimsoll::internal
