{{- define "plimsoll.deschedulerRules" }}
- {apiGroups: [work.karmada.io], resources: [resourcebindings], verbs: [get, list, watch, update]}
- {apiGroups: [cluster.karmada.io], resources: [clusters], verbs: [list, watch]}
- {apiGroups: [""], resources: [events], verbs: [create]}
- {apiGroups: [""], resources: [services], verbs: [get]}
{{- end }}

{{- if .Values.descheduler.enabled }}
{{- $context := merge (dict "Program" "descheduler") (pick . "Values" "Release") }}
{{- include "plimsoll.serviceAccount" $context }}
{{- if .Values.rbacOnly }}
{{- include "plimsoll.grant" (list $context "" (include "plimsoll.deschedulerRules" .)) }}
{{- include "plimsoll.grant" (list $context .Values.descheduler.leaseNamespace
  (include "plimsoll.leaseRules" "karmada-descheduler")) }}
{{- end }}
{{- end }}
