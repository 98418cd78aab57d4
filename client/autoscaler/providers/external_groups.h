// Turns what an externalgrpc provider says of a group into a Group.
#pragma once

#include "client/autoscaler/providers/external_grpc.h"
#include "proto/autoscaler/provider.pb.h"

namespace plimsoll::autoscaler {

namespace wire = clusterautoscaler::cloudprovider::v1::externalgrpc;

wire::Options OptionsFrom(const GroupDefaults& defaults);
void ApplyOptions(const wire::Options& options, Group& group);

// `node` is the one with its id, or null.
Instance InstanceFrom(const wire::Instances::Instance& listed, NodePointer node);

// Adds nodes that the provider calls the group's, though it lists no instance with their IDs.
void AdoptNodes(const Nodes& nodes, Group& group);

wire::Deletion::Node Describe(const NodeView& node);
// As Cluster Autoscaler describes it. Azure's provider tells the two reasons apart.
wire::Deletion::Node MadeUpNodeFor(const Instance& instance);

}  // namespace plimsoll::autoscaler
