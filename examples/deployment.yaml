apiVersion: apps/v1
kind: Deployment
metadata:
  name: checkout
  namespace: shop
spec:
  replicas: 3
  selector:
    matchLabels:
      app: checkout
  template:
    metadata:
      labels:
        app: checkout
    spec:
      initContainers:
      - name: proxy
        image: example.com/proxy:1.4
        restartPolicy: Always
        resources:
          requests:
            cpu: 100m
            memory: 128Mi
      containers:
      - name: checkout
        image: example.com/checkout:2.7
        resources:
          requests:
            cpu: "1"
            memory: 2Gi
