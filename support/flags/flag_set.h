#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"

namespace plimsoll {

// What is wrong with a command line: one sentence each, which names its flag.
using Problems = std::vector<std::string>;

// Flags as Go's pflag reads them: `--name=value`, `--name value`, `--bool=false`, `-v=4`, `_` for
// `-` in a name, and the last value wins.
class FlagSet {
 public:
  using Take = std::function<absl::Status(const std::string&)>;

  FlagSet(const std::string& program, const std::string& description);
  ~FlagSet();

  // The heading in the help for the flags added from now on.
  void Section(const std::string& heading);

  // `names` is such as "-n,--namespace". The target's present value is the default, and it must
  // outlive Parse.
  void Add(const std::string& names, std::string& target, const std::string& help);
  void Add(const std::string& names, bool& target, const std::string& help);
  void Add(const std::string& names, int& target, const std::string& help);
  void Add(const std::string& names, double& target, const std::string& help);
  void Add(const std::string& names, absl::Duration& target, const std::string& help);
  void AddNotNegative(const std::string& names, int& target, const std::string& help);
  void AddNotNegative(const std::string& names, absl::Duration& target, const std::string& help);
  // Calls `take` for each use of the flag, in order.
  void AddEach(const std::string& names, const std::string& value_name, Take take,
               const std::string& help);

  // Appends the value of each use of the flag.
  void AddList(const std::string& names, const std::string& value_name,
               std::vector<std::string>& target, const std::string& help);

  // A flag whose uses, all together, stand for values of other flags, by their long names. Those go
  // to the flags that exist and were not given.
  using Values = std::map<std::string, std::string>;
  void AddPreset(const std::string& name, const std::string& value_name,
                 std::function<absl::StatusOr<Values>(const std::vector<std::string>&)> expand,
                 const std::string& help);
  // The last value on the command line. For `expand`, and after Parse.
  std::optional<std::string> Given(const std::string& name) const;

  // Takes the arguments that are no flags, which are otherwise a problem.
  void AddArguments(std::vector<std::string>& target);

  // Accepted, unless `check` refuses the value, and left out of the help.
  void Ignore(const std::string& names, Take check = &TakeAny);
  void IgnoreSwitch(const std::string& names, Take check = &TakeAny);

  // Goes on past a bad value, so as to report all of them. `arguments` excludes the program.
  Problems Parse(const std::vector<std::string>& arguments);

  bool HelpRequested() const;
  std::string Help() const;

 private:
  static absl::Status TakeAny(const std::string& /*value*/) { return absl::OkStatus(); }

  struct Parser;
  std::unique_ptr<Parser> parser_;
};

}  // namespace plimsoll
