apiVersion: plimsoll/v1
kind: PodShape
metadata: {name: large}
spec:
  requests: {cpu: 4, memory: 1Gi}
  replicas: 2
---
apiVersion: plimsoll/v1
kind: PodShape
metadata: {name: gpu, namespace: default}
spec:
  requests: {cpu: 1, nvidia.com/gpu: 1}
  nodeSelector: {pool: gpu}
  tolerations: [{key: gpu, operator: Exists}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 3
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
          - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: web}}}
      containers: [{name: web, image: web, resources: {requests: {cpu: 1}}}]
