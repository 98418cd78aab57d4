#include "kube/files/snapshot_writer.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "estimator_core/base/errors.h"
#include "kube/convert/schema.h"
#include "kube/files/documents.h"
#include "kube/files/snapshot_file.h"
#include "kube/watch/kind_collection.h"
#include "proto/k8s/pod.pb.h"

namespace plimsoll::kube {
namespace {

// Other conditions may say anything.
void KeepOnlySchedulerMessage(k8s::Pod& pod) {
  if (!pod.has_status()) return;
  for (k8s::PodStatus::Condition& condition : *pod.mutable_status()->mutable_conditions()) {
    if (condition.type() != "PodScheduled") condition.clear_message();
  }
}

}  // namespace

absl::Status SnapshotWriter::AddToList(Kind kind, Decode decode) {
  const auto message = NewMessageFor(kind);
  PLIMSOLL_RETURN_IF_ERROR(decode(*message));
  if (kind == Kind::kPod) KeepOnlySchedulerMessage(static_cast<k8s::Pod&>(*message));
  Json item = {{"apiVersion", ApiVersionOf(kind)}, {"kind", std::string(NamesOf(kind).kind)}};
  item.update(ToManifest(*message));
  items_[kind] += AsItem(item);
  return absl::OkStatus();
}

std::string SnapshotWriter::AsItem(const Json& manifest) const {
  return as_json_ ? "," + FormatJson(manifest, -1) : FormatYaml(Json::array({manifest}));
}

// The kind comes last, as in kubectl's dumps, so that a file that was cut short is refused.
void SnapshotWriter::WriteTo(WriteText write) const {
  const std::string hidden = absl::StrJoin(hidden_, ",", [](std::string* text, Kind kind) {
    absl::StrAppend(text, NamesOf(kind).plural);
  });
  Json metadata = {
      {"annotations", {{kFormatAnnotation, kSnapshotFormat}, {kHiddenAnnotation, hidden}}}};
  if (has_policies_) metadata["annotations"][kPoliciesAnnotation] = "true";
  if (!as_json_) {
    write(FormatYaml({{"apiVersion", "v1"}, {"metadata", metadata}}));
    write(items_.empty() && others_.empty() ? "items: []\n" : "items:\n");
    for (const auto& [kind, text] : items_) write(text);
    write(others_);
    write("kind: List\n");
    return;
  }
  write(absl::StrCat(R"({"apiVersion":"v1","metadata":)", metadata.dump(), ",\"items\":[\n"));
  size_t commas_to_drop = 1;
  for (const auto& [kind, text] : items_)
    write(absl::string_view(text).substr(std::exchange(commas_to_drop, 0)));
  if (!others_.empty()) write(absl::string_view(others_).substr(commas_to_drop));
  write("],\"kind\":\"List\"}\n");
}

}  // namespace plimsoll::kube
