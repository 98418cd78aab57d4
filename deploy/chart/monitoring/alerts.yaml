# `and ... plimsoll_build_info` leaves out Karmada's estimator and Cluster Autoscaler, which have
# metrics of the same names.
groups:
- name: plimsoll
  rules:
  - alert: PlimsollDown
    expr: up{job=~".*plimsoll.*"} == 0
    for: 5m
    labels: {severity: warning}
    annotations:
      summary: "Prometheus cannot scrape {{ $labels.instance }}"
  - alert: PlimsollClusterStale
    expr: plimsoll_cluster_stale == 1
    for: 1m
    labels: {severity: critical}
    annotations:
      summary: "{{ $labels.cluster }} is out of contact, so its counts are old and plans are refused"
  - alert: PlimsollClusterNeverSynced
    expr: plimsoll_cluster_synced == 0
    for: 10m
    labels: {severity: critical}
    annotations:
      summary: "{{ $labels.cluster }} has not been listed, so every call about it fails"
  - alert: PlimsollResourceHidden
    expr: plimsoll_cluster_resource_hidden == 1
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: "{{ $labels.cluster }} refuses to list {{ $labels.resource }}, so counts may be too high"
  - alert: PlimsollHeadroomLow
    expr: plimsoll_headroom_replicas < plimsoll_headroom_wanted_replicas
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: "{{ $labels.cluster }} has room for only {{ $value }} more of {{ $labels.kind }} {{ $labels.workload }}"
  - alert: PlimsollCallsFail
    expr: |-
      sum without (result) (rate(karmada_scheduler_estimator_estimating_request_total{result="error"}[5m]))
        / sum without (result) (rate(karmada_scheduler_estimator_estimating_request_total[5m])) > 0.05
        and on (job, instance) plimsoll_build_info
    for: 10m
    labels: {severity: warning}
    annotations:
      summary: "Over 5% of {{ $labels.type }} calls to {{ $labels.instance }} fail"
  - alert: PlimsollOverloaded
    expr: rate(plimsoll_calls_refused_total[5m]) > 0
    for: 10m
    labels: {severity: warning}
    annotations:
      summary: "{{ $labels.instance }} refuses calls because too many are under way"
  - alert: PlimsollCertificateExpiresSoon
    expr: plimsoll_certificate_expiry_timestamp_seconds - time() < 7 * 86400
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: "The certificate in use from {{ $labels.file }} expires within a week"
  - alert: PlimsollHasNoLeader
    expr: |-
      sum by (namespace, job) (plimsoll_descheduler_leader or plimsoll_autoscaler_leader) == 0
    for: 10m
    labels: {severity: warning}
    annotations:
      summary: "No process of {{ $labels.job }} acts. That is as it should be only while another program holds its Lease"
  - alert: PlimsollDeschedulerFails
    expr: |-
      rate(plimsoll_descheduler_estimator_errors_total[10m]) > 0
        or rate(plimsoll_descheduler_write_errors_total[10m]) > 0
        or rate(plimsoll_descheduler_watch_errors_total[10m]) > 0
    for: 20m
    labels: {severity: warning}
    annotations:
      summary: "The descheduler at {{ $labels.instance }} keeps failing to watch, to ask or to write"
  - alert: PlimsollAutoscalerFails
    expr: rate(cluster_autoscaler_errors_total[5m]) > 0 and on (job, instance) plimsoll_build_info
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: "The autoscaler at {{ $labels.instance }} keeps failing: {{ $labels.type }}"
  - alert: PlimsollAutoscalerHalted
    expr: cluster_autoscaler_cluster_safe_to_autoscale == 0 and on (job, instance) plimsoll_build_info
    for: 15m
    labels: {severity: critical}
    annotations:
      summary: "The autoscaler at {{ $labels.instance }} has halted, since too many nodes are unready"
