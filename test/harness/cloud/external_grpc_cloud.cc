#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server_builder.h>

#include "kube/files/bind.h"
#include "proto/autoscaler/provider.grpc.pb.h"
#include "proto/k8s/core.pb.h"
#include "test/harness/cloud/test_cloud.h"
#include "test/harness/manifests.h"

namespace plimsoll::test {
namespace {

namespace wire = clusterautoscaler::cloudprovider::v1::externalgrpc;

class ExternalGrpcCloud final : public TestCloud, private wire::CloudProvider::Service {
 public:
  explicit ExternalGrpcCloud(ControlPlane& cluster) : TestCloud(cluster) {
    const Certificates& files = cluster.certificates();
    grpc::SslServerCredentialsOptions tls(
        GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY);
    tls.pem_root_certs = Contents(files.Path("ca.crt"));
    tls.pem_key_cert_pairs.push_back(
        {Contents(files.Path("server.key")), Contents(files.Path("server.crt"))});
    const std::string address = absl::StrCat("127.0.0.1:", FreePort());
    server_ = grpc::ServerBuilder()
                  .AddListeningPort(address, grpc::SslServerCredentials(tls))
                  .RegisterService(this)
                  .BuildAndStart();
    config_ =
        cluster.dir().Write("cloud-config.yaml",
                            absl::StrCat("address: ", address, "\ncert: ", files.Path("client.crt"),
                                         "\nkey: ", files.Path("client.key"),
                                         "\ncacert: ", files.Path("ca.crt"), "\ngrpc_timeout: 1m"));
  }
  ~ExternalGrpcCloud() override {
    Stop();
    server_->Shutdown(std::chrono::system_clock::now());
  }

  Arguments Flags() const override {
    return {"--cloud-provider=externalgrpc", "--cloud-config=" + config_};
  }

 private:
  using Context = grpc::ServerContext;

  grpc::Status Refresh(Context* /*context*/, const wire::Nothing* /*request*/,
                       wire::Nothing* /*reply*/) override {
    return grpc::Status::OK;
  }

  grpc::Status NodeGroups(Context* /*context*/, const wire::Nothing* /*request*/,
                          wire::Groups* reply) override {
    const std::lock_guard lock(mutex_);
    for (const Pool& pool : pools_) {
      wire::Groups::Group& group = *reply->add_groups();
      group.set_id(pool.name);
      group.set_min_size(pool.min_size);
      group.set_max_size(pool.max_size);
    }
    return grpc::Status::OK;
  }

  // It disowns a node that has the label `unmanaged`.
  grpc::Status NodeGroupForNode(Context* /*context*/, const wire::NodeQuestion* question,
                                wire::NodeAnswer* reply) override {
    const std::lock_guard lock(mutex_);
    for (const Pool& pool : pools_) {
      if (std::ranges::count(pool.machines, question->node().name(), &Machine::name) > 0 &&
          question->node().labels().count("unmanaged") == 0)
        reply->mutable_group()->set_id(pool.name);
    }
    return grpc::Status::OK;
  }

  grpc::Status NodeGroupGetOptions(Context* /*context*/, const wire::OptionsQuestion* question,
                                   wire::OptionsAnswer* reply) override {
    const std::lock_guard lock(mutex_);
    const std::optional<double> threshold = PoolNamed(question->group()).utilization_threshold;
    if (!threshold) return {grpc::UNIMPLEMENTED, ""};
    *reply->mutable_options() = question->defaults();
    reply->mutable_options()->set_utilization_threshold(*threshold);
    return grpc::Status::OK;
  }

  grpc::Status NodeGroupTargetSize(Context* /*context*/, const wire::GroupId* group,
                                   wire::Size* reply) override {
    reply->set_nodes(Target(group->id()));
    return grpc::Status::OK;
  }

  grpc::Status NodeGroupNodes(Context* /*context*/, const wire::GroupId* group,
                              wire::Instances* reply) override {
    const std::lock_guard lock(mutex_);
    const Pool& pool = PoolNamed(group->id());
    for (const Machine& machine : pool.machines) {
      wire::Instances::Instance& instance = *reply->add_instances();
      instance.set_id(machine.provider_id);
      const bool is_running = pool.fault == CloudGroup::Fault::kErrorsWhileRunning;
      if (pool.fault != CloudGroup::Fault::kInstancesFail && !is_running) continue;
      instance.mutable_status()->set_state(is_running ? wire::Instances::Status::RUNNING
                                                      : wire::Instances::Status::CREATING);
      instance.mutable_status()->mutable_failure()->set_code("STOCKOUT");
      instance.mutable_status()->mutable_failure()->set_message("out of stock");
    }
    return grpc::Status::OK;
  }

  // The first group's in the newer form, and the others' in the older.
  grpc::Status NodeGroupTemplateNodeInfo(Context* /*context*/, const wire::GroupId* group,
                                         wire::Template* reply) override {
    const std::lock_guard lock(mutex_);
    const Pool& pool = PoolNamed(group->id());
    k8s::Node node;
    nlohmann::json manifest = NodeManifest("template", pool.name, pool.cpus);
    if (pool.gpus > 0) manifest["status"]["allocatable"]["nvidia.com/gpu"] = pool.gpus;
    if (!kube::BindJson(manifest, node).ok()) return grpc::Status::CANCELLED;
    node.SerializeToString(&pool == &pools_.front() ? reply->mutable_node()
                                                    : reply->mutable_embedded_node());
    return grpc::Status::OK;
  }

  grpc::Status NodeGroupIncreaseSize(Context* /*context*/, const wire::Change* change,
                                     wire::Nothing* /*reply*/) override {
    const std::lock_guard lock(mutex_);
    Pool& pool = PoolNamed(change->group());
    if (change->nodes() <= 0 || pool.target + change->nodes() > pool.max_size)
      return {grpc::INVALID_ARGUMENT, "out of bounds"};
    if (pool.fault == CloudGroup::Fault::kRefusesOrders)
      return {grpc::RESOURCE_EXHAUSTED, "over quota"};
    pool.target += change->nodes();
    return grpc::Status::OK;
  }

  grpc::Status NodeGroupDecreaseTargetSize(Context* /*context*/, const wire::Change* change,
                                           wire::Nothing* /*reply*/) override {
    const std::lock_guard lock(mutex_);
    if (change->nodes() >= 0) return {grpc::INVALID_ARGUMENT, "not a decrease"};
    PoolNamed(change->group()).target += change->nodes();
    return grpc::Status::OK;
  }

  grpc::Status NodeGroupDeleteNodes(Context* /*context*/, const wire::Deletion* deletion,
                                    wire::Nothing* /*reply*/) override {
    const std::lock_guard lock(mutex_);
    Pool& pool = PoolNamed(deletion->group());
    for (const wire::Deletion::Node& node : deletion->nodes()) {
      const auto machine =
          std::ranges::find(pool.machines, node.provider_id(), &Machine::provider_id);
      if (machine == pool.machines.end()) return {grpc::NOT_FOUND, "no such instance"};
      const auto reason = node.annotations().find("k8s.io/cluster-autoscaler/fake-node-reason");
      if (reason != node.annotations().end()) made_up_reasons_.push_back(reason->second);
      machine->is_doomed = true;
      --pool.target;
    }
    return grpc::Status::OK;
  }

  std::string config_;
  std::unique_ptr<grpc::Server> server_;
};

}  // namespace

std::unique_ptr<TestCloud> TestCloud::NewExternalGrpc(ControlPlane& cluster) {
  return std::make_unique<ExternalGrpcCloud>(cluster);
}

}  // namespace plimsoll::test
