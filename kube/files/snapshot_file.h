#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "estimator_core/snapshot/snapshot.h"
#include "kube/files/manifests.h"
#include "kube/watch/object_sink.h"

namespace plimsoll::kube {

// The List of a saved snapshot has these annotations. The second names, with commas between them,
// the resources that could not be read.
inline constexpr const char* kFormatAnnotation = "plimsoll/format";
inline constexpr const char* kHiddenAnnotation = "plimsoll/hidden";
inline constexpr const char* kSnapshotFormat = "1";
// Says that it has tolerationSeconds and the policies of StatefulSets and Jobs. Without it, their
// absence means nothing.
inline constexpr const char* kPoliciesAnnotation = "plimsoll/policies";

// Visits the objects of a dump, which is in the files and folders at `paths`.
absl::Status ForEachInDump(
    absl::Span<const std::string> paths,
    absl::FunctionRef<absl::Status(const std::string& file, const Manifest&)> visit);

// False if a part of the dump is a pipe.
bool CanBeReadAgain(absl::Span<const std::string> paths);

// Passes on the objects of `kinds` in what kubectl printed, or in a saved snapshot. A dump lists a
// kind only if it has an object or a typed list of it. `also`, if set, gets every object. Returns
// warnings for what seems amiss in it.
absl::StatusOr<std::vector<std::string>> ReadDump(
    absl::Span<const std::string> paths, absl::Span<const Kind> kinds, ObjectSink& sink,
    const std::function<absl::Status(const Manifest&)>& also = nullptr);

absl::StatusOr<std::shared_ptr<const Snapshot>> LoadSnapshotFile(const std::string& path,
                                                                 absl::Span<const Kind> kinds);

// Warnings for a dump with no nodes or no pods, which was more likely cut down than really so.
std::vector<std::string> GapsIn(const Snapshot& loaded, bool needs_nodes);

}  // namespace plimsoll::kube
