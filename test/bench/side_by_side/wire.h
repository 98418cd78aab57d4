// The one gRPC client that every server is measured with, and the server that does nothing.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "absl/status/statusor.h"

namespace grpc {
class Channel;
}  // namespace grpc

namespace plimsoll::bench {

enum class Method : uint8_t { kReplicas, kSets, kFit, kScaleDown };

// One plaintext connection, which all calls share, as those of Karmada's scheduler do.
class Caller {
 public:
  explicit Caller(int port);

  // Returns the count in the reply.
  absl::StatusOr<int32_t> Call(Method method, const std::string& request) const;

  // Keeps `callers` calls under way until `next_request` returns null. All run on this thread,
  // since a thread for each would make the client the slower side.
  absl::Status CallAtOnce(int callers, Method method,
                          const std::function<const std::string*()>& next_request) const;

 private:
  std::shared_ptr<grpc::Channel> channel_;
};

// Answers MaxAvailableReplicas with an empty reply, until the process is killed.
void ServeFloor(int port);

}  // namespace plimsoll::bench
