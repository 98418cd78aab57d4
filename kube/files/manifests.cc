#include "kube/files/manifests.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "estimator_core/base/errors.h"
#include "kube/convert/cluster_objects.h"
#include "support/read_file.h"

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
  if (!absl::EndsWith(kind, "List")) return visit({GroupOf(api_version), std::string(kind), value});

  // The reader has visited a document's own items. These are a List's within a List.
  if (const YamlNode* items = value.Find("items")) {
    for (const auto& item : items->items) PLIMSOLL_RETURN_IF_ERROR(Visit(*item, &value, visit));
  }
  const YamlNode* metadata = value.Find("metadata");
  if (metadata != nullptr && !metadata->TextOf("continue").empty()) {
    return ErrorAtLine(metadata->line, "this is only the first page of a list");
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status ForEachManifest(const std::string& path,
                             absl::FunctionRef<absl::Status(const Manifest&)> visit) {
  File file;
  if (path != "-") {
    PLIMSOLL_ASSIGN_OR_RETURN(file, OpenFile(path));
  }
  bool is_empty = true;
  absl::Status status =
      ReadYaml(file ? file.get() : stdin, [&](const YamlNode& value, const YamlNode* list) {
        is_empty = false;
        return Visit(value, list, visit);
      });
  if (status.ok() && is_empty) status = absl::InvalidArgumentError("holds no Kubernetes object");
  return WithContext(file ? path : "standard input", status);
}

absl::Status InManifest(const Manifest& manifest, const absl::Status& status) {
  if (status.ok() || absl::StartsWith(status.message(), "line ")) return status;
  const YamlNode* metadata = manifest.body.Find("metadata");
  return ErrorAtLine(
      manifest.body.line,
      absl::StrCat(manifest.kind, " ", Quoted(metadata != nullptr ? metadata->TextOf("name") : ""),
                   ": ", status.message()));
}

}  // namespace plimsoll::kube
