#include "kube/watch/watch_frames.h"

#include "estimator_core/base/errors.h"

namespace plimsoll::kube {

absl::Status WatchFrames::Add(absl::string_view chunk,
                              absl::FunctionRef<absl::Status(absl::string_view)> visit) {
  constexpr size_t kHeader = 4;
  partial_.append(chunk.data(), chunk.size());
  absl::string_view rest = partial_;
  while (rest.size() >= kHeader) {
    size_t length = 0;
    for (const char byte : rest.substr(0, kHeader)) {
      length = length << 8 | static_cast<unsigned char>(byte);
    }
    if (length > kLargestFrame) {
      return absl::DataLossError("the watch is not Kubernetes protobuf, or a frame is over 32 MiB");
    }
    if (rest.size() < kHeader + length) break;
    PLIMSOLL_RETURN_IF_ERROR(visit(rest.substr(kHeader, length)));
    rest.remove_prefix(kHeader + length);
  }
  partial_.erase(0, partial_.size() - rest.size());
  return absl::OkStatus();
}

}  // namespace plimsoll::kube
