#include <algorithm>

#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "estimator_core/base/errors.h"
#include "kube/convert/request_limits.h"
#include "kube/files/bind.h"
#include "kube/files/check_fields.h"
#include "kube/scaling/node_groups.h"

namespace plimsoll::kube {
namespace {

using Type = YamlNode::Type;

// Null if absent or empty.
const YamlNode* Given(const YamlNode& mapping, absl::string_view key) {
  const YamlNode* value = mapping.Find(key);
  return value == nullptr || value->type == Type::kNull ? nullptr : value;
}

absl::StatusOr<int32_t> SizeIn(const YamlNode& group, absl::string_view key) {
  const YamlNode* value = Given(group, key);
  if (value == nullptr) return ErrorAtLine(group.line, absl::StrCat(key, ": is missing"));
  int32_t size = 0;
  if (absl::SimpleAtoi(value->text, &size)) return size;
  return ErrorAtLine(value->line, absl::StrCat(key, ": must be a whole number"));
}

// As a pod's nodeSelector, or as a workload's selector.
absl::Status ReadSelector(const YamlNode& value, k8s::LabelSelector& out) {
  if (value.Find("matchLabels") != nullptr || value.Find("matchExpressions") != nullptr) {
    PLIMSOLL_RETURN_IF_ERROR(CheckFields(value, *k8s::LabelSelector::descriptor()));
    return Bind(value, out);
  }
  if (value.type != Type::kMapping)
    return ErrorAtLine(value.line, "nodeSelector: must be a mapping, such as {pool: batch}");
  for (const auto& [key, label] : value.fields) {
    if (label->type != Type::kScalar)
      return ErrorAtLine(label->key_line,
                         absl::StrCat("nodeSelector: ", Quoted(key), " needs one value"));
    (*out.mutable_match_labels())[std::string(key)] = std::string(label->text);
  }
  return value.RequireDistinctKeys();
}

absl::Status ReadTemplate(const YamlNode& value, k8s::Node& out) {
  PLIMSOLL_RETURN_IF_ERROR(
      RequireKeys(value, "a template", {"apiVersion", "kind", "metadata", "spec", "status"}));
  PLIMSOLL_RETURN_IF_ERROR(CheckFields(value, *k8s::Node::descriptor()));
  for (const char* part : {"metadata", "status"}) {
    const YamlNode* taints =
        Given(value, part) != nullptr ? value.Find(part)->Find("taints") : nullptr;
    if (taints != nullptr) return ErrorAtLine(taints->key_line, "taints: belong under spec");
  }
  if (const YamlNode* status = Given(value, "status"))
    PLIMSOLL_RETURN_IF_ERROR(CheckFields(*status, *k8s::Node::Status::descriptor()));
  return Bind(value, out);
}

absl::Status ReadSlices(const YamlNode& value, v1::NodeGroup& out) {
  if (value.type != Type::kSequence)
    return ErrorAtLine(value.line, "resourceSlices: must be a list");
  for (const YamlNode* slice : value.items) {
    PLIMSOLL_RETURN_IF_ERROR(
        RequireKeys(*slice, "a ResourceSlice", {"apiVersion", "kind", "metadata", "spec"}));
    PLIMSOLL_RETURN_IF_ERROR(CheckFields(*slice, *k8s::ResourceSlice::descriptor()));
    PLIMSOLL_RETURN_IF_ERROR(Bind(*slice, *out.add_resource_slices()));
  }
  return absl::OkStatus();
}

absl::Status ReadNumbers(const YamlNode& value, v1::NodeGroup& out) {
  PLIMSOLL_ASSIGN_OR_RETURN(const int32_t min_size, SizeIn(value, "minSize"));
  PLIMSOLL_ASSIGN_OR_RETURN(const int32_t max_size, SizeIn(value, "maxSize"));
  out.set_min_size(min_size);
  out.set_max_size(max_size);
  if (Given(value, "targetSize") != nullptr) {
    PLIMSOLL_ASSIGN_OR_RETURN(const int32_t target_size, SizeIn(value, "targetSize"));
    out.set_target_size(target_size);
  }
  if (const YamlNode* price = Given(value, "hourlyPrice")) {
    double number = 0;
    if (!absl::SimpleAtod(price->text, &number))
      return ErrorAtLine(price->line, "hourlyPrice: must be a number such as 0.25");
    out.set_hourly_price(number);
  }
  return absl::OkStatus();
}

absl::Status ReadGroup(const YamlNode& value, v1::NodeGroup& out) {
  PLIMSOLL_RETURN_IF_ERROR(RequireKeys(value, "a node group",
                                       {"name", "minSize", "maxSize", "nodeSelector", "template",
                                        "hourlyPrice", "targetSize", "resourceSlices"}));
  out.set_name(std::string(value.TextOf("name")));
  PLIMSOLL_RETURN_IF_ERROR(ReadNumbers(value, out));
  const YamlNode* selector = Given(value, "nodeSelector");
  const YamlNode* node = Given(value, "template");
  if (selector == nullptr && node == nullptr)
    return ErrorAtLine(value.line, "nodeSelector: is missing");
  if (selector != nullptr)
    PLIMSOLL_RETURN_IF_ERROR(ReadSelector(*selector, *out.mutable_node_selector()));
  if (node != nullptr) PLIMSOLL_RETURN_IF_ERROR(ReadTemplate(*node, *out.mutable_node_template()));
  if (const YamlNode* slices = Given(value, "resourceSlices"))
    PLIMSOLL_RETURN_IF_ERROR(ReadSlices(*slices, out));
  scaling::NodeGroup checked;
  const absl::Status status = ConvertNodeGroup(out, checked);
  return status.ok() ? status : ErrorAtLine(value.line, status.message());
}

absl::Status ReadDocument(const YamlNode& document, NodeGroups& out) {
  PLIMSOLL_RETURN_IF_ERROR(RequireKeys(document, "a node-group file", {"nodeGroups"}));
  const YamlNode* groups = Given(document, "nodeGroups");
  if (groups == nullptr) return absl::OkStatus();
  if (groups->type != Type::kSequence)
    return ErrorAtLine(groups->line, "nodeGroups: must be a list");
  PLIMSOLL_RETURN_IF_ERROR(
      CheckLimit("nodeGroups", out.size() + groups->items.size(), kMaxNodeGroups));
  for (const YamlNode* item : groups->items) {
    v1::NodeGroup group;
    PLIMSOLL_RETURN_IF_ERROR(ReadGroup(*item, group));
    if (std::ranges::any_of(
            out, [&](const v1::NodeGroup& other) { return other.name() == group.name(); }))
      return ErrorAtLine(item->line,
                         absl::StrCat("name: ", Quoted(group.name()), " is used twice"));
    out.Add(std::move(group));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<NodeGroups> LoadNodeGroups(const std::string& path) {
  NodeGroups groups;
  const auto read = [&](const YamlNode& document, const YamlNode* list) {
    if (list != nullptr)
      return ErrorAtLine(document.line, "this is a list of Kubernetes objects, with no nodeGroups");
    return ReadDocument(document, groups);
  };
  PLIMSOLL_RETURN_IF_ERROR(ReadYamlFile(path, read));
  if (groups.empty())
    return absl::InvalidArgumentError(path + ": holds no node group under nodeGroups");
  return groups;
}

}  // namespace plimsoll::kube
