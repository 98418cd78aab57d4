#pragma once

#include <atomic>
#include <thread>

#include "kube/watch/object_sink.h"

namespace plimsoll::cli {

// Passes lists on to another sink. Once that has taken a second, it shows a count on standard
// error.
class Progress final : public kube::ListSink {
 public:
  explicit Progress(kube::ObjectSink& sink);

  void StartList(Kind kind) override { sink_.StartList(kind); }
  absl::Status AddToList(Kind kind, kube::Decode decode) override {
    ++objects_;
    return sink_.AddToList(kind, decode);
  }
  void FinishList(Kind kind) override { sink_.FinishList(kind); }
  void Hide(Kind kind) override { sink_.Hide(kind); }
  void NoteLackOfPolicies() override { sink_.NoteLackOfPolicies(); }
  bool NeedsOnlyMetadata(Kind kind) const override { return sink_.NeedsOnlyMetadata(kind); }

 private:
  void Show(const std::stop_token& stop) const;

  kube::ObjectSink& sink_;
  std::atomic<int64_t> objects_ = 0;
  std::jthread ticker_;
};

}  // namespace plimsoll::cli
