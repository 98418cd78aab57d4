#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/hash/hash.h"
#include "absl/strings/string_view.h"
#include "estimator_core/snapshot/copy_on_write.h"

namespace plimsoll {

// A copy-on-write map. It is a trie on the keys' hashes, so a change copies one short path however
// large the map is.
template <typename Value, typename Key = std::string>
class SharedMap {
  using KeyView = std::conditional_t<std::is_same_v<Key, std::string>, absl::string_view, Key>;

 public:
  size_t size() const { return root_->size; }

  // Null if absent.
  const Value* Find(KeyView key) const {
    const size_t hash = HashOf(key);
    const Node* node = &*root_;
    for (size_t path = hash; !node->children.empty(); path /= kChildren)
      node = &*node->children[path % kChildren];
    const auto entry = EntryIn(*node, hash, key);
    return entry == node->entries.end() ? nullptr : &entry->value;
  }

  // Calls visit(value) in no particular order.
  template <typename Visitor>
  void ForEach(Visitor visit) const {
    ForEachEntry(*root_, [&](const Entry& entry) { visit(entry.value); });
  }

  // Calls visit(value, -1) for the values of `before` and visit(value, 1) for its own, apart from
  // the parts of the trie that the two share.
  template <typename Visitor>
  void ForEachChangeSince(const SharedMap& before, Visitor visit) const {
    Compare(*before.root_, *root_, visit);
  }

  // Adds an empty value if absent. The reference is valid until the next change.
  Value& Edit(Epoch now, KeyView key) {
    const size_t hash = HashOf(key);
    const bool is_new = Find(key) == nullptr;
    Node* node = &root_.Edit(now);
    for (size_t divisor = 1;; divisor *= kChildren) {
      if (is_new) ++node->size;
      if (node->entries.size() >= kLargestLeaf && divisor < kLastDivisor)
        Split(now, divisor, *node);
      if (node->children.empty()) break;
      node = &node->children[hash / divisor % kChildren].Edit(now);
    }
    if (!is_new) return EntryIn(*node, hash, key)->value;
    // Doubling would waste more than the copy that an epoch's first change makes anyway.
    node->entries.reserve(node->size);
    return node->entries.emplace_back(Entry{hash, Key(key), Value()}).value;
  }

  void Erase(Epoch now, KeyView key) {
    if (Find(key) == nullptr) return;
    const size_t hash = HashOf(key);
    Node* node = &root_.Edit(now);
    for (size_t path = hash;; path /= kChildren) {
      if (--node->size <= kLargestLeaf / 2) Join(*node);
      if (node->children.empty()) break;
      node = &node->children[path % kChildren].Edit(now);
    }
    node->entries.erase(EntryIn(*node, hash, key));
  }

 private:
  static constexpr size_t kChildren = 8;
  static constexpr size_t kLargestLeaf = 48;
  static constexpr size_t kLastDivisor = size_t{1} << (8 * sizeof(size_t) - 4);

  struct Entry {
    size_t hash;
    Key key;
    Value value;
  };
  // Has entries or children, never both.
  struct Node {
    size_t size = 0;
    std::vector<Entry> entries;
    std::vector<CopyOnWrite<Node>> children;
  };

  static size_t HashOf(KeyView key) { return absl::Hash<KeyView>()(key); }

  static auto EntryIn(auto& leaf, size_t hash, KeyView key) {
    return std::ranges::find_if(
        leaf.entries, [&](const Entry& entry) { return entry.hash == hash && entry.key == key; });
  }

  static void ForEachEntry(const Node& node, const auto& visit) {
    for (const Entry& entry : node.entries) visit(entry);
    for (const CopyOnWrite<Node>& child : node.children) ForEachEntry(*child, visit);
  }

  static void Compare(const Node& before, const Node& after, const auto& visit) {
    if (&before == &after) return;
    if (!before.children.empty() && !after.children.empty()) {
      for (size_t i = 0; i < kChildren; ++i)
        Compare(*before.children[i], *after.children[i], visit);
      return;
    }
    ForEachEntry(before, [&](const Entry& entry) { visit(entry.value, -1); });
    ForEachEntry(after, [&](const Entry& entry) { visit(entry.value, 1); });
  }

  static void Split(Epoch now, size_t divisor, Node& node) {
    node.children.resize(kChildren);
    for (Entry& entry : std::exchange(node.entries, {})) {
      Node& child = node.children[entry.hash / divisor % kChildren].Edit(now);
      ++child.size;
      child.entries.push_back(std::move(entry));
    }
  }

  static void Join(Node& node) {
    for (const CopyOnWrite<Node>& child : std::exchange(node.children, {}))
      ForEachEntry(*child, [&](const Entry& entry) { node.entries.push_back(entry); });
  }

  CopyOnWrite<Node> root_;
};

}  // namespace plimsoll
