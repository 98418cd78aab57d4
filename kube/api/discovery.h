#pragma once

#include <map>
#include <string>
#include <vector>

#include "kube/api/json_client.h"
#include "kube/api/names.h"

namespace plimsoll::kube {

// Finds what an API server serves. It asks each question once. For one thread.
class Discovery {
 public:
  // Both are fit for a path.
  struct Resource {
    std::string api_version;
    std::string plural;
  };

  explicit Discovery(JsonApi& api) : api_(api) {}

  // Such as "apps/v1", the preferred one first. Never empty. NOT_FOUND if the group is not served.
  absl::StatusOr<std::vector<std::string>> VersionsOf(const std::string& group);
  absl::StatusOr<Resource> Find(const GroupKind& kind);

 private:
  const absl::StatusOr<ApiJson>& Get(const std::string& path);

  JsonApi& api_;
  std::map<std::string, absl::StatusOr<ApiJson>> replies_;
};

}  // namespace plimsoll::kube
