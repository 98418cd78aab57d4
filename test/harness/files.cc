#include "test/harness/files.h"

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <utility>

namespace plimsoll::test {

namespace fs = std::filesystem;

std::string SourcePath(const std::string& relative) { return PLIMSOLL_SOURCE_DIR "/" + relative; }
std::string ProgramPath(const std::string& name) { return PLIMSOLL_BIN_DIR "/" + name; }

std::string Contents(const std::string& path) {
  std::ostringstream contents;
  contents << std::ifstream(path, std::ios::binary).rdbuf();
  return contents.str();
}

TempDir::TempDir() : root_(fs::temp_directory_path() / "plimsoll-test-XXXXXX") {
  if (mkdtemp(root_.data()) == nullptr) throw std::runtime_error("cannot make " + root_);
}

TempDir::~TempDir() {
  std::error_code ignored;
  fs::remove_all(root_, ignored);
}

std::string TempDir::Write(const std::string& name, const std::string& contents) const {
  fs::create_directories(fs::path(Path(name)).parent_path());
  std::ofstream(Path(name), std::ios::binary) << contents;
  return Path(name);
}

std::string TempDir::WriteScript(const std::string& name, const std::string& shell_code) const {
  fs::permissions(Write(name, "#!/bin/sh\n" + shell_code + "\n"), fs::perms::owner_all);
  return Path(name);
}

ScopedVariable::ScopedVariable(std::string name, const std::string& value)
    : name_(std::move(name)) {
  if (const char* before = std::getenv(name_.c_str())) before_ = before;
  setenv(name_.c_str(), value.c_str(), 1);
}

ScopedVariable::~ScopedVariable() {
  if (before_.empty()) {
    unsetenv(name_.c_str());
  } else {
    setenv(name_.c_str(), before_.c_str(), 1);
  }
}

}  // namespace plimsoll::test
