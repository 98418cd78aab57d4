{{- define "plimsoll.autoscalerArgs" }}
{{- $values := .Values.autoscaler }}
- "--address={{ include "plimsoll.address" (list . $values.metricsPort) }}"
- --namespace={{ $values.namespace }}
- --cloud-provider={{ $values.cloudProvider }}
{{- if $values.cloudConfigSecret }}
- --cloud-config=/etc/plimsoll/cloud/config
{{- end }}
{{- if $values.workloadKubeconfigSecret }}
- --kubeconfig=/etc/plimsoll/workload/{{ $values.workloadKubeconfigKey | default "value" }}
- --clusterapi-cloud-config-authoritative
{{- end }}
{{- if or $values.provisioningRequests (eq $values.cloudProvider "none") }}
- --enable-provisioning-requests
{{- end }}
{{- if $values.dryRun }}
- --dry-run
{{- end }}
{{- if $values.estimatorAddress }}
- "--estimator-address={{ $values.estimatorAddress }}"
{{- else if $values.workloadKubeconfigSecret }}
{{- if not (and .Values.estimator.enabled .Values.estimator.membersSecret (eq (len .Values.estimator.members) 1)) }}
{{- fail "the autoscaler needs an estimator of the workload cluster: make that the one of estimator.members, or set autoscaler.estimatorAddress" }}
{{- end }}
- --estimator-address={{ include "plimsoll.prefix" . }}-estimator.{{ .Release.Namespace }}.svc
{{- else if and .Values.estimator.enabled .Values.estimator.clusterName }}
- --estimator-address={{ include "plimsoll.prefix" . }}-estimator.{{ .Release.Namespace }}.svc
{{- else }}
{{- fail "the autoscaler needs an estimator of this cluster: set estimator.clusterName or autoscaler.estimatorAddress" }}
{{- end }}
{{ include "plimsoll.clientArgs" . }}
{{- end }}

{{- $values := .Values.autoscaler }}
{{- if and $values.enabled (not .Values.rbacOnly) }}
{{- include "plimsoll.program" (merge (dict
  "Program" "autoscaler"
  "Args" (include "plimsoll.autoscalerArgs" .)
  "Ports" (dict "metrics" $values.metricsPort)
  "Secrets" (dict "tls" (include "plimsoll.tlsVolume" (list . "client") | fromJson)
    "cloud" (dict "secretName" $values.cloudConfigSecret)
    "workload" (dict "secretName" $values.workloadKubeconfigSecret))
  "Env" ($values.clusterApiGroup | empty | ternary list (list (dict "name" "CAPI_GROUP" "value" $values.clusterApiGroup)))
  "Liveness" "/health-check"
  "HasAccount" true) (pick . "Values" "Release" "Chart")) }}
{{- end }}
