// Usage: fuzz CORPUS_DIR [libFuzzer's flags]. The folder's name is the target's.

#include <filesystem>
#include <fstream>
#include <map>

#include "estimator_core/estimate/fit/fit.h"
#include "estimator_core/scaling/down/scale_down.h"
#include "estimator_core/scaling/up/scale_up.h"
#include "test/fuzz/target.h"
#include "test/harness/builders.h"

namespace plimsoll::fuzz {
namespace {

Target chosen;

}  // namespace

void Exercise(const Snapshot& snapshot) {
  FitQuestion fit{.workloads = {{.name_space = "shop"}}};
  fit.workloads[0].pod.resources.containers.push_back({.requests = test::Resources("cpu=1")});
  const absl::StatusOr<FitAnswer> answer = Fit(snapshot, fit, Budget());
  Require(!answer.ok() || answer->sets >= 0, "a count is not negative");
  const scaling::NodeGroup all = {.name = "all", .max_size = 50, .node_selector = LabelSelector()};
  scaling::PlanScaleUp(snapshot, {.groups = {all}}, Budget()).IgnoreError();
  scaling::PlanScaleDown(snapshot, {.groups = {all}}, Budget()).IgnoreError();
}

}  // namespace plimsoll::fuzz

extern "C" int LLVMFuzzerInitialize(const int* argc, char*** argv) {
  using namespace plimsoll::fuzz;
  const std::map<std::string, Target> targets = {{"frames", Frames()},
                                                 {"manifests", Manifests()},
                                                 {"quantities", Quantities()},
                                                 {"requests", Requests()},
                                                 {"selectors", Selectors()}};
  // One input, to run again, is a file in such a folder.
  const std::filesystem::path path = *argc > 1 ? (*argv)[1] : "";
  const bool is_input = std::filesystem::is_regular_file(path);
  const auto target = targets.find((is_input ? path.parent_path() : path).filename());
  Require(target != targets.end(), "the first argument is a folder with a target's name");
  chosen = target->second;
  if (is_input) return 0;
  std::filesystem::create_directories(path);
  int number = 0;
  for (const std::string& seed : chosen.seeds())
    std::ofstream(path / ("seed-" + std::to_string(number++)), std::ios::binary) << seed;
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  plimsoll::fuzz::chosen.run({data, size});
  return 0;
}
