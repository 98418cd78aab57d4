#pragma once

#include <functional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"

namespace plimsoll::kube {

// Writes the next bytes to the buffer, and returns how many. Only the end gives none.
using ReadBytes = std::function<absl::StatusOr<size_t>(absl::Span<char>)>;

// "-" is standard input, and a name that ends in ".gz" is inflated.
absl::StatusOr<ReadBytes> OpenBytes(const std::string& path);
// `text` must outlive the result.
ReadBytes BytesOf(absl::string_view text);
// For messages.
inline std::string NameOfInput(const std::string& path) {
  return path == "-" ? "standard input" : path;
}

// A window that moves over a text of any length. It holds UTF-8, also if the bytes are UTF-16 with
// a byte order mark.
class TextInput {
 public:
  explicit TextInput(ReadBytes read);

  // A zero byte follows it.
  absl::string_view unread() const { return {&window_[start_], end_ - start_}; }
  // Reads on until it holds that many bytes, or the text ends.
  absl::string_view AtLeast(size_t size);
  // Requires: no more than is unread.
  void Skip(size_t size) { start_ += size; }

  void SkipByteOrderMark();
  // Skips one container's log in a `kubectl cluster-info dump`, if one starts here. Adds its lines
  // to `line`.
  bool SkipLog();

  // The text ends with an error if one object takes too much of it, so that a small compressed file
  // cannot fill the memory with one value.
  void StartObject() { bytes_of_object_ = 0; }

  // Why the text ended early, if it did.
  const absl::Status& status() const { return status_; }

  // The line at which the unread text starts. Whoever skips a line's end adds one.
  size_t line = 1;

 private:
  void ReadMore();

  ReadBytes read_;
  std::vector<char> window_;
  size_t start_ = 0;
  size_t end_ = 0;
  size_t bytes_of_object_ = 0;
  bool has_ended_ = false;
  absl::Status status_;
};

}  // namespace plimsoll::kube
