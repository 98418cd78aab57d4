{{- if not .Values.rbacOnly }}
{{- $labels := include "plimsoll.releaseLabels" . | fromYaml }}
{{- $metadata := dict "name" (include "plimsoll.prefix" .) "namespace" .Release.Namespace
  "labels" (merge (dict) $labels (.Values.monitoring.labels | default dict)) }}
{{- if .Values.monitoring.serviceMonitor }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {{ toJson $metadata }}
spec:
  selector:
    matchLabels: {{ toJson $labels }}
  endpoints:
  # The label `cluster` is the cluster that is followed, and not the one that the pod runs in.
  - {port: metrics, honorLabels: true}
{{- end }}
{{- if .Values.monitoring.alerts }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata: {{ toJson $metadata }}
spec:
  {{- .Files.Get "monitoring/alerts.yaml" | nindent 2 }}
{{- end }}
{{- if .Values.monitoring.dashboard }}
---
apiVersion: v1
kind: ConfigMap
metadata: {{ merge (dict "labels" (dict "grafana_dashboard" "1")) $metadata | toJson }}
data:
  plimsoll.json: {{ .Files.Get "monitoring/dashboard.json" | toJson }}
{{- end }}
{{- end }}
