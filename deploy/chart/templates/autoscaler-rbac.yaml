{{- define "plimsoll.autoscalerRules" }}
{{- $values := .Values.autoscaler }}
{{- $none := eq $values.cloudProvider "none" }}
{{- if and (or $values.provisioningRequests $none) (not $values.workloadKubeconfigSecret) }}
- {apiGroups: [""], resources: [podtemplates], verbs: [get, list, watch]}
- {apiGroups: [autoscaling.x-k8s.io], resources: [provisioningrequests], verbs: [list, watch]}
{{- if not $values.dryRun }}
- {apiGroups: [autoscaling.x-k8s.io], resources: [provisioningrequests], verbs: [delete]}
- {apiGroups: [autoscaling.x-k8s.io], resources: [provisioningrequests/status], verbs: [update]}
{{- end }}
{{- end }}
{{- if not (or $none $values.workloadKubeconfigSecret) }}
- {apiGroups: [""], resources: [nodes], verbs: [list, watch]}
{{- end }}
{{- if not (or $none $values.dryRun $values.workloadKubeconfigSecret) }}
- {apiGroups: [""], resources: [nodes], verbs: [get, update]}
- {apiGroups: [""], resources: [pods], verbs: [get, list]}
- {apiGroups: [""], resources: [events, pods/eviction], verbs: [create]}
{{- end }}
{{- if and (eq $values.cloudProvider "clusterapi") (not $values.cloudConfigSecret) }}
- apiGroups: [{{ $values.clusterApiGroup | default "cluster.x-k8s.io" | quote }}]
  resources: [clusters, machinedeployments, machinepools, machines, machinesets]
  verbs: [list]
- {apiGroups: [infrastructure.cluster.x-k8s.io], resources: ["*"], verbs: [get]}
{{- if not $values.dryRun }}
- apiGroups: [{{ $values.clusterApiGroup | default "cluster.x-k8s.io" | quote }}]
  resources: [machinedeployments/scale, machinepools/scale, machines, machinesets/scale]
  verbs: [get, update]
{{- end }}
{{- end }}
{{- end }}

{{- define "plimsoll.autoscalerLocalRules" }}
{{- if eq .Values.autoscaler.cloudProvider "none" }}
{{ include "plimsoll.leaseRules" "plimsoll-provisioning" }}
{{- else }}
- {apiGroups: [""], resources: [configmaps], verbs: [create]}
- {apiGroups: [""], resources: [configmaps], resourceNames: [cluster-autoscaler-status], verbs: [get, update]}
{{ include "plimsoll.leaseRules" "cluster-autoscaler" }}
{{- end }}
{{- end }}

{{- $values := .Values.autoscaler }}
{{- if $values.enabled }}
{{- $context := merge (dict "Program" "autoscaler") (pick . "Values" "Release") }}
{{- include "plimsoll.serviceAccount" $context }}
{{- include "plimsoll.grant" (list $context "" (include "plimsoll.autoscalerRules" .)) }}
{{- if not (or $values.dryRun $values.workloadKubeconfigSecret) }}
{{- include "plimsoll.grant" (list $context $values.namespace (include "plimsoll.autoscalerLocalRules" .)) }}
{{- end }}
{{- end }}
