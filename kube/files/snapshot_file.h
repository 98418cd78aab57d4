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

// Passes on the objects of `kinds` in a `kubectl get -o yaml` or `-o json` dump, or a saved
// snapshot. A dump lists a kind only if it has an object of it. `also`, if set, gets every object.
absl::Status ReadDump(const std::string& path, absl::Span<const Kind> kinds, ObjectSink& sink,
                      const std::function<absl::Status(const Manifest&)>& also = nullptr);

absl::StatusOr<std::shared_ptr<const Snapshot>> LoadSnapshotFile(const std::string& path,
                                                                 absl::Span<const Kind> kinds);

// Warnings for a dump with no nodes or no pods, which was more likely cut down than really so.
std::vector<std::string> GapsIn(const Snapshot& loaded, absl::Span<const Kind> wanted);

}  // namespace plimsoll::kube
