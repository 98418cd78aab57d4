{{/* The ServiceAccount of Program. */}}
{{- define "plimsoll.serviceAccount" }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "plimsoll.metadata" . | nindent 2 }}
  annotations:
    {{- toYaml (include "plimsoll.settings" . | fromYaml).serviceAccountAnnotations | nindent 4 }}
{{- end }}

{{/* Takes the context, a namespace or "" for all, and rules. Grants them to Program. */}}
{{- define "plimsoll.grant" }}
{{- $ := first . }}
{{- $namespace := index . 1 }}
{{- $kind := $namespace | empty | ternary "ClusterRole" "Role" }}
{{- /* So that releases of one name in two namespaces do not clash. */}}
{{- $name := printf "%s:%s" $.Release.Namespace (include "plimsoll.name" $) }}
{{- $metadata := dict "name" $name "labels" (include "plimsoll.labels" $ | fromYaml) }}
{{- if $namespace }}{{ $_ := set $metadata "namespace" $namespace }}{{ end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata:
  {{- toYaml $metadata | nindent 2 }}
rules:
{{ last . | trim }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  {{- toYaml $metadata | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ $kind }}, name: {{ quote $name }}}
subjects:
- kind: ServiceAccount
  name: {{ include "plimsoll.name" $ }}
  namespace: {{ $.Release.Namespace | quote }}
{{- end }}

{{/* Takes a Lease's name. RBAC cannot limit `create` to a name. */}}
{{- define "plimsoll.leaseRules" -}}
- {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
- {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [{{ . }}], verbs: [get, update]}
{{- end }}
