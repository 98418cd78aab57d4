#pragma once

#include <gmock/gmock.h>

#include <map>

#include "test/harness/manifests.h"
#include "test/harness/process.h"

namespace plimsoll::test {

// `command` is scale-up or scale-down.
inline Finished RunPlan(const std::string& command, const std::vector<nlohmann::json>& groups,
                        const Arguments& flags, const std::string& input = "") {
  const TempDir dir;
  const std::string file = dir.Write("groups.json", nlohmann::json{{"nodeGroups", groups}}.dump());
  return RunToEnd(Arguments{ProgramPath("plimsoll"), command, "--node-groups", file} + flags,
                  input);
}

inline nlohmann::json PlanAsJson(const std::string& command,
                                 const std::vector<nlohmann::json>& groups, const Arguments& flags,
                                 const std::string& input = "") {
  const Finished run = RunPlan(command, groups, flags + Arguments{"-ojson"}, input);
  EXPECT_EQ(run.exit_code, 0) << run.errors;
  return nlohmann::json::parse(run.output);
}

// The plan for a dump, which must be the same once `plimsoll snapshot` has cut that down.
inline nlohmann::json PlanFor(const std::string& command,
                              const std::vector<nlohmann::json>& objects,
                              const std::vector<nlohmann::json>& groups, const Arguments& flags) {
  const Arguments all = flags + Arguments{"--snapshot=-"};
  nlohmann::json plan = PlanAsJson(command, groups, all, DumpOf(objects));
  const Finished saved =
      RunToEnd({ProgramPath("plimsoll"), "snapshot", "--snapshot=-"}, DumpOf(objects));
  EXPECT_EQ(PlanAsJson(command, groups, all, saved.output), plan);
  return plan;
}

using Increases = std::map<std::string, int>;

inline Increases IncreasesIn(const nlohmann::json& plan) {
  Increases increases;
  for (const nlohmann::json& each : plan.at("increases"))
    increases[each.at("nodeGroup")] = each.at("nodes");
  return increases;
}

}  // namespace plimsoll::test
