#pragma once

#include <sys/types.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "test/harness/files.h"

namespace plimsoll::test {

using Arguments = std::vector<std::string>;
Arguments operator+(Arguments first, const Arguments& second);

// A child that is killed when this object, or the test process, goes.
class Process {
 public:
  explicit Process(Arguments command, const std::string& input = "");
  ~Process();

  // The exit code, or 128 plus the signal that killed it.
  int Wait();
  void Signal(int signal) const;
  bool HasEnded();
  // The number after `field` in /proc/PID/status, such as "Threads" or "VmHWM" (in KiB).
  int64_t Status(const std::string& field) const;
  int64_t OpenFiles() const;

  std::string Output() const { return Contents(files_.Path("out")); }
  std::string Errors() const { return Contents(files_.Path("err")); }

 private:
  void Reap(int options);

  TempDir files_;
  pid_t pid_;
  std::optional<int> exit_code_;
};

struct Finished {
  int exit_code;
  std::string output;
  std::string errors;
};
Finished RunToEnd(Arguments command, const std::string& input = "");

// Below the range that the kernel gives to outgoing connections, and apart from other tests'.
int FreePort();

// Asks until `holds` is true. False after a minute, which only a failing test waits for.
bool Eventually(const std::function<bool()>& holds);

}  // namespace plimsoll::test
