{{- define "plimsoll.deschedulerArgs" }}
{{- $address := include "plimsoll.address" (list . .Values.descheduler.metricsPort) }}
- --kubeconfig=/etc/plimsoll/karmada/karmada.config
- "--metrics-bind-address={{ $address }}"
- "--health-probe-bind-address={{ $address }}"
- --leader-elect-resource-namespace={{ .Values.descheduler.leaseNamespace }}
- --scheduler-estimator-service-namespace={{ .Release.Namespace }}
- --scheduler-estimator-service-prefix={{ .Values.estimator.servicePrefix }}
{{ include "plimsoll.clientArgs" . }}
{{- end }}

{{- $values := .Values.descheduler }}
{{- if and $values.enabled (not .Values.rbacOnly) }}
{{- include "plimsoll.program" (merge (dict
  "Program" "descheduler"
  "Args" (include "plimsoll.deschedulerArgs" .)
  "Ports" (dict "metrics" $values.metricsPort)
  "Secrets" (dict "tls" (include "plimsoll.tlsVolume" (list . "client") | fromJson)
    "karmada" (dict "secretName" (required "set descheduler.kubeconfigSecret" $values.kubeconfigSecret)
      "items" (list (dict "key" $values.kubeconfigKey "path" "karmada.config"))))
  "Liveness" "/healthz"
  "HasAccount" false) (pick . "Values" "Release" "Chart")) }}
{{- end }}
