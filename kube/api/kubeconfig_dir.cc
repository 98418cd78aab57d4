#include "kube/api/kubeconfig_dir.h"

#include <filesystem>
#include <set>
#include <utility>

#include "absl/strings/str_cat.h"
#include "estimator_core/base/errors.h"

namespace plimsoll::kube {
namespace {

namespace fs = std::filesystem;

std::string ClusterNameOf(const fs::path& file) {
  for (const char* ending : {".kubeconfig", ".config", ".conf", ".yaml", ".yml", ".json"}) {
    if (file.extension() == ending) return file.stem();
  }
  return file.filename();
}

bool MayBeKubeconfig(const std::string& name) {
  for (const char* ending : {"~", ".crt", ".key", ".pem", ".token"}) {
    if (name.ends_with(ending)) return false;
  }
  return !name.starts_with('.');
}

absl::StatusOr<std::set<fs::path>> CandidatesIn(const std::string& dir) {
  std::set<fs::path> files;
  std::error_code error;
  for (fs::directory_iterator entry(dir, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    const std::string name = entry->path().filename();
    // While the kubelet takes a key out of a Secret, its link leads nowhere.
    std::error_code dangling;
    if (entry->is_regular_file(dangling) && MayBeKubeconfig(name))
      files.insert(fs::absolute(entry->path()).lexically_normal());
  }
  if (error) return absl::ErrnoToStatus(error.value(), "cannot read " + Quoted(dir));
  return files;
}

}  // namespace

absl::StatusOr<ClusterFiles> LoadKubeconfigDir(const std::string& dir) {
  PLIMSOLL_ASSIGN_OR_RETURN(const std::set<fs::path> files, CandidatesIn(dir));
  std::map<fs::path, absl::StatusOr<Connection>> loaded;
  std::set<fs::path> accessories;
  for (const fs::path& file : files) {
    const absl::StatusOr<Connection>& connection = loaded[file] = LoadKubeconfig({.path = file});
    if (!connection.ok()) continue;
    const k8s::Kubeconfig::User& user = connection->user;
    accessories.insert({connection->cluster.certificate_authority(), user.client_certificate(),
                        user.client_key(), user.token_file(), user.exec().command()});
  }

  ClusterFiles clusters;
  for (auto& [file, connection] : loaded) {
    if (accessories.contains(file)) continue;
    const auto [cluster, is_new] = clusters.try_emplace(
        ClusterNameOf(file), ClusterFile{file.filename(), std::move(connection)});
    if (is_new) continue;
    cluster->second.connection = absl::InvalidArgumentError(
        absl::StrCat(Quoted(cluster->second.file_name), " and ", Quoted(file.filename().string()),
                     " both stand for this cluster"));
  }
  return clusters;
}

}  // namespace plimsoll::kube
