#include "kube/api/run_command.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "estimator_core/base/errors.h"

namespace plimsoll::kube {
namespace {

std::vector<char*> NullTerminated(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<std::string> EnvironmentWith(std::map<std::string, std::string> variables) {
  for (char** entry = environ; *entry != nullptr; ++entry) {
    variables.insert(
        std::pair<std::string, std::string>(absl::StrSplit(*entry, absl::MaxSplits('=', 1))));
  }
  std::vector<std::string> entries;
  entries.reserve(variables.size());
  for (const auto& [name, value] : variables) entries.push_back(absl::StrCat(name, "=", value));
  return entries;
}

absl::StatusOr<pid_t> Spawn(Command& command, int output) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
  if (!command.interactive) {
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  }
  // libcurl's sockets are not close-on-exec.
  posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);

  // A daemon blocks and ignores signals, which the child must not inherit.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigaddset(&signals, SIGPIPE);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  std::vector<std::string> environment = EnvironmentWith(command.environment);
  pid_t child = 0;
  const int error =
      posix_spawnp(&child, command.arguments.front().c_str(), &files, &attributes,
                   NullTerminated(command.arguments).data(), NullTerminated(environment).data());
  posix_spawn_file_actions_destroy(&files);
  posix_spawnattr_destroy(&attributes);
  if (error != 0) return absl::ErrnoToStatus(error, "cannot be started");
  return child;
}

// Reads what is there within a short wait. Sets `source.fd` negative, for poll to skip, at the end.
bool ReadSome(pollfd& source, std::string& output) {
  constexpr int kWaitMillis = 10;
  if (poll(&source, 1, kWaitMillis) <= 0) return false;
  std::array<char, 4096> block{};
  const ssize_t size = read(source.fd, block.data(), block.size());
  if (size <= 0) {
    source.fd = -1;
    return false;
  }
  output.append(block.data(), size);
  return true;
}

absl::StatusOr<std::string> Collect(pid_t child, int input, const Command& command,
                                    const std::stop_token& stop) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(2);
  pollfd source{.fd = input, .events = POLLIN};
  std::string output;
  int exit_status = 0;
  while (waitpid(child, &exit_status, WNOHANG) == 0) {
    ReadSome(source, output);
    const bool is_late = !command.interactive && std::chrono::steady_clock::now() > deadline;
    if (stop.stop_requested() || is_late || output.size() > command.most_output ||
        (command.must_give_way && command.must_give_way())) {
      kill(child, SIGKILL);
      waitpid(child, nullptr, 0);
      return absl::UnavailableError(absl::StrCat("was stopped: it ran too long, or printed over ",
                                                 command.most_output >> 20, " MiB"));
    }
  }
  while (output.size() <= command.most_output && ReadSome(source, output)) {
  }
  if (output.size() > command.most_output) return absl::UnavailableError("printed too much");
  if (!WIFEXITED(exit_status)) return absl::UnavailableError("was killed by a signal");
  if (WEXITSTATUS(exit_status) != 0) {
    return absl::UnavailableError(absl::StrCat("exited with code ", WEXITSTATUS(exit_status)));
  }
  return output;
}

}  // namespace

absl::StatusOr<std::string> RunCommand(Command command, const std::stop_token& stop) {
  std::array<int, 2> pipe_ends{};
  if (pipe2(pipe_ends.data(), O_CLOEXEC) != 0) return absl::ErrnoToStatus(errno, "pipe");
  const absl::Cleanup close_input = [&] { close(pipe_ends[0]); };
  const absl::StatusOr<pid_t> child = Spawn(command, pipe_ends[1]);
  close(pipe_ends[1]);
  PLIMSOLL_RETURN_IF_ERROR(child.status());
  return Collect(*child, pipe_ends[0], command, stop);
}

}  // namespace plimsoll::kube
