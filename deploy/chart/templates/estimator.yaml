{{- define "plimsoll.estimatorArgs" }}
{{- $values := .Values.estimator }}
{{- if $values.membersSecret }}
- --clusters-dir=/etc/plimsoll/members
{{- else }}
- {{ printf "--cluster-name=%v" $values.clusterName | quote }}
{{- end }}
{{- if $values.headroom }}
- --headroom=/etc/plimsoll/headroom/headroom.json
{{- end }}
- --server-port={{ $values.port }}
{{- with .Values.bindAddress }}
- "--grpc-bind-address={{ trimAll "[]" . }}"
{{- end }}
- "--metrics-bind-address={{ include "plimsoll.address" (list . $values.metricsPort) }}"
- "--health-probe-bind-address={{ include "plimsoll.address" (list . $values.probePort) }}"
{{- if not .Values.tls.plaintext }}
- --grpc-auth-cert-file=/etc/plimsoll/tls/tls.crt
- --grpc-auth-key-file=/etc/plimsoll/tls/tls.key
- --grpc-client-ca-file=/etc/plimsoll/tls/ca.crt
{{- end }}
{{- range $values.allowedClientNames }}
- {{ printf "--grpc-allowed-client-names=%s" . | quote }}
{{- end }}
{{- if and $values.allowedClientNames .Values.tls.certManager.enabled }}
- --grpc-allowed-client-names={{ include "plimsoll.prefix" . }}-client
{{- end }}
{{- end }}

{{- $values := .Values.estimator }}
{{- if and $values.enabled (not .Values.rbacOnly) }}
{{- if or (eq (empty $values.clusterName) (empty $values.members)) (ne (empty $values.members) (empty $values.membersSecret)) }}
{{- fail "set either estimator.clusterName, or estimator.members and estimator.membersSecret" }}
{{- end }}
{{- $context := merge (dict "Program" "estimator") (pick . "Values" "Release" "Chart") }}
{{- $headroom := dict "apiVersion" "v1" "kind" "List" "items" $values.headroom | toJson }}
{{- $headroomSecret := empty $values.headroom | ternary "" (printf "%s-headroom" (include "plimsoll.name" $context)) }}
{{- if $headroomSecret }}
# A Secret, since a workload's manifest may hold credentials.
apiVersion: v1
kind: Secret
metadata:
  {{- set (include "plimsoll.metadata" $context | fromYaml) "name" $headroomSecret | toYaml | nindent 2 }}
data:
  headroom.json: {{ b64enc $headroom }}
{{- end }}
{{- include "plimsoll.program" (merge (dict
  "Annotations" (empty $values.headroom | ternary dict (dict "plimsoll/headroom" (sha256sum $headroom)))
  "Args" (include "plimsoll.estimatorArgs" .)
  "Ports" (dict "grpc" $values.port "metrics" $values.metricsPort "probes" $values.probePort)
  "Secrets" (dict "tls" (include "plimsoll.tlsVolume" (list . "server") | fromJson)
    "members" (dict "secretName" $values.membersSecret)
    "headroom" (dict "secretName" $headroomSecret))
  "Liveness" "/healthz"
  "HasAccount" (empty $values.membersSecret)) $context) }}
{{- range include "plimsoll.clusterServices" . | fromJsonArray }}
---
apiVersion: v1
kind: Service
metadata:
  {{- set (include "plimsoll.metadata" $context | fromYaml) "name" . | toYaml | nindent 2 }}
spec:
  selector:
    {{- include "plimsoll.labels" $context | nindent 4 }}
  ports:
  - {name: grpc, port: {{ $values.port }}, targetPort: grpc}
{{- end }}
{{- end }}
