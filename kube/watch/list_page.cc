#include "kube/watch/list_page.h"

#include <google/protobuf/io/coded_stream.h>

#include "estimator_core/base/errors.h"
#include "kube/api/api_reply.h"
#include "kube/watch/watch_frames.h"

namespace plimsoll::kube {
namespace {

absl::Status Malformed() {
  return absl::DataLossError("the list is not Kubernetes protobuf, or an item is over 32 MiB");
}

}  // namespace

absl::Status ListPage::Add(absl::string_view chunk, Visitor visit) {
  partial_.append(chunk.data(), chunk.size());
  absl::string_view rest = partial_;
  if (!has_prefix_) {
    if (rest.size() < kProtobufPrefix.size()) return absl::OkStatus();
    if (rest.substr(0, kProtobufPrefix.size()) != kProtobufPrefix) return Malformed();
    rest.remove_prefix(kProtobufPrefix.size());
    has_prefix_ = true;
  }
  while (true) {
    PLIMSOLL_ASSIGN_OR_RETURN(const size_t used, ReadField(rest, visit));
    if (used == 0) break;
    rest.remove_prefix(used);
  }
  partial_.erase(0, partial_.size() - rest.size());
  return absl::OkStatus();
}

// Every field of an envelope and of a list is a tag, a length and that many bytes.
absl::StatusOr<size_t> ListPage::ReadField(absl::string_view bytes, Visitor visit) {
  constexpr size_t kLongestHeader = 15;
  constexpr uint32_t kLengthDelimited = 2;
  google::protobuf::io::CodedInputStream header(
      reinterpret_cast<const uint8_t*>(bytes.data()),
      static_cast<int>(std::min(bytes.size(), kLongestHeader)));
  uint32_t tag = 0;
  uint64_t length = 0;
  if (!header.ReadVarint32(&tag) || !header.ReadVarint64(&length)) {
    if (bytes.size() >= kLongestHeader) return Malformed();
    return 0;
  }
  if (tag % 8 != kLengthDelimited) return Malformed();
  const uint32_t field = tag / 8;
  const size_t start = header.CurrentPosition();
  if (!list_left_ && field == k8s::Envelope::kPayloadFieldNumber) {
    list_left_ = length;
    return start;
  }

  if (length > WatchFrames::kLargestFrame) return Malformed();
  const size_t size = start + length;
  if (bytes.size() < size) return 0;
  if (list_left_.value_or(0) == 0) return size;
  if (size > *list_left_) return Malformed();
  *list_left_ -= size;
  if (field == k8s::List::kItemsFieldNumber) {
    PLIMSOLL_RETURN_IF_ERROR(visit(bytes.substr(start, length)));
  } else if (field == k8s::List::kMetadataFieldNumber) {
    PLIMSOLL_RETURN_IF_ERROR(ParseMessage(bytes.substr(start, length), metadata_));
  }
  return size;
}

absl::StatusOr<k8s::List::Meta> ListPage::Finish() const {
  if (list_left_ != 0 || !partial_.empty()) return absl::DataLossError("the list was cut short");
  if (metadata_.resource_version().empty()) return absl::DataLossError("a list has no version");
  return metadata_;
}

}  // namespace plimsoll::kube
