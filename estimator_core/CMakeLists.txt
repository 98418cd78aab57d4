plimsoll_library(plimsoll_core
  base/errors.cc
  estimate/capacity.cc
  estimate/fit/explain.cc
  estimate/fit/fit.cc
  estimate/fit/limits.cc
  estimate/fit/preemption.cc
  estimate/fit/prepare.cc
  estimate/fit/setting.cc
  estimate/fit/together.cc
  estimate/unschedulable.cc
  hpa/decision.cc
  hpa/outlook.cc
  hpa/proposal.cc
  hpa/samples.cc
  hpa/selection.cc
  hpa/traps.cc
  model/kind.cc
  model/labels.cc
  packing/count_by_domain.cc
  packing/count_per_node.cc
  packing/domain_rule.cc
  packing/obstacles.cc
  packing/rate_nodes.cc
  packing/room.cc
  packing/sets/exhaustive.cc
  packing/sets/first_fit.cc
  packing/sets/hardest_first.cc
  packing/sets/pack_sets.cc
  packing/sets/pro_rata.cc
  packing/sets/set_problem.cc
  packing/simulate.cc
  packing/spreader.cc
  resources/format.cc
  resources/pod_resources.cc
  resources/quantity.cc
  resources/resource_list.cc
  rules/admission/admit.cc
  rules/admission/defaults.cc
  rules/admission/label_keys.cc
  rules/admission/limit_range.cc
  rules/admission/priority_class.cc
  rules/admission/quota.cc
  rules/admission/runtime_class.cc
  rules/admission/storage_class.cc
  rules/admission/validation.cc
  rules/scheduling/attach_limits.cc
  rules/scheduling/eligible_nodes.cc
  rules/scheduling/host_ports.cc
  rules/scheduling/node_affinity.cc
  rules/scheduling/node_rules.cc
  rules/scheduling/nominees.cc
  rules/scheduling/pod_affinity.cc
  rules/scheduling/pod_anti_affinity.cc
  rules/scheduling/scene.cc
  rules/scheduling/taints.cc
  rules/scheduling/topology_spread.cc
  rules/scheduling/volumes.cc
  rules/set_aside.cc
  scaling/board/board.cc
  scaling/board/board_setup.cc
  scaling/board/live_rule.cc
  scaling/board/pod_classes.cc
  scaling/down/budgets.cc
  scaling/down/drain_rules.cc
  scaling/down/mover.cc
  scaling/down/scale_down.cc
  scaling/down/utilization.cc
  scaling/node_group.cc
  scaling/totals.cc
  scaling/up/bulk_packing.cc
  scaling/up/expanders.cc
  scaling/up/first_fit.cc
  scaling/up/grower.cc
  scaling/up/pools.cc
  scaling/up/scale_up.cc
  scaling/up/similar.cc
  scaling/up/wanted_pods.cc
  snapshot/bound_pods.cc
  snapshot/cluster_state.cc
  snapshot/node_index.cc
  snapshot/node_ledger.cc
  snapshot/node_set.cc
  snapshot/pod_index.cc
  snapshot/stored.cc
  snapshot/volume_use.cc)
target_link_libraries(plimsoll_core
  PUBLIC absl::btree absl::flat_hash_map absl::flat_hash_set absl::function_ref
         absl::inlined_vector absl::int128 absl::node_hash_map absl::span absl::status
         absl::statusor absl::str_format absl::strings absl::time
  PRIVATE absl::cleanup hwy::hwy)
# Fused multiply-adds would break ties between nodes differently on different processors.
target_compile_options(plimsoll_core PRIVATE -ffp-contract=off $<$<CONFIG:Release>:-O3>)
# Highway includes each of these once for each instruction set.
set_source_files_properties(packing/count_per_node.cc packing/rate_nodes.cc
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
