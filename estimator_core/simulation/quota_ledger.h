#pragma once

#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "estimator_core/rules/admission/quota.h"

namespace plimsoll::internal {

// Follows the use of ResourceQuotas while pods come and go.
class QuotaLedger {
 public:
  // What one pod adds to the entries of its namespace's quotas.
  struct Charges {
    // By the ledger's number for an entry.
    std::vector<std::pair<size_t, Quantity>> amounts;
    // Set if admission refuses the pod however much is left.
    std::optional<Reason> refusal;

    bool empty() const { return amounts.empty() && !refusal; }
  };

  // `snapshot` must outlive the ledger.
  explicit QuotaLedger(const Snapshot& snapshot) : snapshot_(snapshot) {}

  Charges ChargesFor(const std::string& name_space, const PodShape& pod);

  bool Admits(const Charges& charges) const;
  // How many such pods it admits.
  int64_t RoomFor(const Charges& charges) const;
  // Requires: they are not admitted.
  Reason WhyNot(const Charges& charges) const;
  Quantity Left(size_t entry) const { return entries_[entry].room.hard - entries_[entry].used; }

  void Charge(const Charges& charges);
  // A pod that stays terminating keeps its place in `count/pods`, and its device claims keep
  // theirs.
  void Refund(const Charges& charges, bool is_gone);
  // Goes back to the snapshot's figures.
  void Reset();

 private:
  struct Entry {
    QuotaRoom room;
    Quantity used_at_start;
    Quantity used;
  };

  const Snapshot& snapshot_;
  std::vector<Entry> entries_;
  // By namespace, quota and entry.
  std::map<std::tuple<std::string, std::string, std::string>, size_t> numbers_;
};

}  // namespace plimsoll::internal
