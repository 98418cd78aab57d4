#pragma once

#include <string>
#include <utility>

#include "kube/api/json.h"
#include "kube/watch/collection.h"

namespace plimsoll::kube {

// Where objects that come as JSON go. A key is "NAMESPACE/NAME", or the name alone.
class JsonSink {
 public:
  virtual ~JsonSink() = default;

  virtual void StartList() = 0;
  virtual void AddToList(const std::string& key, const ApiJson& object) = 0;
  virtual void FinishList() = 0;
  virtual void Put(const std::string& key, const ApiJson& object) = 0;
  virtual void Erase(const std::string& key) = 0;
};

// A resource that the API server has only as JSON, such as a custom one. It holds a whole page as
// text, so follow it with ListFrom::kStorageInPages.
class JsonCollection final : public Collection {
 public:
  // `sink` must outlive this.
  JsonCollection(std::string path, JsonSink& sink) : path_(std::move(path)), sink_(sink) {}

  ApiRequest NewRequest(bool is_watch) override;

  void StartList() override { sink_.StartList(); }
  absl::Status ReadPage(absl::string_view chunk) override;
  absl::StatusOr<k8s::List::Meta> FinishPage() override;
  void FinishList() override { sink_.FinishList(); }

  absl::Status ReadEvents(absl::string_view chunk, EventVisitor visit) override;

 private:
  absl::Status ReadLine(absl::string_view line, EventVisitor visit);

  const std::string path_;
  JsonSink& sink_;
  std::string unread_;
};

}  // namespace plimsoll::kube
