#include "test/harness/process.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <filesystem>
#include <thread>
#include <utility>

namespace plimsoll::test {

Arguments operator+(Arguments first, const Arguments& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Process::Process(Arguments command, const std::string& input) {
  const std::vector<std::string> streams = {files_.Write("in", input), files_.Write("out", ""),
                                            files_.Write("err", "")};
  std::vector<char*> arguments;
  for (std::string& argument : command) arguments.push_back(argument.data());
  arguments.push_back(nullptr);
  pid_ = fork();
  if (pid_ != 0) return;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  for (int stream = 0; stream < 3; ++stream) dup2(open(streams[stream].c_str(), O_RDWR), stream);
  closefrom(3);
  execvp(arguments[0], arguments.data());
  _exit(127);
}

Process::~Process() {
  Signal(SIGKILL);
  Wait();
}

void Process::Reap(int options) {
  int status = 0;
  if (exit_code_ || waitpid(pid_, &status, options) == 0) return;
  exit_code_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

int Process::Wait() {
  Reap(0);
  return *exit_code_;
}

bool Process::HasEnded() {
  Reap(WNOHANG);
  return exit_code_.has_value();
}

int64_t Process::Status(const std::string& field) const {
  const std::string status = Contents("/proc/" + std::to_string(pid_) + "/status");
  return std::stoll(status.substr(status.find(field + ":")).substr(field.size() + 1));
}

int64_t Process::OpenFiles() const {
  return std::ranges::distance(
      std::filesystem::directory_iterator("/proc/" + std::to_string(pid_) + "/fd"));
}

void Process::Signal(int signal) const {
  if (!exit_code_ && pid_ > 0) kill(pid_, signal);
}

Finished RunToEnd(Arguments command, const std::string& input) {
  Process process(std::move(command), input);
  const int exit_code = process.Wait();
  return {exit_code, process.Output(), process.Errors()};
}

int FreePort() {
  constexpr int kFirst = 12000;
  constexpr int kCount = 20000;
  static int next = getpid() % kCount * 97;
  while (true) {
    const int port = kFirst + next++ % kCount;
    const sockaddr_in address{.sin_family = AF_INET,
                              .sin_port = htons(static_cast<uint16_t>(port)),
                              .sin_addr = {htonl(INADDR_LOOPBACK)}};
    const int probe = socket(AF_INET, SOCK_STREAM, 0);
    const bool is_free =
        bind(probe, reinterpret_cast<const sockaddr*>(&address), sizeof(address)) == 0;
    close(probe);
    if (is_free) return port;
  }
}

bool Eventually(const std::function<bool()>& holds) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  while (!holds()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  return true;
}

}  // namespace plimsoll::test
