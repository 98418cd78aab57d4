#pragma once

#include <string>

namespace plimsoll::bench {

// The files that test/bench/lived-in-cluster writes, in a folder of `parent`.
class LivedIn {
 public:
  LivedIn(const std::string& parent, int nodes);

  int nodes() const { return nodes_; }
  std::string Path(const std::string& name) const { return folder_ + "/" + name; }
  // The cluster as "json", "yaml" or "lines". This writes it and all the other files, unless an
  // earlier run has.
  std::string Dump(const std::string& form) const;

 private:
  int nodes_;
  std::string folder_;
};

}  // namespace plimsoll::bench
