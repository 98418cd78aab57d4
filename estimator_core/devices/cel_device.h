// The variable `device`. It learns about a device only by asking questions, so two devices that
// give the same answers look the same to an expression.
#pragma once

#include <cstdint>
#include <string>
#include <utility>

#include "absl/functional/function_ref.h"
#include "estimator_core/cel/environment.h"
#include "estimator_core/model/device_objects.h"

namespace plimsoll::internal {

struct DeviceQuestion {
  enum class Type : uint8_t { kDriver, kIsShared, kValue, kHasName, kNames, kDomains };
  Type type = Type::kDriver;
  // Whether it is about capacities, and not attributes.
  bool of_capacity = false;
  // "DOMAIN/NAME", or for kNames "DOMAIN".
  std::string subject;

  bool operator==(const DeviceQuestion&) const = default;

  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const DeviceQuestion& question) {
    return Hash::combine(std::move(hash), question.type, question.of_capacity, question.subject);
  }
};

// The result points into the arguments, and may use `buffer`.
absl::string_view AnswerOf(const DeviceQuestion& question, absl::string_view driver,
                           const Device& device, std::string& buffer);

// Gives AnswerOf the device at hand, valid until the next call.
using AskDevice = absl::FunctionRef<absl::string_view(const DeviceQuestion&)>;

// What `ask` refers to must outlive the result, and every value drawn from it.
cel::Value CelDevice(AskDevice ask);

// Declares `device`, quantities and versions.
const cel::Environment& SelectorEnvironment();

}  // namespace plimsoll::internal
