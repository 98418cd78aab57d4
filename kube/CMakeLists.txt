plimsoll_library(plimsoll_kube
  api/api_client.cc
  api/api_reply.cc
  api/credentials.cc
  api/exec_plugin.cc
  api/http_loop.cc
  api/http_transfer.cc
  api/kubeconfig.cc
  api/pacing.cc
  api/run_command.cc
  convert/cluster_objects.cc
  convert/node_constraints.cc
  convert/pod_template.cc
  convert/resources.cc
  files/bind.cc
  files/manifests.cc
  files/snapshot_file.cc
  files/workload_file.cc
  files/yaml_reader.cc
  watch/fetch_snapshot.cc
  watch/list_watch.cc
  watch/live_cluster.cc
  watch/watch_frames.cc)
target_link_libraries(plimsoll_kube
  PUBLIC plimsoll_core plimsoll_messages plimsoll_support
  PRIVATE absl::cleanup CURL::libcurl nlohmann_json::nlohmann_json PkgConfig::yaml)
