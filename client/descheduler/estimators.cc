#include "client/descheduler/estimators.h"

#include <algorithm>
#include <utility>

#include "estimator_core/base/errors.h"

namespace plimsoll::descheduler {
namespace {

bool GotNoAnswer(const Question* question) {
  return absl::IsUnavailable(question->answer.status()) ||
         absl::IsDeadlineExceeded(question->answer.status());
}

}  // namespace

Estimators::Estimators(client::ClientOptions options, absl::Duration threshold, Locate locate)
    : options_(std::move(options)), threshold_(threshold), locate_(std::move(locate)) {}

void Estimators::StartRound(const std::set<std::string>& clusters) {
  std::erase_if(routes_, [&](const auto& route) { return !clusters.contains(route.first); });
  for (const std::string& cluster : clusters) {
    Route& route = routes_[cluster];
    if (!route.failure.ok()) route = {.turn = route.turn};
  }
}

void Estimators::Answer(absl::Span<Question> questions, const std::stop_token& stop) {
  ByCluster open;
  for (Question& question : questions) open[question.cluster].push_back(&question);
  for (size_t tries = 1; !open.empty(); ++tries) {
    AskOnce(open, stop);
    std::erase_if(open, [&](const auto& asked) {
      const auto route = routes_.find(asked.first);
      return route == routes_.end() || !MovesOn(route->second, asked.second, tries);
    });
  }
}

void Estimators::AskOnce(const ByCluster& questions, const std::stop_token& stop) {
  std::vector<Lane> lanes;
  for (const auto& [cluster, own] : questions) {
    if (stop.stop_requested()) return;
    if (const auto channel = ChannelTo(cluster); channel.ok()) {
      lanes.push_back({*channel, own});
    } else {
      for (Question* question : own) question->answer = channel.status();
    }
  }
  CallEstimators(std::move(lanes), threshold_, options_.timeout, stop);
}

absl::StatusOr<std::shared_ptr<grpc::Channel>> Estimators::ChannelTo(const std::string& cluster) {
  const auto found = routes_.find(cluster);
  if (found == routes_.end()) return absl::NotFoundError("Karmada has no such Cluster");
  Route& route = found->second;
  if (route.failure.ok() && !route.channel) route.failure = Connect(cluster, route);
  PLIMSOLL_RETURN_IF_ERROR(route.failure);
  return route.channel->Current();
}

absl::Status Estimators::Connect(const std::string& cluster, Route& route) const {
  PLIMSOLL_ASSIGN_OR_RETURN(route.addresses, locate_(cluster));
  PLIMSOLL_ASSIGN_OR_RETURN(
      route.channel,
      client::Channel::Open(route.addresses[route.turn % route.addresses.size()], options_));
  return absl::OkStatus();
}

bool Estimators::MovesOn(Route& route, const std::vector<Question*>& asked, size_t tries) {
  if (!route.channel || !std::ranges::all_of(asked, GotNoAnswer)) return false;
  route.channel = nullptr;
  ++route.turn;
  // After a timeout the next address waits for the next round, lest it hold up the other clusters.
  const absl::Status& status = asked.front()->answer.status();
  if (tries < route.addresses.size() && absl::IsUnavailable(status)) return true;
  route.failure = status;
  return false;
}

}  // namespace plimsoll::descheduler
