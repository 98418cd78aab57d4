// The tree that a YAML or JSON value is read into.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <memory_resource>
#include <utility>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"

namespace plimsoll::kube {

// Most keys that differ do so in length or at an end, which takes no call to find out.
inline bool IsSameKey(absl::string_view a, absl::string_view b) {
  return a.size() == b.size() &&
         (a.empty() || (a.front() == b.front() && a.back() == b.back() && a == b));
}

// A value with its aliases and merge keys resolved. It owns nothing: all of a tree is in an arena.
struct YamlNode {
  enum class Type : uint8_t { kNull, kScalar, kSequence, kMapping };
  using Field = std::pair<absl::string_view, const YamlNode*>;

  Type type = Type::kNull;
  // A scalar without quotes, which may therefore be a number or a truth value.
  bool is_plain = false;
  size_t line = 0;
  // The line of its key, if it was first written as a mapping's value.
  size_t key_line = 0;
  absl::string_view text;
  absl::Span<const YamlNode* const> items;
  // No key appears twice.
  absl::Span<const Field> fields;
  // The first key that was written again with another value, if any.
  const Field* repeated = nullptr;

  // Null if absent.
  const YamlNode* Find(absl::string_view key) const;
  // The same, but an empty value if absent, so that calls can be chained.
  const YamlNode& At(absl::string_view key) const;
  // The scalar under `key`, or "".
  absl::string_view TextOf(absl::string_view key) const;
  // An error if there is a `repeated` key.
  absl::Status RequireDistinctKeys() const;
};

// Memory for trees, which is freed all at once.
class NodeArena {
 public:
  static constexpr size_t kUsualObject = size_t{128} << 10;

  // The first `room` bytes are used again after Clear, so a tree that fits them allocates nothing.
  explicit NodeArena(size_t room = kUsualObject)
      : first_block_(std::make_unique_for_overwrite<char[]>(room)),
        memory_(first_block_.get(), room) {}

  YamlNode* NewNode() { return new (Allocate<YamlNode>(1)) YamlNode; }

  template <typename T>
  absl::Span<T> Keep(absl::Span<const T> values) {
    T* copy = Allocate<T>(values.size());
    std::uninitialized_copy(values.begin(), values.end(), copy);
    return {copy, values.size()};
  }
  absl::string_view Keep(absl::string_view text) {
    return {Keep(absl::MakeConstSpan(text)).data(), text.size()};
  }
  const YamlNode* Keep(const YamlNode& tree);

  // The bytes in use.
  size_t size() const { return size_; }
  void Clear() {
    memory_.release();
    size_ = 0;
  }

  // Uninitialized.
  template <typename T>
  T* Allocate(size_t count) {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a pointer.
    const size_t bytes = count * sizeof(T);
    size_ += bytes;
    return static_cast<T*>(memory_.allocate(bytes, alignof(T)));
  }

 private:
  const std::unique_ptr<char[]> first_block_;
  std::pmr::monotonic_buffer_resource memory_;
  size_t size_ = 0;
};

// Line 0 is that of a value from no file.
absl::Status ErrorAtLine(size_t line, absl::string_view problem);

}  // namespace plimsoll::kube
