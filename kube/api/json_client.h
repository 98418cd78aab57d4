#pragma once

#include <functional>
#include <string>

#include "absl/status/statusor.h"
#include "kube/api/api_client.h"
#include "kube/api/json.h"

namespace plimsoll::kube {

// Single requests to an API server, in JSON. Errors are ApiResult's.
class JsonApi {
 public:
  virtual ~JsonApi() = default;

  absl::StatusOr<ApiJson> Get(const std::string& path, const Query& query = {}) {
    return Read(path, query);
  }
  // Visits a collection's items, page by page. Either selector may be empty.
  absl::Status List(const std::string& path, const std::string& label_selector, ItemVisitor visit,
                    const std::string& field_selector = "") {
    return ReadAll(path, label_selector, field_selector, visit);
  }
  virtual absl::StatusOr<ApiJson> Create(const std::string& path, const ApiJson& object) = 0;
  // ABORTED if the object has changed since its `metadata.resourceVersion`.
  virtual absl::StatusOr<ApiJson> Update(const std::string& path, const ApiJson& object) = 0;
  // Reads an object and writes it as `edit` leaves it, if that differs. Starts over after a
  // conflict, a few times. An error from `edit` ends it.
  absl::Status Edit(const std::string& path, absl::FunctionRef<absl::Status(ApiJson&)> edit);

 private:
  virtual absl::StatusOr<ApiJson> Read(const std::string& path, const Query& query) = 0;
  virtual absl::Status ReadAll(const std::string& path, const std::string& label_selector,
                               const std::string& field_selector, ItemVisitor visit) = 0;
};

// Sends them, and waits for their replies. For any number of threads.
class JsonClient final : public JsonApi {
 public:
  // `timeout` is for each request, once the rate limit has let it go. `may_write` is
  // ApiRequest::may_send for all but GETs.
  JsonClient(Connection connection, RateLimiter limiter, absl::Duration timeout,
             std::function<bool()> may_write = nullptr);
  ~JsonClient() override { loop_.Stop(); }

  absl::StatusOr<ApiJson> Create(const std::string& path, const ApiJson& object) override;
  absl::StatusOr<ApiJson> Update(const std::string& path, const ApiJson& object) override;
  // ABORTED if the object of that name has another uid.
  absl::Status Delete(const std::string& path, const std::string& uid);

 private:
  absl::StatusOr<ApiJson> Read(const std::string& path, const Query& query) override {
    return Call({.path = path, .query = query});
  }
  absl::Status ReadAll(const std::string& path, const std::string& label_selector,
                       const std::string& field_selector, ItemVisitor visit) override;
  absl::StatusOr<std::string> Exchange(ApiRequest request);
  absl::StatusOr<ApiJson> Call(ApiRequest request);

  EventLoop loop_;
  ApiClient client_;
  const absl::Duration timeout_;
  const std::function<bool()> may_write_;
};

}  // namespace plimsoll::kube
