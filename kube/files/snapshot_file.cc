#include "kube/files/snapshot_file.h"

#include <algorithm>
#include <filesystem>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "estimator_core/base/errors.h"
#include "kube/files/bind.h"
#include "kube/files/dump_checks.h"
#include "kube/files/folders.h"
#include "kube/files/manifests.h"
#include "kube/files/text_input.h"
#include "kube/watch/state_sink.h"

namespace plimsoll::kube {
namespace {

constexpr const char* kOldDeviceApi = "resource.k8s.io/v1beta1";

class DumpReader {
 public:
  DumpReader(absl::Span<const Kind> kinds, ObjectSink& sink) : kinds_(kinds), sink_(sink) {}

  absl::Status Add(const std::string& file, const Manifest& manifest) {
    std::optional<Kind> kind = FindKind(manifest.group, manifest.kind);
    if (kind && !IsWanted(*kind, manifest)) return absl::OkStatus();
    if (kind == Kind::kResourceSlice && manifest.body.TextOf("apiVersion") == kOldDeviceApi) {
      // Its devices have their attributes and taints elsewhere, and would seem to have none.
      checks_.Note("version", absl::StrCat("the snapshot's ", manifest.Title(),
                                           " is left out, since ", kOldDeviceApi, " is not read"));
      return absl::OkStatus();
    }
    checks_.Add(manifest, kind);
    if (!kind) return AddList(manifest);
    seen_.insert(*kind);
    Remarks remarks;
    PLIMSOLL_RETURN_IF_ERROR(InManifest(manifest, sink_.AddToList(*kind, [&](auto& message) {
      remarks.clear();
      return Bind(manifest.body, message, BindAs::kStored, &remarks);
    })));
    for (const Remark& remark : remarks)
      checks_.Note("key", absl::StrCat(NameOfInput(file), ": ", remark.text));
    return absl::OkStatus();
  }

  std::vector<std::string> Finish() && {
    for (const Kind kind : kinds_) {
      if (seen_.contains(kind)) {
        sink_.FinishList(kind);
      } else if (hidden_.contains(std::string(NamesOf(kind).plural))) {
        sink_.Hide(kind);
      }
    }
    return std::move(checks_).Warnings();
  }

 private:
  // Other ConfigMaps are of no use, and may hold anything.
  bool IsWanted(Kind kind, const Manifest& manifest) const {
    return std::ranges::count(kinds_, kind) > 0 &&
           (kind != Kind::kConfigMap || manifest.name() == ExpanderPriorities::kName);
  }

  absl::Status AddList(const Manifest& list) {
    absl::string_view of = list.kind;
    if (!absl::ConsumeSuffix(&of, "List")) return absl::OkStatus();
    if (const std::optional<Kind> kind = FindKind(list.group, of)) seen_.insert(*kind);
    const YamlNode& annotations = list.body.At("metadata").At("annotations");
    if (annotations.Find(kFormatAnnotation) == nullptr) return absl::OkStatus();
    if (annotations.TextOf(kFormatAnnotation) != kSnapshotFormat)
      return ErrorAtLine(annotations.line, "a newer Plimsoll saved this snapshot");
    if (annotations.Find(kPoliciesAnnotation) == nullptr) sink_.NoteLackOfPolicies();
    hidden_.merge(
        std::set<std::string>(absl::StrSplit(annotations.TextOf(kHiddenAnnotation), ',')));
    return absl::OkStatus();
  }

  const absl::Span<const Kind> kinds_;
  ObjectSink& sink_;
  DumpChecks checks_;
  std::set<Kind> seen_;
  std::set<std::string> hidden_;
};

}  // namespace

absl::Status ForEachInDump(
    absl::Span<const std::string> paths,
    absl::FunctionRef<absl::Status(const std::string& file, const Manifest&)> visit) {
  for (const std::string& path : paths) {
    PLIMSOLL_ASSIGN_OR_RETURN(const std::vector<std::string> files, ManifestFilesIn(path));
    if (files.empty()) return absl::InvalidArgumentError(path + ": holds no YAML or JSON file");
    for (const std::string& file : files) {
      bool is_empty = true;
      const auto take = [&](const Manifest& manifest) {
        is_empty = false;
        return visit(file, manifest);
      };
      PLIMSOLL_RETURN_IF_ERROR(ForEachManifest(file, take, Dialect::kDump));
      if (is_empty) return absl::InvalidArgumentError(file + ": holds no Kubernetes object");
    }
  }
  return absl::OkStatus();
}

bool CanBeReadAgain(absl::Span<const std::string> paths) {
  return std::ranges::none_of(paths, [](const std::string& path) {
    std::error_code ignored;
    return path == "-" || std::filesystem::is_other(path, ignored);
  });
}

absl::StatusOr<std::vector<std::string>> ReadDump(
    absl::Span<const std::string> paths, absl::Span<const Kind> kinds, ObjectSink& sink,
    const std::function<absl::Status(const Manifest&)>& also) {
  DumpReader reader(kinds, sink);
  PLIMSOLL_RETURN_IF_ERROR(
      ForEachInDump(paths, [&](const std::string& file, const Manifest& manifest) {
        const absl::Status taken = also ? also(manifest) : absl::OkStatus();
        return taken.ok() ? reader.Add(file, manifest) : taken;
      }));
  return std::move(reader).Finish();
}

absl::StatusOr<std::shared_ptr<const Snapshot>> LoadSnapshotFile(const std::string& path,
                                                                 absl::Span<const Kind> kinds) {
  StateSink sink;
  PLIMSOLL_RETURN_IF_ERROR(ReadDump({path}, kinds, sink).status());
  return sink.Publish();
}

std::vector<std::string> GapsIn(const Snapshot& loaded, bool needs_nodes) {
  const bool has_nodes = loaded.Lists(Kind::kNode);
  if (!has_nodes && needs_nodes) return {"the snapshot holds no nodes, so nothing fits"};
  if (has_nodes && !loaded.Lists(Kind::kPod))
    return {"the snapshot holds no pods, so every node counts as empty"};
  return {};
}

}  // namespace plimsoll::kube
