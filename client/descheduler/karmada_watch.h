#pragma once

#include <deque>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "client/descheduler/binding.h"
#include "client/descheduler/metrics.h"
#include "client/descheduler/options.h"
#include "kube/watch/json_store.h"
#include "kube/watch/watch_runner.h"

namespace plimsoll::descheduler {

// Follows Karmada's ResourceBindings and Clusters. For any number of threads.
class KarmadaWatch {
 public:
  // `options` and `metrics` must outlive this.
  KarmadaWatch(const Options& options, kube::Connection connection, Metrics& metrics);
  ~KarmadaWatch() { loop_.Stop(); }

  bool HasSynced() const { return bindings_.HasSynced() && clusters_.HasSynced(); }
  // Those that ReadBinding takes.
  std::vector<std::shared_ptr<const Binding>> Bindings() const { return bindings_.All(); }
  std::set<std::string> Clusters() const;

 private:
  void Follow(const char* api_version, const char* resource, kube::JsonSink& sink,
              Metrics& metrics);

  kube::JsonStore<Binding> bindings_;
  kube::JsonStore<std::string> clusters_;
  kube::EventLoop loop_;
  kube::ApiClient client_;
  std::deque<kube::WatchRunner> watches_;
};

}  // namespace plimsoll::descheduler
