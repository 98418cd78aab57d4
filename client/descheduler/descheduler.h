#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <stop_token>
#include <string>
#include <vector>

#include "client/descheduler/estimators.h"
#include "client/descheduler/metrics.h"
#include "client/descheduler/options.h"
#include "kube/api/json_client.h"

namespace plimsoll::descheduler {

// Asks about the bindings that are short of replicas, and writes the cuts. For one thread.
class Descheduler {
 public:
  // `options` and `metrics` must outlive this. `leads` is asked, from any thread, before each
  // write.
  Descheduler(const Options& options, kube::Connection connection, std::function<bool()> leads,
              Metrics& metrics);

  // False if a stop or the loss of the lead cut it short.
  bool RunRound(const std::vector<std::shared_ptr<const Binding>>& bindings,
                const std::set<std::string>& clusters, const std::stop_token& stop);

 private:
  // How many replicas to take from the share at `index`.
  struct Step {
    size_t index;
    int32_t replicas;
    StuckPods stuck;
  };

  void AddQuestions(const Binding& binding, std::vector<Question>& questions);
  void Ask(std::vector<Question>& questions, const std::stop_token& stop);
  std::vector<Step> Decide(const Binding& binding, absl::Span<const Question> answers);
  // Writes the steps, and decides again for as long as the binding changes under it.
  void Settle(Binding binding, std::vector<Step> steps,
              std::chrono::steady_clock::time_point fresh_until, const std::stop_token& stop);
  absl::Status Write(const Binding& binding, const std::vector<Step>& steps, kube::ApiJson object);
  void Report(const Binding& binding, const std::vector<Step>& steps, const absl::Status& outcome);

  const Options& options_;
  const std::function<bool()> leads_;
  Metrics& metrics_;
  kube::JsonClient api_;
  Estimators estimators_;
  // By the binding's UID.
  std::map<std::string, Cuts> cuts_;
};

}  // namespace plimsoll::descheduler
