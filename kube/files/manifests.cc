#include "kube/files/manifests.h"

#include <algorithm>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "estimator_core/base/errors.h"
#include "kube/convert/cluster_objects.h"

namespace plimsoll::kube {
namespace {

absl::Status Visit(const YamlNode& value, const YamlNode* list, ManifestVisitor visit) {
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
  for (const YamlNode* item : value.At("items").items)
    PLIMSOLL_RETURN_IF_ERROR(Visit(*item, &value, visit));
  const YamlNode* metadata = value.Find("metadata");
  if (metadata != nullptr && !metadata->TextOf("continue").empty()) {
    return ErrorAtLine(metadata->line, "this is only the first page of a list");
  }
  return visit(manifest);
}

size_t ValuesIn(const YamlNode& tree) {
  size_t values = 1;
  for (const YamlNode* item : tree.items) values += ValuesIn(*item);
  for (const auto& [key, value] : tree.fields) values += ValuesIn(*value);
  return values;
}

// A YamlVisitor. With its keys in alphabetical order a NodeList has its kind after items that have
// none, so those wait for the end of their document.
class ManifestReader {
 public:
  explicit ManifestReader(ManifestVisitor visit) : visit_(visit) {}

  absl::Status operator()(const YamlNode& value, const YamlNode* list) const {
    if (list == nullptr) return Finish(value);
    if (!value.TextOf("kind").empty() ||
        (!list->TextOf("kind").empty() && !list->TextOf("apiVersion").empty())) {
      return Visit(value, list, visit_);
    }
    constexpr size_t kMostValues = 20'000'000;
    waiting_values_ += ValuesIn(value);
    if (waiting_values_ > kMostValues)
      return ErrorAtLine(value.line,
                         "too many items have no kind; put the list's kind before them");
    waiting_.push_back(arena_.Keep(value));
    return absl::OkStatus();
  }

 private:
  absl::Status Finish(const YamlNode& document) const {
    // Another kind's `items` may be anything.
    if (absl::EndsWith(document.TextOf("kind"), "List")) {
      for (const YamlNode* item : waiting_)
        PLIMSOLL_RETURN_IF_ERROR(Visit(*item, &document, visit_));
    }
    waiting_.clear();
    waiting_values_ = 0;
    arena_.Clear();
    return Visit(document, nullptr, visit_);
  }

  const ManifestVisitor visit_;
  // A FunctionRef calls its function as a constant.
  mutable NodeArena arena_;
  mutable std::vector<const YamlNode*> waiting_;
  mutable size_t waiting_values_ = 0;
};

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
                               ? node->items[index]
                               : node->Find(step);
    if (next == nullptr) break;
    node = next;
  }
  return node->line;
}

}  // namespace

std::string Manifest::Title() const {
  constexpr size_t kLongestKind = 63;
  return absl::StrCat(kind.substr(0, kLongestKind), " ", Quoted(name()));
}

absl::Status ForEachManifest(const std::string& path, ManifestVisitor visit, Dialect dialect) {
  return ReadYamlFile(path, ManifestReader(visit), dialect);
}

absl::Status ForEachManifestIn(absl::string_view text, ManifestVisitor visit) {
  return ReadYamlText(text, ManifestReader(visit), Dialect::kKubectl);
}

absl::Status InManifest(const Manifest& manifest, const absl::Status& status) {
  if (status.ok() || absl::StartsWith(status.message(), "line ")) return status;
  return ErrorAtLine(LineOf(manifest.body, status.message()),
                     absl::StrCat(manifest.Title(), ": ", status.message()));
}

}  // namespace plimsoll::kube
