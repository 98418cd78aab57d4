# For `plimsoll-estimator --headroom`. Each `replicas` is the room below which the chart's alert fires.
apiVersion: plimsoll/v1
kind: PodShape
metadata: {name: large}
spec:
  requests: {cpu: 4, memory: 8Gi}
  replicas: 2
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop}
spec:
  replicas: 3
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
      - name: web
        image: web
        resources: {requests: {cpu: 500m, memory: 1Gi}}
