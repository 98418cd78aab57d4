{{- if and .Values.tls.certManager.enabled (not .Values.rbacOnly) }}
{{- $prefix := include "plimsoll.prefix" . }}
{{- $namespace := .Release.Namespace }}
{{- $issuer := .Values.tls.certManager.issuerRef }}
{{- if not $issuer }}
{{- $issuer = dict "kind" "Issuer" "name" (printf "%s-ca" $prefix) }}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata: {name: {{ $prefix }}-self-signed, namespace: {{ quote $namespace }}}
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: {{ $prefix }}-ca, namespace: {{ quote $namespace }}}
spec:
  isCA: true
  commonName: {{ $prefix }}-ca
  secretName: {{ $prefix }}-ca
  duration: 87600h
  # With a new key, its renewal would void the certificates in use.
  privateKey: {algorithm: ECDSA, rotationPolicy: Never}
  issuerRef: {kind: Issuer, name: {{ $prefix }}-self-signed}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata: {name: {{ $prefix }}-ca, namespace: {{ quote $namespace }}}
spec:
  ca: {secretName: {{ $prefix }}-ca}
{{- end }}
{{- if .Values.estimator.enabled }}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: {{ $prefix }}-server, namespace: {{ quote $namespace }}}
spec:
  secretName: {{ $prefix }}-server
  dnsNames:
  {{- range append (include "plimsoll.clusterServices" . | fromJsonArray) (printf "%s-estimator" $prefix) }}
  - {{ . }}.{{ $namespace }}.svc
  - {{ . }}.{{ $namespace }}.svc.{{ $.Values.clusterDomain }}
  {{- end }}
  usages: [digital signature, server auth]
  privateKey: {algorithm: ECDSA, rotationPolicy: Always}
  issuerRef: {{ toJson $issuer }}
{{- end }}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: {{ $prefix }}-client, namespace: {{ quote $namespace }}}
spec:
  secretName: {{ $prefix }}-client
  commonName: {{ $prefix }}-client
  usages: [digital signature, client auth]
  privateKey: {algorithm: ECDSA, rotationPolicy: Always}
  issuerRef: {{ toJson $issuer }}
{{- end }}
