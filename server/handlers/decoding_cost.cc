#include "server/handlers/decoding_cost.h"

#include "absl/strings/str_cat.h"
#include "estimator_core/base/errors.h"

namespace plimsoll::server {
namespace {

// The low three bits of a tag.
enum WireType : uint8_t { kVarint = 0, kFixed64 = 1, kLengthDelimited = 2, kFixed32 = 5 };

// protobuf grows a longer string by doubling, which takes three times its size.
constexpr int kLongestValue = 48'000'000;

// False for a group too, which no caller sends and which could hold any number of fields.
bool SkipValue(google::protobuf::io::CodedInputStream& input, uint32_t wire_type) {
  uint64_t number = 0;
  int length = 0;
  switch (wire_type) {
    case kVarint:
      return input.ReadVarint64(&number);
    case kFixed64:
      return input.Skip(8);
    case kLengthDelimited:
      return input.ReadVarintSizeAsInt(&length) && length <= kLongestValue && input.Skip(length);
    case kFixed32:
      return input.Skip(4);
    default:
      return false;
  }
}

}  // namespace

absl::Status ChargeForDecoding(google::protobuf::io::CodedInputStream& input,
                               const google::protobuf::Descriptor& type, int64_t& budget) {
  constexpr int64_t kPerMessage = 200;
  constexpr int64_t kPerValue = 40;
  const auto malformed = [&] {
    return absl::InvalidArgumentError(absl::StrCat("cannot decode a ", type.full_name()));
  };
  while (const uint32_t tag = input.ReadTag()) {
    const auto* field = type.FindFieldByNumber(static_cast<int>(tag >> 3));
    const bool is_message =
        field != nullptr && field->message_type() != nullptr && (tag & 7) == kLengthDelimited;
    budget -= is_message ? kPerMessage : kPerValue;
    if (budget < 0) return absl::ResourceExhaustedError("the request has too many parts");
    if (is_message) {
      int length = 0;
      if (!input.ReadVarintSizeAsInt(&length)) return malformed();
      const auto outer = input.PushLimit(length);
      PLIMSOLL_RETURN_IF_ERROR(ChargeForDecoding(input, *field->message_type(), budget));
      input.PopLimit(outer);
    } else if (tag >> 3 == 0 || !SkipValue(input, tag & 7)) {
      return malformed();
    }
  }
  return input.ConsumedEntireMessage() ? absl::OkStatus() : malformed();
}

}  // namespace plimsoll::server
