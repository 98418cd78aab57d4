#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "absl/synchronization/notification.h"
#include "absl/time/time.h"

namespace plimsoll {

// Samples every thread's stack for `length`, or until `cut_short`. Returns the profile in
// gperftools' format, which pprof reads. FAILED_PRECONDITION while another is being taken.
absl::StatusOr<std::string> ProfileCpu(absl::Duration length, const absl::Notification& cut_short);

// Answers pprof's question "0x1234+0x5678" with a line "ADDRESS NAME" for each function it knows.
std::string NameFunctions(absl::string_view addresses);

}  // namespace plimsoll
