// Each takes the arguments that are left without the command's name, and returns the exit code.
#pragma once

#include <string>
#include <vector>

namespace plimsoll::cli {

int RunCompletion(const std::vector<std::string>& arguments);
int RunConsolidate(const std::vector<std::string>& arguments);
int RunFit(const std::vector<std::string>& arguments);
int RunHpa(const std::vector<std::string>& arguments);
int RunNodeGroups(const std::vector<std::string>& arguments);
int RunReport(const std::vector<std::string>& arguments);
int RunRollout(const std::vector<std::string>& arguments);
int RunScaleDown(const std::vector<std::string>& arguments);
int RunScaleUp(const std::vector<std::string>& arguments);
int RunSnapshot(const std::vector<std::string>& arguments);
int RunSurvive(const std::vector<std::string>& arguments);
int RunUnschedulable(const std::vector<std::string>& arguments);

}  // namespace plimsoll::cli
