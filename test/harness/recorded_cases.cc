#include "test/harness/recorded_cases.h"

#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "absl/strings/escaping.h"
#include "absl/strings/str_replace.h"
#include "test/harness/files.h"

namespace plimsoll::test {

std::string RecordedFolder(const std::string& set, const std::string& name) {
  return SourcePath("test/" + set + "/" + absl::StrReplaceAll(name, {{"_", "-"}}));
}

RecordedCase::RecordedCase(const std::string& name) {
  const std::string folder = RecordedFolder("cases", name);
  cluster_file = folder + "/cluster.yaml";
  workload_file = folder + "/workload.yaml";
  const auto expected = nlohmann::json::parse(Contents(folder + "/expected.json"));
  expected.at("scheduled").get_to(scheduled);
  for (const auto& [version, base64] : expected.value("requests", decltype(requests)())) {
    absl::Base64Unescape(base64, &requests[version]);
  }
}

std::vector<std::string> RecordedCaseNames(const std::string& prefix, const std::string& set) {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(SourcePath("test/" + set))) {
    const std::string name = entry.path().filename();
    if (entry.is_directory() && name.starts_with(prefix)) {
      names.push_back(absl::StrReplaceAll(name, {{"-", "_"}}));
    }
  }
  std::ranges::sort(names);
  return names;
}

}  // namespace plimsoll::test
