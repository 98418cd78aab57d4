// A ProvisioningRequest of autoscaling.x-k8s.io/v1, and its life.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "absl/time/time.h"
#include "kube/api/json.h"

namespace plimsoll::autoscaler {

inline constexpr const char* kRequestApi = "autoscaling.x-k8s.io/v1";

struct ProvisioningOptions {
  bool enabled = false;
  std::string instance;
  absl::Duration patience = absl::Minutes(5);
  // Set by Options::Complete.
  bool serves_atomic = false;
};

// One condition to set. Accepted is set along with any.
struct StatusChange {
  std::string type;
  bool is_true = true;
  std::string reason;
  std::string message;
  // For `provisioningClassDetails`.
  std::map<std::string, std::string> details;

  bool IsGrant() const { return type == "Provisioned" && is_true; }
};

struct Request {
  // Unset for one that is not ours to answer.
  static std::optional<Request> From(const kube::ApiJson& object,
                                     const ProvisioningOptions& options);

  std::string Path() const;
  // The condition of that type, or null.
  const kube::ApiJson& Condition(absl::string_view type) const;
  // What its age alone calls for.
  std::optional<StatusChange> Expiry(absl::Time now) const;
  bool IsDueForDeletion(absl::Time now) const;
  // The object to write to its status.
  kube::ApiJson With(const StatusChange& change, absl::Time now) const;

  kube::ApiJson object;
  std::string name_space;
  std::string name;
  std::string uid;
  std::string version;
  absl::Time created;
  bool is_atomic = false;
  // Its first refusal is final.
  bool is_impatient = false;
  std::optional<absl::Time> granted_at;
  // It holds no room, and wants none.
  bool has_ended = false;
};

using RequestPointer = std::shared_ptr<const Request>;

}  // namespace plimsoll::autoscaler
