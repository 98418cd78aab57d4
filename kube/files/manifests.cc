#include "kube/files/manifests.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "estimator_core/base/errors.h"
#include "kube/convert/cluster_objects.h"

namespace plimsoll::kube {
namespace {

absl::Status Visit(const YamlNode& value, const YamlNode* list,
                   absl::FunctionRef<absl::Status(const Manifest&)> visit) {
  absl::string_view api_version = value.TextOf("apiVersion");
  absl::string_view kind = value.TextOf("kind");
  if (kind.empty() && list != nullptr) {
    // The API server leaves the type out of the items of a NodeList and the like.
    api_version = list->TextOf("apiVersion");
    kind = absl::StripSuffix(list->TextOf("kind"), "List");
  }
  if (value.type != YamlNode::Type::kMapping || kind.empty() || api_version.empty()) {
    // kubectl writes a List's kind last, so this also catches a dump that was cut short.
    return ErrorAtLine(
        value.line, "expected a Kubernetes object, with apiVersion and kind; is the file whole?");
  }
  const Manifest manifest{GroupOf(api_version), std::string(kind), value};
  if (!absl::EndsWith(kind, "List")) return visit(manifest);

  // The reader has visited a document's own items. These are a List's within a List.
  if (const YamlNode* items = value.Find("items")) {
    for (const auto& item : items->items) PLIMSOLL_RETURN_IF_ERROR(Visit(*item, &value, visit));
  }
  const YamlNode* metadata = value.Find("metadata");
  if (metadata != nullptr && !metadata->TextOf("continue").empty()) {
    return ErrorAtLine(metadata->line, "this is only the first page of a list");
  }
  return visit(manifest);
}

// Follows a path such as `spec.containers[0].resources.limits["a.io/b"]` as far as it leads.
size_t LineOf(const YamlNode& body, absl::string_view path) {
  const YamlNode* node = &body;
  while (!path.empty()) {
    const bool is_quoted = absl::ConsumePrefix(&path, "\"");
    const absl::string_view step = path.substr(0, path.find_first_of(is_quoted ? "\"" : ".[]:"));
    path.remove_prefix(std::min(path.size(), step.size() + 1));
    if (step.empty()) continue;
    size_t index = 0;
    const YamlNode* next = absl::SimpleAtoi(step, &index) && index < node->items.size()
                               ? node->items[index].get()
                               : node->Find(step);
    if (next == nullptr) break;
    node = next;
  }
  return node->line;
}

}  // namespace

absl::Status ForEachManifest(const std::string& path,
                             absl::FunctionRef<absl::Status(const Manifest&)> visit) {
  return ReadYamlFile(
      path, [&](const YamlNode& value, const YamlNode* list) { return Visit(value, list, visit); });
}

absl::Status InManifest(const Manifest& manifest, const absl::Status& status) {
  if (status.ok() || absl::StartsWith(status.message(), "line ")) return status;
  const YamlNode* metadata = manifest.body.Find("metadata");
  return ErrorAtLine(
      LineOf(manifest.body, status.message()),
      absl::StrCat(manifest.kind, " ", Quoted(metadata != nullptr ? metadata->TextOf("name") : ""),
                   ": ", status.message()));
}

}  // namespace plimsoll::kube
