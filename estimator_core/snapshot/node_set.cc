#include "estimator_core/snapshot/node_set.h"

#include <algorithm>

namespace plimsoll {

SparseNodeSet::Word* SparseNodeSet::LowerBound(size_t block) {
  return std::ranges::lower_bound(words_, block, {}, &Word::block);
}

void SparseNodeSet::Insert(Slot slot) {
  const size_t block = slot / kSlotsPerBlock;
  Word* word = LowerBound(block);
  if (word == words_.end() || word->block != block) word = words_.insert(word, Word{block, 0});
  word->bits |= uint64_t{1} << slot % kSlotsPerBlock;
}

void SparseNodeSet::Erase(Slot slot) {
  const size_t block = slot / kSlotsPerBlock;
  Word* word = LowerBound(block);
  if (word == words_.end() || word->block != block) return;
  word->bits &= ~(uint64_t{1} << slot % kSlotsPerBlock);
  if (word->bits == 0) words_.erase(word);
}

size_t NodeSet::Count() const {
  size_t count = 0;
  for (const uint64_t word : words_) count += std::popcount(word);
  return count;
}

double NodeSet::Thin(size_t blocks) {
  const size_t in_use = words_.size() - std::ranges::count(words_, 0);
  if (in_use <= blocks) return 1;
  const size_t stride = (in_use + blocks - 1) / blocks;
  size_t kept = 0;
  size_t seen = 0;
  for (uint64_t& word : words_) {
    if (word == 0) continue;
    if (seen++ == kept * stride) {
      ++kept;
    } else {
      word = 0;
    }
  }
  return static_cast<double>(in_use) / static_cast<double>(kept);
}

void NodeSet::Add(const NodeSet& other) {
  for (size_t i = 0; i < words_.size(); ++i) words_[i] |= other.words_[i];
}

void NodeSet::Add(const SparseNodeSet& other) {
  for (const auto& word : other.words_) words_[word.block] |= word.bits;
}

void NodeSet::Remove(const NodeSet& other) {
  for (size_t i = 0; i < words_.size(); ++i) words_[i] &= ~other.words_[i];
}

void NodeSet::Remove(const SparseNodeSet& other) {
  for (const auto& word : other.words_) words_[word.block] &= ~word.bits;
}

void NodeSet::KeepOnly(const NodeSet& other) {
  for (size_t i = 0; i < words_.size(); ++i) words_[i] &= other.words_[i];
}

}  // namespace plimsoll
