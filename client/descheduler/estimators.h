#pragma once

#include <functional>
#include <map>
#include <memory>
#include <set>
#include <stop_token>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "client/descheduler/calls.h"
#include "client/library/estimator_client.h"

namespace plimsoll::descheduler {

// The estimators of all clusters, called over Karmada's wire. For one thread.
class Estimators {
 public:
  // Gives at least one address.
  using Locate =
      std::function<absl::StatusOr<std::vector<std::string>>(const std::string& cluster)>;

  Estimators(client::ClientOptions options, absl::Duration threshold, Locate locate);

  // Forgets all other clusters. An estimator that could not be reached is asked nothing more until
  // this is called, and is then located anew.
  void StartRound(const std::set<std::string>& clusters);

  // Asks all clusters at once. The timeout is for all the questions to one address together.
  void Answer(absl::Span<Question> questions, const std::stop_token& stop);

 private:
  struct Route {
    std::vector<std::string> addresses;
    // Picks the address, and moves on when that one fails.
    size_t turn = 0;
    std::shared_ptr<client::Channel> channel;
    absl::Status failure;
  };
  using ByCluster = std::map<std::string, std::vector<Question*>>;

  absl::StatusOr<std::shared_ptr<grpc::Channel>> ChannelTo(const std::string& cluster);
  absl::Status Connect(const std::string& cluster, Route& route) const;
  void AskOnce(const ByCluster& questions, const std::stop_token& stop);
  // Drops an address that answered none of the questions. True if the next is to be tried now.
  static bool MovesOn(Route& route, const std::vector<Question*>& asked, size_t tries);

  const client::ClientOptions options_;
  const absl::Duration threshold_;
  const Locate locate_;
  std::map<std::string, Route> routes_;
};

}  // namespace plimsoll::descheduler
