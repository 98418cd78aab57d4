#include "server/handlers/decoding_cost.h"

#include <google/protobuf/wire_format_lite.h>

#include "absl/strings/str_cat.h"
#include "estimator_core/base/errors.h"

namespace plimsoll::server {

absl::Status ChargeForDecoding(google::protobuf::io::CodedInputStream& input,
                               const google::protobuf::Descriptor& type, int64_t& budget) {
  using Wire = google::protobuf::internal::WireFormatLite;
  constexpr int64_t kPerMessage = 200;
  constexpr int64_t kPerValue = 40;
  const auto malformed = [&] {
    return absl::InvalidArgumentError(absl::StrCat("cannot decode a ", type.full_name()));
  };
  while (const uint32_t tag = input.ReadTag()) {
    const auto* field = type.FindFieldByNumber(Wire::GetTagFieldNumber(tag));
    const bool is_message = field != nullptr && field->message_type() != nullptr &&
                            Wire::GetTagWireType(tag) == Wire::WIRETYPE_LENGTH_DELIMITED;
    budget -= is_message ? kPerMessage : kPerValue;
    if (budget < 0) return absl::ResourceExhaustedError("the request has too many parts");
    if (is_message) {
      int length = 0;
      if (!input.ReadVarintSizeAsInt(&length)) return malformed();
      const auto outer = input.PushLimit(length);
      PLIMSOLL_RETURN_IF_ERROR(ChargeForDecoding(input, *field->message_type(), budget));
      input.PopLimit(outer);
    } else if (Wire::GetTagWireType(tag) == Wire::WIRETYPE_START_GROUP ||
               !Wire::SkipField(&input, tag)) {
      // A group, which no caller sends, could hold any number of fields.
      return malformed();
    }
  }
  return input.ConsumedEntireMessage() ? absl::OkStatus() : malformed();
}

}  // namespace plimsoll::server
