#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/time/time.h"

namespace plimsoll {

// What is wrong with a command line: one sentence each, which names its flag.
using Problems = std::vector<std::string>;

// Flags as Go's pflag reads them: `--name=value`, `--name value`, `--bool=false`, `-v=4`, `_` for
// `-` in a name, and the last value wins.
class FlagSet {
 public:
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
  // Calls `take` for each use of the flag, in order.
  void AddEach(const std::string& names, const std::string& value_name,
               std::function<absl::Status(const std::string&)> take, const std::string& help);

  // Appends the value of each use of the flag.
  void AddList(const std::string& names, const std::string& value_name,
               std::vector<std::string>& target, const std::string& help);

  // Takes the arguments that are no flags, which are otherwise a problem.
  void AddArguments(std::vector<std::string>& target);

  // Accepted, and left out of the help.
  void Ignore(const std::string& names);
  void IgnoreSwitch(const std::string& names);

  // Goes on past a bad value, so as to report all of them. `arguments` excludes the program.
  Problems Parse(const std::vector<std::string>& arguments);

  bool HelpRequested() const;
  std::string Help() const;

 private:
  struct Parser;
  std::unique_ptr<Parser> parser_;
};

}  // namespace plimsoll
