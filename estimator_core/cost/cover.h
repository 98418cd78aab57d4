// The problem behind the cheapest plans, in numbers alone: cover the demand for some items with
// priced bins. In a plan an item is a class of pods, and a bin is a kind of node.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace plimsoll::internal {

struct CoverProblem {
  struct Item {
    // One amount for each resource.
    std::vector<double> needs;
    int64_t demand = 0;
    // The items that it may not share a bin with. Each of those has it in its list too.
    std::vector<uint32_t> conflicts;
  };
  struct Bin {
    std::vector<double> room;
    double price = 0;
    // How many there are to be had.
    int64_t most = 0;
    // By item: the most that one holds, whatever its room. 0 for an item that it cannot take.
    std::vector<int64_t> most_of;
    // For each limit on all bins together, the share of it that one takes.
    std::vector<double> shares_of_limits;
    bool heeds_conflicts = true;
  };

  // How many of the item one bin holds, if it has no other.
  int64_t MostIn(const Bin& bin, size_t item) const;
  // The cost of leaving one item out, which is far above that of any bin.
  double Penalty() const;

  std::vector<Item> items;
  std::vector<Bin> bins;
  size_t limits = 0;
};

// One way to fill a bin: items and how many of each, in order of item.
struct Filled {
  size_t bin = 0;
  std::vector<std::pair<uint32_t, int64_t>> contents;

  auto operator<=>(const Filled&) const = default;
};

// A solution as it is built up, with what is left of the problem.
class Cover {
 public:
  // `problem` must outlive it.
  explicit Cover(const CoverProblem& problem);

  const CoverProblem& problem() const { return *problem_; }
  // Each with its number of copies.
  const std::vector<std::pair<Filled, int64_t>>& bins() const { return bins_; }
  // By item.
  const std::vector<int64_t>& left() const { return left_; }
  double LeftOfLimit(size_t limit) const { return limits_left_[limit]; }
  int64_t uncovered() const { return uncovered_; }
  double cost() const { return cost_; }
  // It covers more, or as much for less.
  bool Beats(const Cover& other) const;

  // How many more of the bin may be added.
  int64_t Available(size_t bin) const;
  // Without the items that are no longer wanted.
  Filled Clipped(Filled filled) const;
  // Adds up to `copies`, as far as they are available and wanted, after clipping. Returns whether
  // it has added any.
  bool Add(const Filled& filled, int64_t copies);

 private:
  const CoverProblem* problem_;
  std::vector<std::pair<Filled, int64_t>> bins_;
  std::vector<int64_t> left_;
  std::vector<int64_t> bins_left_;
  std::vector<double> limits_left_;
  int64_t uncovered_ = 0;
  double cost_ = 0;
};

// What one more of each item is worth, and what one more of each bin costs beyond its price, where
// such bins are scarce. They are the dual solution of a linear programme.
struct Worths {
  std::vector<double> of_items;
  std::vector<double> surcharges;
  // By bin, if known: what no filling of it is worth more than.
  std::vector<double> most_in_bins;
};

}  // namespace plimsoll::internal
