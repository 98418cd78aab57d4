{{/* Takes the context and "server" or "client". Empty for plaintext. */}}
{{- define "plimsoll.tlsSecret" -}}
{{- $tls := (first .).Values.tls }}
{{- $key := printf "%sSecret" (last .) }}
{{- if gt (len (compact (list (get $tls $key) $tls.certManager.enabled $tls.plaintext))) 1 }}
{{- fail (printf "set only one of tls.%s, tls.certManager.enabled and tls.plaintext" $key) }}
{{- else if $tls.certManager.enabled }}
{{- include "plimsoll.prefix" (first .) }}-{{ last . }}
{{- else if not $tls.plaintext }}
{{- get $tls $key | required (printf "set tls.%s, tls.certManager.enabled or tls.plaintext" $key) }}
{{- end }}
{{- end }}

{{/* The same, as a volume's source in JSON. Karmada's Secrets may hold its CA's key too. */}}
{{- define "plimsoll.tlsVolume" -}}
{{- $keys := (first .).Values.tls.keys }}
{{- $items := list (dict "key" $keys.cert "path" "tls.crt") (dict "key" $keys.key "path" "tls.key")
  (dict "key" $keys.ca "path" "ca.crt") }}
{{- dict "secretName" (include "plimsoll.tlsSecret" .) "items" $items | toJson }}
{{- end }}

{{/* How a client reaches the estimator, as items of a YAML list. */}}
{{- define "plimsoll.clientArgs" -}}
- --scheduler-estimator-port={{ .Values.estimator.port }}
{{- if not .Values.tls.plaintext }}
- --scheduler-estimator-ca-file=/etc/plimsoll/tls/ca.crt
- --scheduler-estimator-cert-file=/etc/plimsoll/tls/tls.crt
- --scheduler-estimator-key-file=/etc/plimsoll/tls/tls.key
{{- end }}
{{- end }}
