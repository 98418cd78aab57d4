{{- define "plimsoll.autoscalerRules" }}
{{- $values := .Values.autoscaler }}
{{- if not $values.workloadKubeconfigSecret }}
- {apiGroups: [""], resources: [nodes], verbs: [list, watch]}
{{- end }}
{{- if not (or $values.dryRun $values.workloadKubeconfigSecret) }}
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
- {apiGroups: [""], resources: [configmaps], verbs: [create]}
- {apiGroups: [""], resources: [configmaps], resourceNames: [cluster-autoscaler-status], verbs: [get, update]}
{{ include "plimsoll.leaseRules" "cluster-autoscaler" }}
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
