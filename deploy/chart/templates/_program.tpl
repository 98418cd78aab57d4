{{/* The values of Program, over the common ones. */}}
{{- define "plimsoll.settings" -}}
{{- $settings := dict "replicas" 2 "extraArgs" list "secrets" dict "podLabels" dict }}
{{- range list .Values.common (get .Values .Program) }}
{{- range $key, $value := . }}
{{- $before := get $settings $key }}
{{- if and (kindIs "slice" $value) $before }}
{{- $_ := set $settings $key (concat $before $value) }}
{{- else if and (kindIs "map" $value) $before }}
{{- $_ := mergeOverwrite $before $value }}
{{- else if not (kindIs "invalid" $value) }}
{{- $_ := set $settings $key (deepCopy $value) }}
{{- end }}
{{- end }}
{{- end }}
{{- toYaml $settings }}
{{- end }}

{{/*
What runs Program. The context also has Args (a YAML list), Ports ({NAME: PORT}, with metrics),
Secrets ({FOLDER: a volume's source, whose secretName may be empty}), Liveness (a path), HasAccount
and maybe Env (a list) and Annotations (for the pods).
*/}}
{{- define "plimsoll.program" }}
{{- $settings := include "plimsoll.settings" . | fromYaml }}
{{- $labels := include "plimsoll.labels" . }}
{{- $probePort := hasKey .Ports "probes" | ternary "probes" "metrics" }}
{{- $secrets := dict }}
{{- range $folder, $name := $settings.secrets }}{{ $_ := set $secrets $folder (dict "secretName" $name) }}{{ end }}
{{- range $folder, $source := .Secrets }}{{ if $source.secretName }}{{ $_ := set $secrets $folder $source }}{{ end }}{{ end }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "plimsoll.metadata" . | nindent 2 }}
spec:
  replicas: {{ $settings.replicas }}
  selector:
    matchLabels:
      {{- $labels | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (fromYaml $labels) $settings.podLabels | toYaml | nindent 8 }}
      annotations:
        {{- merge dict (.Annotations | default dict) ($settings.podAnnotations | default dict) | toYaml | nindent 8 }}
    spec:
      serviceAccountName: {{ include "plimsoll.name" . }}
      automountServiceAccountToken: {{ .HasAccount }}
      imagePullSecrets:
      {{- range .Values.image.pullSecrets }}
      - name: {{ quote . }}
      {{- end }}
      {{- pick $settings "priorityClassName" "nodeSelector" "tolerations" "affinity" | merge (dict "enableServiceLinks" false) | toYaml | nindent 6 }}
      topologySpreadConstraints:
      - maxSkew: 1
        topologyKey: kubernetes.io/hostname
        whenUnsatisfiable: ScheduleAnyway
        labelSelector:
          matchLabels:
            {{- $labels | nindent 12 }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
      - name: {{ .Program }}
        image: {{ required "set image.repository" .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}
        imagePullPolicy: {{ .Values.image.pullPolicy }}
        command: [/usr/bin/plimsoll-{{ .Program }}]
        args:
        {{- concat (fromYamlArray .Args) $settings.extraArgs | toYaml | nindent 8 }}
        env: {{ concat ($settings.env | default list) (.Env | default list) | default list | toJson }}
        resources: {{ toJson $settings.resources }}
        ports:
        {{- range $name, $port := .Ports }}
        - {name: {{ $name }}, containerPort: {{ $port }}}
        {{- end }}
        livenessProbe:
          httpGet: {path: {{ .Liveness }}, port: {{ $probePort }}}
          timeoutSeconds: 5
        readinessProbe:
          httpGet: {path: /readyz, port: {{ $probePort }}}
          periodSeconds: 5
          timeoutSeconds: 5
        {{- if .Ports.grpc }}
        # Callers keep coming until every node has dropped this endpoint.
        lifecycle:
          preStop:
            exec: {command: [sleep, "5"]}
        {{- end }}
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL]}
        volumeMounts:
        {{- range $folder, $_ := $secrets }}
        - {name: {{ $folder }}, mountPath: /etc/plimsoll/{{ $folder }}, readOnly: true}
        {{- end }}
      volumes:
      {{- range $folder, $source := $secrets }}
      - {name: {{ $folder }}, secret: {{ set $source "defaultMode" 0440 | toJson }}}
      {{- end }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "plimsoll.metadata" . | nindent 2 }}
spec:
  selector:
    {{- $labels | nindent 4 }}
  ports:
  {{- range $name, $port := omit .Ports "probes" }}
  - {name: {{ $name }}, port: {{ $port }}, targetPort: {{ $name }}}
  {{- end }}
{{- if gt (int $settings.replicas) 1 }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "plimsoll.metadata" . | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- $labels | nindent 6 }}
{{- end }}
{{- if .Values.networkPolicy.enabled }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "plimsoll.metadata" . | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- $labels | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
  {{- /* An empty `from` would admit everyone. */}}
  {{- with .Values.networkPolicy.scrapers }}
  - ports: [{port: metrics}]
    from: {{ toJson . }}
  {{- end }}
  {{- if .Ports.grpc }}
  {{- $own := dict "podSelector" (dict "matchLabels" (include "plimsoll.releaseLabels" . | fromYaml)) }}
  - ports: [{port: grpc}]
    from: {{ append (.Values.networkPolicy.callers | default list) $own | toJson }}
  {{- end }}
{{- end }}
{{- end }}
