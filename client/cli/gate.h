#pragma once

#include <string>
#include <vector>

#include "kube/files/remark.h"
#include "proto/plimsoll/v1/freshness.pb.h"

namespace plimsoll::cli {

// Warns that the cluster's dump may be wrong, which then fails any strict Gate of this process.
void DoubtDump(const std::string& warning);

// Gives a command's exit code, from what it was asked to check and what it could not.
class Gate {
 public:
  // `requires_count` is for --require and --require-max.
  Gate(bool requires_count, bool is_strict)
      : requires_count_(requires_count), is_strict_(is_strict) {}

  // Of the input. Prints each as a warning.
  void Add(const kube::Remarks& remarks);
  // Of one answer, which `about` names.
  void Add(const std::string& about, bool is_exact,
           const google::protobuf::RepeatedPtrField<std::string>& not_modelled);
  // Warns if it is stale. `cluster` may be empty.
  void Add(const v1::Freshness& freshness, const std::string& cluster = "");

  // Prints why, unless it is 0. `shortfall` says what does not fit, or is empty if all does.
  int ExitCode(const std::string& shortfall = "") const;

 private:
  const bool requires_count_;
  const bool is_strict_;
  bool omits_pods_ = false;
  bool doubts_input_ = false;
  // The first answer whose count is only an upper bound, or "".
  std::string ignores_devices_;
  std::vector<std::string> inexact_;
};

}  // namespace plimsoll::cli
