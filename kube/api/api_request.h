#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/string_view.h"
#include "absl/time/time.h"

namespace plimsoll::kube {

// A GET.
struct ApiRequest {
  std::string path;
  // Not yet escaped.
  std::vector<std::pair<std::string, std::string>> query;
  std::string accept;
  // For the whole transfer.
  absl::Duration timeout;
  // The reply may be huge. It gets an HTTP/1.1 connection of its own, which is faster, and keeps it
  // from holding up the watches.
  bool is_bulky = false;
};

// Takes the next piece of a successful reply's body. Returning false ends the transfer.
using BodyHandler = std::function<bool(absl::string_view)>;

}  // namespace plimsoll::kube
