plimsoll_library(plimsoll_core
  base/errors.cc
  estimate/capacity.cc
  estimate/unschedulable.cc
  model/kind.cc
  packing/count_per_node.cc
  packing/room.cc
  packing/sets/exhaustive.cc
  packing/sets/first_fit.cc
  packing/sets/hardest_first.cc
  packing/sets/pack_sets.cc
  packing/sets/pro_rata.cc
  packing/sets/set_problem.cc
  packing/spread_out.cc
  resources/pod_resources.cc
  resources/quantity.cc
  resources/resource_list.cc
  rules/admission.cc
  rules/eligible_nodes.cc
  rules/node_affinity.cc
  rules/quota.cc
  rules/taints.cc
  snapshot/cluster_state.cc
  snapshot/node_index.cc
  snapshot/node_ledger.cc
  snapshot/node_set.cc)
target_link_libraries(plimsoll_core
  PUBLIC absl::btree absl::flat_hash_map absl::flat_hash_set absl::function_ref
         absl::inlined_vector absl::int128 absl::node_hash_map absl::span absl::status
         absl::statusor absl::strings absl::time
  PRIVATE hwy::hwy)
