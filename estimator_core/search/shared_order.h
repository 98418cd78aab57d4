#pragma once

#include <optional>
#include <vector>

#include "estimator_core/trial/trial.h"

namespace plimsoll::internal {

// Finds the emptiest node for the pods of many classes that take turns. With an order of nodes for
// each class, every pod would upset all the orders. But nodes of about one size are in the same
// order for any pod, so the classes share an order for each size. It suits classes that few of the
// emptiest nodes refuse.
class SharedOrder {
 public:
  // The references must outlive this. Pods may only be added to the trial while it is in use.
  SharedOrder(Trial& trial, absl::Span<const Candidates> classes);

  // For the class at that position. Unset only if no node takes the pod.
  std::optional<Slot> NodeFor(size_t position) const;
  // Call it after each pod that is placed.
  void Refresh(Slot slot);

 private:
  struct Entry {
    float emptiness;
    Slot slot;
  };
  // With the emptiest node first.
  using Heap = std::vector<Entry>;
  // Of the nodes that some classes may use.
  struct Order {
    std::vector<Heap> by_size;
    // By slot: its place in its heap, or -1.
    std::vector<int32_t> place;
  };

  Order OrderOf(const NodeSet& nodes) const;
  float EmptinessOf(Slot slot) const;
  // Looks at `at` and below it for a node that takes the pod and is emptier than `best`.
  void Search(const Candidates& pods, const Heap& heap, size_t at, const Entry*& best) const;

  const Trial& trial_;
  const absl::Span<const Candidates> classes_;
  const std::unique_ptr<const Placer> rater_;
  // What each of the classes needs at least. A node with less goes to the end of the orders.
  Trial::Needs least_;
  // By slot.
  std::vector<uint8_t> size_of_;
  std::vector<Order> orders_;
  // By position of the class.
  std::vector<size_t> order_of_;
  std::vector<std::unique_ptr<const Placer>> raters_;
};

}  // namespace plimsoll::internal
