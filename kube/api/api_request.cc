#include "kube/api/api_request.h"

#include <curl/curl.h>

#include <memory>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"

namespace plimsoll::kube {

std::string PathSegment(absl::string_view name) {
  if (name == "." || name == "..") return absl::StrReplaceAll(name, {{".", "%2E"}});
  const std::string text(name);
  const std::unique_ptr<char, decltype(&curl_free)> escaped(
      curl_easy_escape(nullptr, text.c_str(), static_cast<int>(text.size())), curl_free);
  return escaped.get();
}

std::string CollectionPath(absl::string_view api_version, absl::string_view name_space,
                           absl::string_view plural) {
  return absl::StrCat(absl::StrContains(api_version, '/') ? "/apis/" : "/api/", api_version,
                      name_space.empty() ? "" : "/namespaces/", PathSegment(name_space), "/",
                      plural);
}

std::string ObjectPath(absl::string_view api_version, absl::string_view name_space,
                       absl::string_view plural, absl::string_view name) {
  return absl::StrCat(CollectionPath(api_version, name_space, plural), "/", PathSegment(name));
}

}  // namespace plimsoll::kube
