#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace plimsoll::kube {

// The .yaml, .yml and .json files below a folder, compressed with gzip or not, in order. As in
// kubectl, it follows no link to a folder. For any other path, that path.
// With `subfolders` it stays in the folder, and adds to that list those that have such files.
absl::StatusOr<std::vector<std::string>> ManifestFilesIn(
    const std::string& path, std::vector<std::string>* subfolders = nullptr);

// The paths that a pattern such as "base/*.yaml" stands for. The pattern itself if it is a path, or
// matches none.
std::vector<std::string> PathsMatching(const std::string& pattern);

}  // namespace plimsoll::kube
