#include "kube/files/snapshot_writer.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "estimator_core/base/errors.h"
#include "kube/convert/schema.h"
#include "kube/files/documents.h"
#include "kube/files/snapshot_file.h"

namespace plimsoll::kube {

absl::Status SnapshotWriter::AddToList(Kind kind, Decode decode) {
  const auto message = NewMessageFor(kind);
  PLIMSOLL_RETURN_IF_ERROR(decode(*message));
  const KindNames& names = NamesOf(kind);
  Json item = {{"apiVersion", absl::StrCat(names.group, names.group.empty() ? "" : "/", "v1")},
               {"kind", std::string(names.kind)}};
  item.update(ToManifest(*message));
  items_[kind] += as_json_ ? "," + FormatJson(item, -1) : FormatYaml(Json::array({item}));
  return absl::OkStatus();
}

// The kind comes last, as in kubectl's dumps, so that a file that was cut short is refused.
void SnapshotWriter::WriteTo(std::ostream& out) const {
  const std::string hidden = absl::StrJoin(hidden_, ",", [](std::string* text, Kind kind) {
    absl::StrAppend(text, NamesOf(kind).plural);
  });
  const Json metadata = {
      {"annotations", {{kFormatAnnotation, kSnapshotFormat}, {kHiddenAnnotation, hidden}}}};
  if (!as_json_) {
    out << FormatYaml({{"apiVersion", "v1"}, {"metadata", metadata}})
        << (items_.empty() ? "items: []\n" : "items:\n");
    for (const auto& [kind, text] : items_) out << text;
    out << "kind: List\n";
    return;
  }
  out << R"({"apiVersion":"v1","metadata":)" << metadata.dump() << ",\"items\":[\n";
  size_t commas_to_drop = 1;
  for (const auto& [kind, text] : items_)
    out << absl::string_view(text).substr(std::exchange(commas_to_drop, 0));
  out << "],\"kind\":\"List\"}\n";
}

}  // namespace plimsoll::kube
