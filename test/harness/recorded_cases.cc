#include "test/harness/recorded_cases.h"

#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "absl/strings/escaping.h"
#include "absl/strings/str_replace.h"
#include "test/harness/files.h"

namespace plimsoll::test {

RecordedCase::RecordedCase(const std::string& name) {
  const std::string folder = SourcePath("test/cases/" + absl::StrReplaceAll(name, {{"_", "-"}}));
  cluster_file = folder + "/cluster.yaml";
  workload_file = folder + "/workload.yaml";
  const auto expected = nlohmann::json::parse(Contents(folder + "/expected.json"));
  expected.at("scheduled").get_to(scheduled);
  for (const auto& [version, base64] : expected.value("requests", decltype(requests)())) {
    absl::Base64Unescape(base64, &requests[version]);
  }
}

std::vector<std::string> RecordedCaseNames(const std::string& prefix) {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(SourcePath("test/cases"))) {
    const std::string name = entry.path().filename();
    if (entry.is_directory() && name.starts_with(prefix)) {
      names.push_back(absl::StrReplaceAll(name, {{"-", "_"}}));
    }
  }
  std::ranges::sort(names);
  return names;
}

}  // namespace plimsoll::test
