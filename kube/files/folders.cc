#include "kube/files/folders.h"

#include <glob.h>

#include <algorithm>
#include <filesystem>

#include "estimator_core/base/errors.h"

namespace plimsoll::kube {
namespace {

namespace fs = std::filesystem;

bool HasManifestName(const fs::path& file) {
  const fs::path ending = (file.extension() == ".gz" ? file.stem() : file).extension();
  // kustomize takes the last for its file too, and a reader must know that it is there.
  return ending == ".yaml" || ending == ".yml" || ending == ".json" ||
         file.filename() == "Kustomization";
}

// A hidden folder, such as .git, is none that a person would expect to be read.
bool MayHoldManifests(const fs::path& folder) {
  if (folder.filename().string().starts_with('.')) return false;
  const auto files = ManifestFilesIn(folder);
  return !files.ok() || !files->empty();
}

}  // namespace

absl::StatusOr<std::vector<std::string>> ManifestFilesIn(const std::string& path,
                                                         std::vector<std::string>* subfolders) {
  std::error_code error;
  if (path == "-" || !fs::is_directory(path, error)) return std::vector{path};
  std::vector<fs::path> files;
  for (fs::recursive_directory_iterator entry(path, error); !error && entry != fs::end(entry);
       entry.increment(error)) {
    std::error_code ignored;
    if (!entry->is_directory(ignored)) {
      if (HasManifestName(entry->path())) files.push_back(entry->path());
    } else if (subfolders != nullptr) {
      entry.disable_recursion_pending();
      if (MayHoldManifests(entry->path())) subfolders->push_back(entry->path());
    }
  }
  if (error) return absl::ErrnoToStatus(error.value(), "cannot read all of " + Quoted(path));
  std::ranges::sort(files);
  if (subfolders != nullptr) std::ranges::sort(*subfolders);
  return std::vector<std::string>(files.begin(), files.end());
}

std::vector<std::string> PathsMatching(const std::string& pattern) {
  glob_t found{};
  std::vector<std::string> paths = {pattern};
  if (std::error_code ignored;
      !fs::exists(pattern, ignored) && glob(pattern.c_str(), 0, nullptr, &found) == 0) {
    paths.assign(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  }
  globfree(&found);
  return paths;
}

}  // namespace plimsoll::kube
