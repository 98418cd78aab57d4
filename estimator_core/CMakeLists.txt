# The expression language of device selectors. It uses nothing else of the core.
plimsoll_library(plimsoll_cel
  cel/checker.cc
  cel/conversions.cc
  cel/evaluator.cc
  cel/lexer.cc
  cel/lists.cc
  cel/operators.cc
  cel/overload.cc
  cel/parser.cc
  cel/pattern.cc
  cel/program.cc
  cel/strings.cc
  cel/type.cc
  cel/utf8.cc
  cel/value.cc)
target_link_libraries(plimsoll_cel
  PUBLIC absl::span absl::status absl::statusor absl::strings
  PRIVATE absl::flat_hash_map absl::function_ref absl::inlined_vector absl::int128 PkgConfig::re2)

# A new rule is a new file here.
file(GLOB scheduling_rules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} rules/scheduling/*.cc)

plimsoll_library(plimsoll_core
  ${scheduling_rules}
  base/errors.cc
  constraints/domain_rule.cc
  constraints/domain_rule_on_added_nodes.cc
  devices/allocator.cc
  devices/capacity.cc
  devices/cel_device.cc
  devices/cel_quantity.cc
  devices/cel_semver.cc
  devices/demand.cc
  devices/index.cc
  devices/inventory.cc
  devices/ledger.cc
  devices/reasons.cc
  devices/selector.cc
  estimate/capacity.cc
  estimate/fit/daemons.cc
  estimate/fit/fit.cc
  estimate/fit/gangs.cc
  estimate/fit/limits.cc
  estimate/fit/preemption.cc
  estimate/fit/report.cc
  estimate/fit/together.cc
  estimate/fit/workloads.cc
  estimate/unschedulable.cc
  hpa/decision.cc
  hpa/proposal.cc
  hpa/report.cc
  hpa/samples.cc
  hpa/selection.cc
  hpa/traps.cc
  model/kind.cc
  model/labels.cc
  packing/count_per_node.cc
  packing/domain_count.cc
  packing/obstacles.cc
  packing/rate_nodes.cc
  packing/room.cc
  packing/sets/exhaustive.cc
  packing/sets/first_fit.cc
  packing/sets/hardest_first.cc
  packing/sets/pack_sets.cc
  packing/sets/pro_rata.cc
  packing/sets/set_problem.cc
  packing/spreader.cc
  resources/format.cc
  resources/pod_resources.cc
  resources/quantity.cc
  resources/resource_list.cc
  rules/admission/admit.cc
  rules/admission/defaults.cc
  rules/admission/device_claims.cc
  rules/admission/label_keys.cc
  rules/admission/limit_range.cc
  rules/admission/priority_class.cc
  rules/admission/quota.cc
  rules/admission/runtime_class.cc
  rules/admission/storage_class.cc
  rules/admission/validation.cc
  rules/context.cc
  rules/set_aside.cc
  rules/table.cc
  scaling/down/budgets.cc
  scaling/down/drain_rules.cc
  scaling/down/local_volumes.cc
  scaling/down/scale_down.cc
  scaling/down/utilization.cc
  scaling/gpus.cc
  scaling/node_group.cc
  scaling/roster.cc
  scaling/totals.cc
  scaling/up/best_options.cc
  scaling/up/expanders.cc
  scaling/up/node_adder.cc
  scaling/up/node_adder_for_gangs.cc
  scaling/up/node_pool.cc
  scaling/up/pods_to_place.cc
  scaling/up/scale_up.cc
  scaling/up/similar.cc
  search/bulk_packing.cc
  search/drainer.cc
  search/emptiest_first.cc
  search/fill.cc
  search/first_fit.cc
  search/gang_tree.cc
  search/gangs.cc
  search/node_scorer.cc
  search/prospects.cc
  search/why_unschedulable.cc
  simulation/every_course.cc
  simulation/owners.cc
  simulation/population.cc
  simulation/preemptor.cc
  simulation/quota_ledger.cc
  simulation/simulation.cc
  simulation/victims.cc
  snapshot/amended.cc
  snapshot/bound_pods.cc
  snapshot/cluster_state.cc
  snapshot/node_index.cc
  snapshot/node_ledger.cc
  snapshot/node_set.cc
  snapshot/pod_index.cc
  snapshot/stored.cc
  snapshot/volume_use.cc
  trial/devices.cc
  trial/pod_list.cc
  trial/queries.cc
  trial/setup.cc
  trial/trial.cc
  trial/victims.cc
  what_if/loss.cc
  what_if/make_whole.cc
  what_if/node_lifecycle.cc
  what_if/pending.cc
  what_if/preempt.cc
  what_if/rollout/apply.cc
  what_if/rollout/certainty.cc
  what_if/rollout/daemon_set.cc
  what_if/rollout/deployment.cc
  what_if/rollout/rollout.cc
  what_if/rollout/stateful_set.cc
  what_if/rollout/update.cc
  what_if/suggestions.cc
  what_if/survive.cc)
target_link_libraries(plimsoll_core
  PUBLIC absl::btree absl::flat_hash_map absl::flat_hash_set absl::function_ref
         absl::inlined_vector absl::int128 absl::node_hash_map absl::span absl::status
         absl::statusor absl::str_format absl::strings absl::time
  PRIVATE absl::cleanup absl::hash hwy::hwy plimsoll_cel)
# Fused multiply-adds would break ties between nodes differently on different processors.
target_compile_options(plimsoll_core PRIVATE -ffp-contract=off $<$<CONFIG:Release>:-O3>)
# Highway includes each of these once for each instruction set.
set_source_files_properties(packing/count_per_node.cc packing/rate_nodes.cc
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
