#pragma once

#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"

namespace plimsoll::kube {

using WriteText = absl::FunctionRef<void(absl::string_view)>;

// Puts what `produce` writes at `path`, compressed if that ends in ".gz". An earlier file stays as
// it is until the new one is whole, and passes its permissions on.
absl::Status ReplaceFile(const std::string& path, absl::FunctionRef<void(WriteText)> produce);

}  // namespace plimsoll::kube
