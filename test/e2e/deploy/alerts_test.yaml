# For `promtool test rules`. Only the series named "bad" are in trouble.
rule_files: [../../../deploy/chart/monitoring/alerts.yaml]
tests:
- interval: 1m
  input_series:
  - {series: 'up{job="plimsoll-estimator",instance="bad"}', values: 0x30}
  - {series: 'up{job="other",instance="good"}', values: 0x30}
  - {series: 'plimsoll_cluster_stale{instance="bad"}', values: 1x30}
  - {series: 'plimsoll_cluster_stale{instance="good"}', values: 0x30}
  - {series: 'plimsoll_cluster_synced{instance="bad"}', values: 0x30}
  - {series: 'plimsoll_cluster_synced{instance="good"}', values: 0x5 1x25}
  - {series: 'plimsoll_cluster_resource_hidden{instance="bad"}', values: 1x30}
  - {series: 'plimsoll_cluster_resource_hidden{instance="good"}', values: 0x30}
  - {series: 'karmada_scheduler_estimator_estimating_request_total{result="error",instance="bad"}', values: 0+10x30}
  - {series: 'karmada_scheduler_estimator_estimating_request_total{result="error",instance="good"}', values: 0+1x30}
  - {series: 'karmada_scheduler_estimator_estimating_request_total{result="success",instance="bad"}', values: 0+90x30}
  - {series: 'karmada_scheduler_estimator_estimating_request_total{result="success",instance="good"}', values: 0+99x30}
  - {series: 'plimsoll_headroom_replicas{instance="bad"}', values: 2x30}
  - {series: 'plimsoll_headroom_replicas{instance="good"}', values: 3x30}
  - {series: 'plimsoll_headroom_wanted_replicas{instance="bad"}', values: 3x30}
  - {series: 'plimsoll_headroom_wanted_replicas{instance="good"}', values: 3x30}
  - {series: 'plimsoll_calls_refused_total{instance="bad"}', values: 0+1x30}
  - {series: 'plimsoll_calls_refused_total{instance="good"}', values: 5x30}
  - {series: 'plimsoll_certificate_expiry_timestamp_seconds{instance="bad"}', values: 500000x30}
  - {series: 'plimsoll_certificate_expiry_timestamp_seconds{instance="good"}', values: 700000x30}
  - {series: 'plimsoll_descheduler_estimator_errors_total{instance="bad"}', values: 0+1x30}
  - {series: 'plimsoll_descheduler_estimator_errors_total{instance="good"}', values: 5x30}
  - {series: 'cluster_autoscaler_errors_total{instance="bad"}', values: 0+1x30}
  - {series: 'cluster_autoscaler_errors_total{instance="good"}', values: 5x30}
  - {series: 'cluster_autoscaler_cluster_safe_to_autoscale{instance="bad"}', values: 0x30}
  - {series: 'cluster_autoscaler_cluster_safe_to_autoscale{instance="good"}', values: 1x30}
  - {series: 'cluster_autoscaler_cluster_safe_to_autoscale{instance="not-ours"}', values: 0x30}
  - {series: 'plimsoll_build_info{instance="bad"}', values: 1x30}
  - {series: 'plimsoll_build_info{instance="good"}', values: 1x30}
  - {series: 'plimsoll_descheduler_leader{job="bad"}', values: 0x30}
  - {series: 'plimsoll_autoscaler_leader{job="good",instance="a"}', values: 0x30}
  - {series: 'plimsoll_autoscaler_leader{job="good",instance="b"}', values: 1x30}
  promql_expr_test:
  - eval_time: 30m
    expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
    exp_samples:
    - {labels: '{alertname="PlimsollDown",instance="bad"}', value: 1}
    - {labels: '{alertname="PlimsollClusterStale",instance="bad"}', value: 1}
    - {labels: '{alertname="PlimsollClusterNeverSynced",instance="bad"}', value: 1}
    - {labels: '{alertname="PlimsollResourceHidden",instance="bad"}', value: 1}
    - {labels: '{alertname="PlimsollHeadroomLow",instance="bad"}', value: 1}
    - {labels: '{alertname="PlimsollCallsFail",instance="bad"}', value: 1}
    - {labels: '{alertname="PlimsollOverloaded",instance="bad"}', value: 1}
    - {labels: '{alertname="PlimsollCertificateExpiresSoon",instance="bad"}', value: 1}
    - {labels: '{alertname="PlimsollDeschedulerFails",instance="bad"}', value: 1}
    - {labels: '{alertname="PlimsollAutoscalerFails",instance="bad"}', value: 1}
    - {labels: '{alertname="PlimsollAutoscalerHalted",instance="bad"}', value: 1}
    - {labels: '{alertname="PlimsollHasNoLeader"}', value: 1}
