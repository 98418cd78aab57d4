#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/string_view.h"
#include "absl/time/time.h"

namespace plimsoll::kube {

// Not yet escaped.
using Query = std::vector<std::pair<std::string, std::string>>;

struct ApiRequest {
  std::string method = "GET";
  // Outside text goes in through PathSegment.
  std::string path;
  Query query;
  std::string accept;
  // JSON, or empty.
  std::string body;
  // For the whole transfer.
  absl::Duration timeout;
  // The reply may be huge. It gets an HTTP/1.1 connection of its own, which is faster, and keeps it
  // from holding up the watches.
  bool is_bulky = false;
  // If set, it is asked after all waiting, on the loop's thread. A no makes the request CANCELLED.
  std::function<bool()> may_send;
};

// `name` escaped, so that it stays one step of a path.
std::string PathSegment(absl::string_view name);

// The path of a collection, such as /apis/apps/v1/namespaces/shop/deployments. `name_space` may be
// empty.
std::string CollectionPath(absl::string_view api_version, absl::string_view name_space,
                           absl::string_view plural);
std::string ObjectPath(absl::string_view api_version, absl::string_view name_space,
                       absl::string_view plural, absl::string_view name);

// Takes the next piece of a successful reply's body. Returning false ends the transfer.
using BodyHandler = std::function<bool(absl::string_view)>;

}  // namespace plimsoll::kube
