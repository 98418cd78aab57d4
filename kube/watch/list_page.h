#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "proto/k8s/meta.pb.h"

namespace plimsoll::kube {

// Cuts a list's reply into its items as it arrives, so that a page of any size takes no memory.
class ListPage {
 public:
  using Visitor = absl::FunctionRef<absl::Status(absl::string_view)>;

  // Visits each item that `chunk` completes. After an error the page is unusable.
  absl::Status Add(absl::string_view chunk, Visitor visit);
  // DATA_LOSS if the reply was cut short.
  absl::StatusOr<k8s::List::Meta> Finish() const;

 private:
  // Returns the bytes that it used, which are none if the field is not whole yet.
  absl::StatusOr<size_t> ReadField(absl::string_view bytes, Visitor visit);

  std::string partial_;
  bool has_prefix_ = false;
  // What is left of the list inside the envelope. Unset before it starts.
  std::optional<uint64_t> list_left_;
  k8s::List::Meta metadata_;
};

}  // namespace plimsoll::kube
