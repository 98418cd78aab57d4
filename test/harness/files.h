#pragma once

#include <string>

namespace plimsoll::test {

std::string SourcePath(const std::string& relative);
std::string ProgramPath(const std::string& name);
std::string Contents(const std::string& path);

class TempDir {
 public:
  TempDir();
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;
  ~TempDir();

  std::string Path(const std::string& name) const { return root_ + "/" + name; }
  // Both make the folders on the way, and return the path.
  std::string Write(const std::string& name, const std::string& contents) const;
  std::string WriteScript(const std::string& name, const std::string& shell_code) const;

 private:
  std::string root_;
};

// Sets a variable of this process, and so of its children, until destroyed.
class ScopedVariable {
 public:
  ScopedVariable(std::string name, const std::string& value);
  ScopedVariable(const ScopedVariable&) = delete;
  ScopedVariable& operator=(const ScopedVariable&) = delete;
  ~ScopedVariable();

 private:
  std::string name_;
  std::string before_;
};

}  // namespace plimsoll::test
