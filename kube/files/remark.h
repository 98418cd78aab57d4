#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace plimsoll::kube {

// Something that the author of a file should know, and that did not stop it from being read.
struct Remark {
  enum class Weight : uint8_t {
    // The file was read as kubectl reads it, which may not be what its author meant.
    kNote,
    // The answer may not hold for the file.
    kDoubt,
    // The file makes pods that no answer includes.
    kOmission,
  };
  Weight weight = Weight::kNote;
  std::string text;
};
using Remarks = std::vector<Remark>;

}  // namespace plimsoll::kube
