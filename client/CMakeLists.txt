plimsoll_library(plimsoll_client
  library/channel.cc
  library/client_options.cc
  library/estimator_client.cc)
target_link_libraries(plimsoll_client
  PUBLIC plimsoll_messages plimsoll_support
  PRIVATE plimsoll_grpc plimsoll_services)

plimsoll_library(plimsoll_plan_options scaling/aks_profile.cc scaling/plan_options.cc)
target_link_libraries(plimsoll_plan_options PUBLIC plimsoll_kube)

plimsoll_program(plimsoll
  cli/all_clusters.cc
  cli/cluster_source.cc
  cli/completion_command.cc
  cli/consolidate_command.cc
  cli/estimator_source.cc
  cli/fit_command.cc
  cli/fit_document.cc
  cli/fit_text.cc
  cli/gate.cc
  cli/hpa_command.cc
  cli/hpa_output.cc
  cli/load_workloads.cc
  cli/main.cc
  cli/node_groups_command.cc
  cli/outcome_output.cc
  cli/plan_output.cc
  cli/progress.cc
  cli/rollout_command.cc
  cli/scale_down_command.cc
  cli/scale_up_command.cc
  cli/snapshot_command.cc
  cli/survive_command.cc
  cli/survive_output.cc
  cli/terminal.cc
  cli/unschedulable_command.cc
  cli/workload_options.cc
  report/command.cc
  report/findings.cc
  report/html.cc
  report/plain_forms.cc
  report/sections.cc
  report/tables.cc)
plimsoll_embed(plimsoll cli/completion/plimsoll.bash cli/completion/plimsoll.fish
  cli/completion/plimsoll.zsh report/page.css report/page.html report/page.js)
target_include_directories(plimsoll SYSTEM PRIVATE ${MUSTACHE_INCLUDE_DIR})
target_link_libraries(plimsoll
  PRIVATE plimsoll_client plimsoll_grpc plimsoll_shared_handlers plimsoll_plan_options
          ${CSV_LIBRARY})
plimsoll_use_tcmalloc(plimsoll)


plimsoll_library(plimsoll_descheduler
  descheduler/binding.cc
  descheduler/calls.cc
  descheduler/descheduler.cc
  descheduler/discovery.cc
  descheduler/estimators.cc
  descheduler/karmada_watch.cc
  descheduler/options.cc
  descheduler/rule.cc
  descheduler/run.cc)
target_link_libraries(plimsoll_descheduler
  PUBLIC plimsoll_client plimsoll_daemon plimsoll_kube
  PRIVATE plimsoll_grpc plimsoll_services)

plimsoll_program(plimsoll-descheduler descheduler/main.cc)
target_link_libraries(plimsoll-descheduler PRIVATE plimsoll_descheduler)

plimsoll_library(plimsoll_autoscaler
  autoscaler/atomic_scale_up.cc
  autoscaler/autoscaler.cc
  autoscaler/consolidation.cc
  autoscaler/decide/assess.cc
  autoscaler/decide/consolidate.cc
  autoscaler/decide/new_nodes.cc
  autoscaler/decide/shrink.cc
  autoscaler/options/foreign_flags.cc
  autoscaler/options/options.cc
  autoscaler/options/provider_options.cc
  autoscaler/providers/cluster_api.cc
  autoscaler/providers/external_groups.cc
  autoscaler/providers/external_grpc.cc
  autoscaler/providers/external_grpc_config.cc
  autoscaler/providers/group_filter.cc
  autoscaler/providers/listed_groups.cc
  autoscaler/providers/machine_template.cc
  autoscaler/providers/machines.cc
  autoscaler/providers/node_finder.cc
  autoscaler/provisioning/answer.cc
  autoscaler/provisioning/ledger.cc
  autoscaler/provisioning/provisioner.cc
  autoscaler/provisioning/request.cc
  autoscaler/provisioning/request_watch.cc
  autoscaler/remove/drain.cc
  autoscaler/remove/node_marks.cc
  autoscaler/remove/pods_on_node.cc
  autoscaler/remove/remover.cc
  autoscaler/report/metrics.cc
  autoscaler/report/reporter.cc
  autoscaler/report/status_text.cc
  autoscaler/run.cc
  autoscaler/watch/node_watch.cc)
target_link_libraries(plimsoll_autoscaler
  PUBLIC plimsoll_client plimsoll_daemon plimsoll_plan_options
  PRIVATE plimsoll_grpc plimsoll_services)

plimsoll_program(plimsoll-autoscaler autoscaler/main.cc)
target_link_libraries(plimsoll-autoscaler PRIVATE plimsoll_autoscaler)
