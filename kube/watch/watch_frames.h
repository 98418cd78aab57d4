#pragma once

#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/strings/string_view.h"

namespace plimsoll::kube {

// Cuts a watch's byte stream into its frames, each behind a four-byte big-endian length.
class WatchFrames {
 public:
  // Far above what etcd can store in one object.
  static constexpr size_t kLargestFrame = size_t{32} << 20;

  // Visits each frame that `chunk` completes. After an error the stream is unusable.
  absl::Status Add(absl::string_view chunk,
                   absl::FunctionRef<absl::Status(absl::string_view)> visit);

 private:
  std::string partial_;
};

}  // namespace plimsoll::kube
