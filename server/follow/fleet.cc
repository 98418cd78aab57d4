#include "server/follow/fleet.h"

#include <functional>
#include <optional>
#include <tuple>
#include <utility>

#include "kube/hpa/read_live.h"
#include "kube/release/deployed.h"
#include "server/follow/feeds.h"
#include "support/log.h"

namespace plimsoll::server {
namespace {

// How long a silent API server, and a slow one, may keep the others from being ready.
constexpr absl::Duration kPatienceWithSilence = absl::Seconds(3);
constexpr absl::Duration kPatience = absl::Seconds(30);

bool operator==(kube::Connection a, kube::Connection b) {
  // The client follows a CA's file by itself, and passes over one that is half written.
  for (k8s::Kubeconfig::Cluster* cluster : {&a.cluster, &b.cluster}) {
    if (!cluster->certificate_authority().empty()) cluster->clear_certificate_authority_data();
  }
  return a.cluster.SerializeAsString() == b.cluster.SerializeAsString() &&
         a.user.SerializeAsString() == b.user.SerializeAsString();
}

auto AddressOf(const kube::Connection& connection) {
  const k8s::Kubeconfig::Cluster& cluster = connection.cluster;
  return std::tie(cluster.server(), cluster.tls_server_name(), cluster.proxy_url());
}

}  // namespace

class Fleet::Member {
 public:
  Member(Fleet& fleet, const std::string& name)
      : fleet_(fleet),
        name_(name),
        contact_(std::make_shared<kube::Contact>(fleet.options_.max_staleness, kAllKinds.size())),
        feed_(name, fleet.clusters_, fleet.metrics_.AddCluster(name, contact_)),
        tasks_(fleet.loop_) {
    fleet_.clusters_.SetContact(name, contact_);
  }

  ~Member() {
    mirror_.reset();
    fleet_.clusters_.Remove(name_);
    fleet_.metrics_.RemoveCluster(name_);
  }

  // At another address it may be another cluster, about which the old state says nothing.
  bool MovesTo(const kube::ClusterFile& file) const {
    return connection_ && file.connection.ok() &&
           AddressOf(*file.connection) != AddressOf(*connection_);
  }

  void Use(const kube::ClusterFile& file) {
    fleet_.clusters_.SetAlias(name_, file.file_name);
    feed_.OnKubeconfig(file.connection.status());
    if (!file.connection.ok() || (connection_ && *connection_ == *file.connection)) return;
    Log(Severity::kInfo, connection_ ? "the kubeconfig has changed" : "following a cluster",
        {{"cluster", name_}});
    // The API server's cache may be behind what the last mirror has seen.
    const kube::ListOptions lists{
        .source = connection_ ? kube::ListFrom::kStorage : kube::ListFrom::kCache,
        .contact = contact_.get()};
    connection_ = *file.connection;
    const Options& options = fleet_.options_;
    fleet_.clusters_.SetHpaReader(
        name_, std::bind_front(&kube::ReadLiveHpas, *connection_, options.api.Limiter()));
    fleet_.clusters_.SetDeployedReader(
        name_, std::bind_front(&internal::ReadDeployed, *connection_, options.api.Limiter()));
    mirror_.emplace(fleet_.loop_, *connection_, options.api.Limiter(), options.KindsToRead(),
                    feed_.sink(), feed_, lists);
    tasks_.After(kPatienceWithSilence, [this] { feed_.NoteIfSilent(); });
    tasks_.After(kPatience, [this] { feed_.NoteSlowness(); });
  }

 private:
  Fleet& fleet_;
  const std::string name_;
  const std::shared_ptr<kube::Contact> contact_;
  ClusterFeed feed_;
  kube::TaskScope tasks_;
  std::optional<kube::Connection> connection_;
  std::optional<kube::Mirror> mirror_;
};

Fleet::Fleet(const Options& options, kube::EventLoop& loop, Clusters& clusters, Metrics& metrics)
    : options_(options), loop_(loop), clusters_(clusters), metrics_(metrics) {}

Fleet::~Fleet() = default;

void Fleet::Follow(const kube::ClusterFiles& files) {
  std::erase_if(members_, [&](const auto& member) {
    const auto file = files.find(member.first);
    if (file != files.end() && !member.second->MovesTo(file->second)) return false;
    Log(Severity::kInfo,
        file == files.end() ? "a cluster's kubeconfig is gone" : "a cluster has a new address",
        {{"cluster", member.first}});
    return true;
  });
  for (const auto& [name, file] : files) {
    std::unique_ptr<Member>& member = members_[name];
    if (!member) member = std::make_unique<Member>(*this, name);
    member->Use(file);
  }
}

}  // namespace plimsoll::server
