#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/types/span.h"

namespace plimsoll {

// A node's position in every column and set. A missing node keeps one while pods are bound to it,
// and it is then used again.
using Slot = uint32_t;

// Columns and sets grow by whole blocks, one word of a set each.
inline constexpr size_t kSlotsPerBlock = 64;

template <typename Visitor>
void ForEachSlotIn(size_t block, uint64_t bits, Visitor& visit) {
  for (; bits != 0; bits &= bits - 1)
    visit(static_cast<Slot>(block * kSlotsPerBlock + std::countr_zero(bits)));
}

// A stored set of nodes. It keeps only its non-empty words, so that one for every host name is
// cheap.
class SparseNodeSet {
 public:
  void Insert(Slot slot);
  void Erase(Slot slot);
  bool empty() const { return words_.empty(); }

  template <typename Visitor>
  void ForEach(Visitor visit) const {
    for (const Word& word : words_) ForEachSlotIn(word.block, word.bits, visit);
  }

 private:
  friend class NodeSet;
  struct Word {
    size_t block;
    uint64_t bits;
  };
  Word* LowerBound(size_t block);

  absl::InlinedVector<Word, 1> words_;
};

// A set to calculate with: one bit a slot. Operands come from the same snapshot.
class NodeSet {
 public:
  explicit NodeSet(size_t slots) : words_((slots + kSlotsPerBlock - 1) / kSlotsPerBlock) {}

  void Insert(Slot slot) { words_[slot / kSlotsPerBlock] |= uint64_t{1} << slot % kSlotsPerBlock; }
  void Erase(Slot slot) {
    words_[slot / kSlotsPerBlock] &= ~(uint64_t{1} << slot % kSlotsPerBlock);
  }
  bool Contains(Slot slot) const {
    return (words_[slot / kSlotsPerBlock] >> slot % kSlotsPerBlock & 1) != 0;
  }
  size_t Count() const;
  // Makes room for that many slots, which must be no fewer.
  void Grow(size_t slots) { words_.resize((slots + kSlotsPerBlock - 1) / kSlotsPerBlock); }
  // Empties all but `blocks` of its blocks at most, evenly spaced. Returns the blocks that had
  // members for each that still has.
  double Thin(size_t blocks);

  // Tests the first `slots` slots, which are whole blocks.
  template <typename Test>
  void InsertIf(size_t slots, Test passes) {
    for (size_t block = 0; block < slots / kSlotsPerBlock; ++block) {
      uint64_t bits = 0;
      for (size_t i = 0; i < kSlotsPerBlock; ++i)
        bits |= uint64_t{passes(static_cast<Slot>(block * kSlotsPerBlock + i))} << i;
      words_[block] |= bits;
    }
  }

  // In order of slot.
  template <typename Visitor>
  void ForEach(Visitor visit) const {
    for (size_t block = 0; block < words_.size(); ++block)
      ForEachSlotIn(block, words_[block], visit);
  }

  // In order of slot, up to the first that passes.
  template <typename Test>
  bool AnyOf(Test passes) const {
    for (size_t block = 0; block < words_.size(); ++block) {
      for (uint64_t bits = words_[block]; bits != 0; bits &= bits - 1) {
        if (passes(static_cast<Slot>(block * kSlotsPerBlock + std::countr_zero(bits)))) return true;
      }
    }
    return false;
  }

  void Add(const NodeSet& other);
  void Add(const SparseNodeSet& other);
  void Remove(const NodeSet& other);
  void Remove(const SparseNodeSet& other);
  void KeepOnly(const NodeSet& other);

  absl::Span<const uint64_t> words() const { return words_; }

 private:
  std::vector<uint64_t> words_;
};

}  // namespace plimsoll
