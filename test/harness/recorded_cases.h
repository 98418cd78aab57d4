#pragma once

#include <map>
#include <string>
#include <vector>

namespace plimsoll::test {

// A folder of test/cases.
struct RecordedCase {
  explicit RecordedCase(const std::string& name);

  std::string cluster_file;
  std::string workload_file;
  // The counts that kube-scheduler reached in its runs.
  std::vector<int> scheduled;
  // Serialized MaxAvailableReplicas requests, by Karmada version.
  std::map<std::string, std::string> requests;
};

// With _ for -, as GoogleTest wants a test's name.
std::vector<std::string> RecordedCaseNames(const std::string& prefix,
                                           const std::string& set = "cases");
std::string RecordedFolder(const std::string& set, const std::string& name);

}  // namespace plimsoll::test
