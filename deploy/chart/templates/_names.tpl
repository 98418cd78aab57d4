{{/* Every template here takes the chart's context, with Program set where it concerns one. */}}

{{- define "plimsoll.prefix" -}}
{{ .Release.Name | trunc 40 | trimSuffix "-" }}{{ if not (contains "plimsoll" .Release.Name) }}-plimsoll{{ end }}
{{- end }}

{{- define "plimsoll.name" -}}
{{ include "plimsoll.prefix" . }}-{{ .Program }}
{{- end }}

{{- define "plimsoll.releaseLabels" -}}
app.kubernetes.io/name: plimsoll
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "plimsoll.labels" -}}
{{ include "plimsoll.releaseLabels" . }}
app.kubernetes.io/component: {{ .Program }}
{{- end }}

{{- define "plimsoll.metadata" -}}
name: {{ include "plimsoll.name" . }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "plimsoll.labels" . | nindent 2 }}
{{- end }}

{{/* The Services that Karmada looks up, as a JSON list. */}}
{{- define "plimsoll.clusterServices" -}}
{{- $names := list }}
{{- range .Values.estimator.members | default (list .Values.estimator.clusterName) }}
{{- $names = append $names (printf "%s-%s" $.Values.estimator.servicePrefix (toString .)) }}
{{- end }}
{{- toJson $names }}
{{- end }}

{{/* Takes the context and a port. */}}
{{- define "plimsoll.address" -}}
{{- $host := (first .).Values.bindAddress }}
{{- if contains ":" $host }}[{{ $host }}]{{ else }}{{ $host }}{{ end }}:{{ last . }}
{{- end }}
