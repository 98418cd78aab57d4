#include "test/bench/side_by_side/lived_in.h"

#include <filesystem>
#include <fstream>
#include <stdexcept>

#include "absl/strings/str_cat.h"
#include "test/harness/process.h"

namespace plimsoll::bench {

LivedIn::LivedIn(const std::string& parent, int nodes)
    : nodes_(nodes), folder_(absl::StrCat(parent, "/", nodes, "-nodes")) {}

std::string LivedIn::Dump(const std::string& form) const {
  if (const std::string mark = Path(form + ".done"); !std::filesystem::exists(mark)) {
    const test::Finished made = test::RunToEnd(
        {test::SourcePath("test/bench/lived-in-cluster"), absl::StrCat(nodes_), folder_, form});
    if (made.exit_code != 0) throw std::runtime_error("cannot write the cluster: " + made.errors);
    std::ofstream(mark) << made.output;
  }
  return Path("cluster." + form);
}

}  // namespace plimsoll::bench
