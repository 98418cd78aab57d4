// The World as the autoscaler reaches it.
#pragma once

#include <grpcpp/server.h>

#include <memory>
#include <string>

#include "kube/api/json_client.h"
#include "test/simulation/world.h"

namespace plimsoll::test {

// Nodes, pods, evictions and Cluster API's objects. `world` must outlive it.
std::unique_ptr<kube::JsonApi> NewApiModel(World& world);

// An externalgrpc provider on loopback.
class GrpcModel {
 public:
  GrpcModel();
  ~GrpcModel();

  const std::string& address() const { return address_; }
  // Set it between calls.
  World* world = nullptr;

 private:
  class Service;

  std::string address_;
  std::unique_ptr<Service> service_;
  std::unique_ptr<grpc::Server> server_;
};

}  // namespace plimsoll::test
