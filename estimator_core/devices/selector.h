#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "estimator_core/model/device_objects.h"

namespace plimsoll::internal {

// A CEL expression that picks devices, as in a DeviceClass or a request.
class DeviceSelector {
 public:
  struct Verdict {
    enum class Type : uint8_t {
      kNoMatch,
      kMatch,
      // kube-scheduler would get an error, and give up on the pod.
      kError,
      // The outcome hangs on something that this library does not have.
      kNotModelled,
    };
    Type type = Type::kNoMatch;
    // For the last two.
    std::string message;
  };

  // INVALID_ARGUMENT if the API server would refuse the expression, and UNIMPLEMENTED, with the
  // name of what it uses, if it is outside the part of CEL that is modelled.
  static absl::StatusOr<DeviceSelector> Compile(absl::string_view expression);

  DeviceSelector(DeviceSelector&&) noexcept;
  DeviceSelector& operator=(DeviceSelector&&) noexcept;
  ~DeviceSelector();

  // Runs the expression only once for all devices that agree on what it reads, so a serial number
  // that it does not read costs nothing. The result is valid until the next call. Not thread-safe.
  const Verdict& Judge(absl::string_view driver, const Device& device);

 private:
  class State;
  explicit DeviceSelector(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace plimsoll::internal
