#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/functional/function_ref.h"

namespace plimsoll::internal {

// Leads a process that has choices through every state that it can reach. The process is run again
// and again from its start. Each run repeats the choices of the one before, up to the last that has
// an option left.
class Choices {
 public:
  // `work` is a budget for all runs together, in the units of Spend. It must outlive this.
  explicit Choices(int64_t& work) : work_(work) {}

  // One of `options`, counted from 0. Unset if the run should be dropped, because an earlier one
  // has been in this state. `state` gives a hash of all that the rest of the run depends on.
  std::optional<size_t> Pick(size_t options, absl::FunctionRef<uint64_t()> state) {
    if (depth_ == path_.size()) {
      if (!seen_.insert(state()).second) return std::nullopt;
      path_.push_back({0, options});
    }
    return path_[depth_++].taken;
  }

  // Prepares the next run. False once all have been made.
  bool StartOver() {
    while (!path_.empty() && path_.back().taken + 1 == path_.back().options) path_.pop_back();
    if (!path_.empty()) ++path_.back().taken;
    depth_ = 0;
    return !path_.empty();
  }

  void Spend(size_t work) { work_ -= static_cast<int64_t>(work); }
  // For a choice whose options cannot be listed.
  void GiveUp() { has_given_up_ = true; }
  bool has_given_up() const { return has_given_up_ || work_ < 0; }

 private:
  struct Choice {
    size_t taken;
    size_t options;
  };

  int64_t& work_;
  bool has_given_up_ = false;
  std::vector<Choice> path_;
  size_t depth_ = 0;
  absl::flat_hash_set<uint64_t> seen_;
};

}  // namespace plimsoll::internal
