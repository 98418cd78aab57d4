#include "kube/files/check_fields.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "estimator_core/base/errors.h"
#include "proto/k8s/pod.pb.h"
#include "proto/k8s/resource.pb.h"

namespace plimsoll::kube {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;

// Keys that matter to the count, wherever else in a workload they turn up.
constexpr std::array kWeighty = {"affinity",
                                 "antiAffinity",
                                 "claimName",
                                 "containers",
                                 "cpu",
                                 "hostNetwork",
                                 "hostPort",
                                 "initContainers",
                                 "labels",
                                 "limits",
                                 "memory",
                                 "namespace",
                                 "nodeAffinity",
                                 "nodeName",
                                 "nodeSelector",
                                 "overhead",
                                 "parallelism",
                                 "persistentVolumeClaim",
                                 "podAffinity",
                                 "podAntiAffinity",
                                 "ports",
                                 "priorityClassName",
                                 "replicaCount",
                                 "replicas",
                                 "requests",
                                 "resources",
                                 "runtimeClassName",
                                 "schedulerName",
                                 "schedulingGates",
                                 "sidecars",
                                 "storageClassName",
                                 "template",
                                 "tolerations",
                                 "topologySpreadConstraints",
                                 "volumeClaimTemplates",
                                 "volumes"};

constexpr const char* kMisplaced = "does not belong here; check its indentation";

// All that these hold is about scheduling, so the schema lists every key that they may have.
bool IsClosed(const Descriptor* type) {
  if (type == nullptr) return false;
  return type == k8s::Affinity::descriptor() || type == k8s::NodeSelector::descriptor() ||
         type == k8s::LabelSelector::descriptor() || type == k8s::Requirement::descriptor() ||
         type == k8s::ResourceRequirements::descriptor() || type == k8s::Toleration::descriptor() ||
         type == k8s::TopologySpreadConstraint::descriptor() ||
         type == k8s::Container::Port::descriptor() || type == k8s::DeviceRequest::descriptor() ||
         type == k8s::DeviceSelector::descriptor() ||
         type == k8s::ResourceClaimSpec::descriptor() || IsClosed(type->containing_type());
}

struct Keys {
  std::vector<const FieldDescriptor*> read;
  std::vector<std::string> unread;
};

void CollectKeys(const Descriptor& type, Keys& keys) {
  for (int i = 0; i < type.reserved_name_count(); ++i)
    keys.unread.emplace_back(type.reserved_name(i));
  for (int i = 0; i < type.field_count(); ++i) {
    if (type.field(i)->name() == "inlined") {
      CollectKeys(*type.field(i)->message_type(), keys);
    } else {
      keys.read.push_back(type.field(i));
    }
  }
}

// Empty if the key is harmless.
std::string FaultOf(absl::string_view key, const Descriptor& type, const Keys& keys) {
  if (std::ranges::count(keys.unread, key) > 0) return "";
  for (const FieldDescriptor* field : keys.read) {
    constexpr size_t kShortestStem = 6;
    const bool is_stem = key.size() >= kShortestStem && absl::StartsWith(field->json_name(), key);
    if (is_stem || LooksLike(key, field->json_name()))
      return absl::StrCat("is no field; did you mean ", field->json_name(), "?");
  }
  if (std::ranges::any_of(kWeighty, [&](absl::string_view name) { return LooksLike(key, name); })) {
    return kMisplaced;
  }
  return IsClosed(&type) ? "is no field here" : "";
}

// For the parts of a pod that the schema skips, into which a line indented too far would fall.
absl::Status CheckUnread(const YamlNode& value, const std::string& path) {
  for (size_t i = 0; i < value.items.size(); ++i) {
    PLIMSOLL_RETURN_IF_ERROR(CheckUnread(*value.items[i], absl::StrCat(path, "[", i, "]")));
  }
  for (const auto& [key, inner] : value.fields) {
    if (std::ranges::count(kWeighty, key) > 0)
      return ErrorAtLine(inner->key_line, absl::StrCat(path, ".", key, ": ", kMisplaced));
    PLIMSOLL_RETURN_IF_ERROR(CheckUnread(*inner, absl::StrCat(path, ".", key)));
  }
  return absl::OkStatus();
}

absl::Status Check(const YamlNode& value, const Descriptor& type, const std::string& path) {
  for (size_t i = 0; i < value.items.size(); ++i) {
    PLIMSOLL_RETURN_IF_ERROR(Check(*value.items[i], type, absl::StrCat(path, "[", i, "]")));
  }
  if (value.fields.empty() || type.field_count() == 0) return absl::OkStatus();
  Keys keys;
  CollectKeys(type, keys);
  for (const auto& entry : value.fields) {
    const absl::string_view key = entry.first;
    const std::string inner = absl::StrCat(path, path.empty() ? "" : ".", key);
    const auto field =
        std::ranges::find_if(keys.read, [&](const auto* each) { return each->json_name() == key; });
    if (field == keys.read.end()) {
      const std::string fault = FaultOf(key, type, keys);
      if (!fault.empty())
        return ErrorAtLine(entry.second->key_line, absl::StrCat(inner, ": ", fault));
      if (&type == k8s::Container::descriptor() ||
          (&type == k8s::PodSpec::descriptor() && key != "ephemeralContainers")) {
        PLIMSOLL_RETURN_IF_ERROR(CheckUnread(*entry.second, inner));
      }
    } else if ((*field)->message_type() != nullptr && !(*field)->is_map() && key != "status") {
      PLIMSOLL_RETURN_IF_ERROR(Check(*entry.second, *(*field)->message_type(), inner));
    }
  }
  return absl::OkStatus();
}

// Swapping two neighbours counts as two.
size_t EditDistance(const std::string& a, const std::string& b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j < row.size(); ++j) {
      diagonal = std::exchange(
          row[j], std::min({row[j] + 1, row[j - 1] + 1, diagonal + (letter == b[j - 1] ? 0 : 1)}));
    }
  }
  return row.back();
}

}  // namespace

absl::Status CheckFields(const YamlNode& workload, const Descriptor& type) {
  return Check(workload, type, "");
}

bool LooksLike(absl::string_view written, absl::string_view meant) {
  // Short names are too close to each other to guess at.
  const size_t allowed = meant.size() <= 4 ? 0 : meant.size() == 5 ? 1 : 2;
  if (written.size() > 2 * meant.size()) return false;
  return EditDistance(absl::AsciiStrToLower(absl::StrReplaceAll(written, {{"-", ""}, {"_", ""}})),
                      absl::AsciiStrToLower(meant)) <= allowed;
}

absl::Status RequireKeys(const YamlNode& value, absl::string_view what,
                         absl::Span<const absl::string_view> known) {
  if (value.type != YamlNode::Type::kMapping)
    return ErrorAtLine(value.line,
                       absl::StrCat(what, " must be a mapping, with ", absl::StrJoin(known, ", ")));
  for (const auto& field : value.fields) {
    if (std::ranges::count(known, absl::string_view(field.first)) > 0) continue;
    const auto* meant = std::ranges::find_if(known, [&](absl::string_view key) {
      return LooksLike(field.first, key) && value.Find(key) == nullptr;
    });
    return ErrorAtLine(
        field.second->key_line,
        absl::StrCat(Quoted(field.first), " is no key of ", what,
                     meant != known.end() ? absl::StrCat("; did you mean ", *meant, "?")
                                          : ", which has " + absl::StrJoin(known, ", ")));
  }
  return value.RequireDistinctKeys();
}

}  // namespace plimsoll::kube
