#include "kube/api/discovery.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "estimator_core/base/errors.h"

namespace plimsoll::kube {

const absl::StatusOr<ApiJson>& Discovery::Get(const std::string& path) {
  const auto [reply, is_new] = replies_.try_emplace(path);
  if (is_new) reply->second = api_.Get(path);
  return reply->second;
}

absl::StatusOr<std::vector<std::string>> Discovery::VersionsOf(const std::string& group) {
  if (group.empty()) return std::vector<std::string>{"v1"};
  const absl::StatusOr<ApiJson>& reply = Get("/apis/" + PathSegment(group));
  PLIMSOLL_RETURN_IF_ERROR(reply.status());
  std::vector<std::string> versions;
  for (const ApiJson& version : ItemsAt(*reply, {"versions"}))
    versions.push_back(
        absl::StrCat(PathSegment(group), "/", PathSegment(TextAt(version, {"version"}))));
  if (versions.empty()) return absl::NotFoundError(Quoted(group) + " has no version");
  return versions;
}

absl::StatusOr<Discovery::Resource> Discovery::Find(const GroupKind& kind) {
  const absl::StatusOr<std::vector<std::string>> versions = VersionsOf(kind.group);
  if (!absl::IsNotFound(versions.status())) PLIMSOLL_RETURN_IF_ERROR(versions.status());
  for (const std::string& version : versions.value_or(std::vector<std::string>())) {
    const absl::StatusOr<ApiJson>& reply = Get((kind.group.empty() ? "/api/" : "/apis/") + version);
    PLIMSOLL_RETURN_IF_ERROR(reply.status());
    for (const ApiJson& resource : ItemsAt(*reply, {"resources"})) {
      const std::string name = TextAt(resource, {"name"});
      if (TextAt(resource, {"kind"}) == kind.kind && !absl::StrContains(name, '/'))
        return Resource{version, PathSegment(name)};
    }
  }
  return absl::NotFoundError(absl::StrCat("the cluster has no kind ", Quoted(kind.kind),
                                          " in the group ", Quoted(kind.group)));
}

}  // namespace plimsoll::kube
