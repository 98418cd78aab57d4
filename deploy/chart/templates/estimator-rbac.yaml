{{- define "plimsoll.estimatorRules" }}
- apiGroups: [""]
  resources: [limitranges, namespaces, nodes, persistentvolumeclaims, persistentvolumes, pods,
    replicationcontrollers, resourcequotas]
  verbs: [list, watch]
- apiGroups: [""]
  resources: [configmaps]
  resourceNames: [cluster-autoscaler-priority-expander]
  verbs: [list, watch]
- {apiGroups: [apps], resources: [daemonsets, deployments, replicasets, statefulsets], verbs: [list, watch]}
- {apiGroups: [batch], resources: [cronjobs, jobs], verbs: [list, watch]}
- {apiGroups: [node.k8s.io], resources: [runtimeclasses], verbs: [list, watch]}
- {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [list, watch]}
- apiGroups: [resource.k8s.io]
  resources: [deviceclasses, resourceclaims, resourceclaimtemplates, resourceslices]
  verbs: [list, watch]
- {apiGroups: [scheduling.k8s.io], resources: [priorityclasses], verbs: [list, watch]}
- {apiGroups: [storage.k8s.io], resources: [csidrivers, csinodes, storageclasses, volumeattachments], verbs: [list, watch]}
- {apiGroups: [apps.kruise.io], resources: [clonesets, statefulsets], verbs: [get, list]}
- {apiGroups: [apps.openshift.io], resources: [deploymentconfigs], verbs: [get, list]}
- {apiGroups: [argoproj.io], resources: [rollouts], verbs: [get, list]}
- {apiGroups: [leaderworkerset.x-k8s.io], resources: [leaderworkersets], verbs: [get, list]}
{{- if .Values.estimator.readsHpas }}
- {apiGroups: [keda.sh], resources: [scaledjobs, scaledobjects], verbs: [list]}
- {apiGroups: [autoscaling], resources: [horizontalpodautoscalers], verbs: [list]}
- {apiGroups: ["*"], resources: ["*/scale"], verbs: [get]}
- {apiGroups: [metrics.k8s.io], resources: [pods], verbs: [list]}
- {apiGroups: [custom.metrics.k8s.io, external.metrics.k8s.io], resources: ["*"], verbs: [get, list]}
{{- end }}
{{- end }}

{{- if .Values.estimator.enabled }}
{{- $context := merge (dict "Program" "estimator") (pick . "Values" "Release") }}
{{- include "plimsoll.serviceAccount" $context }}
{{- if or .Values.rbacOnly (not .Values.estimator.membersSecret) }}
{{- include "plimsoll.grant" (list $context "" (include "plimsoll.estimatorRules" .)) }}
{{- end }}
{{- end }}
