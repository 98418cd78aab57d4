{{/* Every template here takes the chart's context, with Program set where it concerns one. */}}

{{- define "plimsoll.prefix" -}}
{{- $name := .Release.Name | trunc 40 | trimSuffix "-" | replace "." "-" }}
{{- if regexMatch "^([a-z].*)?plimsoll" $name }}{{ $name }}{{ else }}plimsoll-{{ $name }}{{ end }}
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
{{- $name := printf "%s-%s" $.Values.estimator.servicePrefix . }}
{{- if not (regexMatch "^[a-z][-a-z0-9]{0,61}[a-z0-9]$" $name) }}
{{- fail (printf "estimator.servicePrefix and a cluster's name give %q, but a Service's name has at most 63 lower-case letters, digits and dashes" $name) }}
{{- end }}
{{- $names = append $names $name }}
{{- end }}
{{- toJson $names }}
{{- end }}

{{/* Takes the context and a port. */}}
{{- define "plimsoll.address" -}}
{{- $host := (first .).Values.bindAddress | default "" | trimAll "[]" }}
{{- if contains ":" $host }}[{{ $host }}]{{ else }}{{ $host }}{{ end }}:{{ last . }}
{{- end }}
