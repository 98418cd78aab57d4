#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server_builder.h>

#include "absl/strings/str_cat.h"
#include "kube/files/bind.h"
#include "proto/autoscaler/provider.grpc.pb.h"
#include "proto/k8s/core.pb.h"
#include "test/harness/process.h"
#include "test/simulation/models.h"

namespace plimsoll::test {

namespace wire = clusterautoscaler::cloudprovider::v1::externalgrpc;

class GrpcModel::Service final : public wire::CloudProvider::Service {
 public:
  explicit Service(GrpcModel& model) : model_(model) {}

 private:
  using Context = grpc::ServerContext;

  World& world() const { return *model_.world; }
  grpc::Status Serve(bool is_write, absl::FunctionRef<absl::Status()> handle) const {
    const absl::Status status = world().Serve(is_write, handle);
    return {static_cast<grpc::StatusCode>(status.code()), std::string(status.message())};
  }
  grpc::Status Answer(absl::FunctionRef<void()> fill) const {
    return Serve(/*is_write=*/false, [&] {
      fill();
      return absl::OkStatus();
    });
  }

  grpc::Status Refresh(Context* /*context*/, const wire::Nothing* /*request*/,
                       wire::Nothing* /*reply*/) override {
    return Answer([] {});
  }

  grpc::Status NodeGroups(Context* /*context*/, const wire::Nothing* /*request*/,
                          wire::Groups* reply) override {
    return Answer([&] {
      for (const World::Group& each : world().groups) {
        wire::Groups::Group& group = *reply->add_groups();
        group.set_id(each.name);
        group.set_min_size(each.min_size);
        group.set_max_size(World::kMaxSize);
      }
    });
  }

  grpc::Status NodeGroupForNode(Context* /*context*/, const wire::NodeQuestion* question,
                                wire::NodeAnswer* reply) override {
    return Answer([&] {
      if (const World::Group* group = world().Find(question->node().name()).first)
        reply->mutable_group()->set_id(group->name);
    });
  }

  grpc::Status NodeGroupTargetSize(Context* /*context*/, const wire::GroupId* group,
                                   wire::Size* reply) override {
    return Answer([&] { reply->set_nodes(world().GroupNamed(group->id()).target); });
  }

  grpc::Status NodeGroupNodes(Context* /*context*/, const wire::GroupId* group,
                              wire::Instances* reply) override {
    return Answer([&] {
      for (const World::Machine& machine : world().GroupNamed(group->id()).machines) {
        wire::Instances::Instance& instance = *reply->add_instances();
        instance.set_id(machine.ProviderId());
        wire::Instances::Status& status = *instance.mutable_status();
        status.set_state(machine.node.is_null() ? wire::Instances::Status::CREATING
                                                : wire::Instances::Status::RUNNING);
        if (machine.deleted_at && world().shows_deleting)
          status.set_state(wire::Instances::Status::DELETING);
        if (machine.reports_failure) status.mutable_failure()->set_code("STOCKOUT");
      }
    });
  }

  grpc::Status NodeGroupTemplateNodeInfo(Context* /*context*/, const wire::GroupId* group,
                                         wire::Template* reply) override {
    return Answer([&] {
      k8s::Node node;
      kube::BindJson(World::NodeOf(world().GroupNamed(group->id()), "template"), node)
          .IgnoreError();
      node.SerializeToString(reply->mutable_node());
    });
  }

  grpc::Status NodeGroupIncreaseSize(Context* /*context*/, const wire::Change* change,
                                     wire::Nothing* /*reply*/) override {
    return Serve(/*is_write=*/true, [&] {
      World::Group& group = world().GroupNamed(change->group());
      world().SetTarget(group, group.target + change->nodes());
      return absl::OkStatus();
    });
  }

  // The protocol forbids this to cost an instance.
  grpc::Status NodeGroupDecreaseTargetSize(Context* /*context*/, const wire::Change* change,
                                           wire::Nothing* /*reply*/) override {
    return Serve(/*is_write=*/true, [&] {
      World::Group& group = world().GroupNamed(change->group());
      const auto stays = [](const World::Machine& each) {
        return !each.is_marked && !each.deleted_at;
      };
      if (group.target + change->nodes() < std::ranges::count_if(group.machines, stays))
        return absl::UnknownError("it has those instances");
      world().SetTarget(group, group.target + change->nodes());
      return absl::OkStatus();
    });
  }

  // Like many a cloud, it lowers the target each time that it is asked.
  grpc::Status NodeGroupDeleteNodes(Context* /*context*/, const wire::Deletion* deletion,
                                    wire::Nothing* /*reply*/) override {
    return Serve(/*is_write=*/true, [&] {
      const std::string& id = deletion->nodes(0).provider_id();
      const auto [group, machine] = world().Find(id.substr(id.rfind('/') + 1));
      if (machine == nullptr || machine->deleted_at) return absl::UnknownError("no such instance");
      world().Mark(*group, *machine);
      world().SetTarget(*group, group->target - 1);
      return absl::OkStatus();
    });
  }

  GrpcModel& model_;
};

GrpcModel::GrpcModel()
    : address_(absl::StrCat("127.0.0.1:", FreePort())),
      service_(std::make_unique<Service>(*this)),
      server_(grpc::ServerBuilder()
                  .AddListeningPort(address_, grpc::InsecureServerCredentials())
                  .RegisterService(service_.get())
                  .BuildAndStart()) {}

GrpcModel::~GrpcModel() = default;

}  // namespace plimsoll::test
