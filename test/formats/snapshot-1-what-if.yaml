apiVersion: v1
metadata:
  annotations:
    plimsoll/format: "1"
    plimsoll/hidden: ""
    plimsoll/policies: "true"
items:
- apiVersion: v1
  kind: Node
  metadata:
    name: node-a
    labels:
      kubernetes.io/hostname: node-a
      topology.kubernetes.io/zone: a
  status:
    allocatable:
      cpu: "8"
      memory: "32Gi"
      pods: "110"
- apiVersion: v1
  kind: Node
  metadata:
    name: node-b
    labels:
      kubernetes.io/hostname: node-b
      topology.kubernetes.io/zone: b
  status:
    allocatable:
      cpu: "8"
      memory: "32Gi"
      pods: "110"
- apiVersion: v1
  kind: Node
  metadata:
    name: node-c
    labels:
      kubernetes.io/hostname: node-c
      topology.kubernetes.io/zone: c
  status:
    allocatable:
      cpu: "8"
      memory: "32Gi"
      pods: "110"
- apiVersion: v1
  kind: Pod
  metadata:
    name: db-0
    namespace: shop
    labels:
      app: db
    ownerReferences:
    - kind: StatefulSet
      name: db
      apiVersion: apps/v1
      controller: true
  spec:
    containers:
    - name: db
      resources:
        requests:
          cpu: "3"
    nodeName: node-a
- apiVersion: v1
  kind: Pod
  metadata:
    name: db-1
    namespace: shop
    labels:
      app: db
    ownerReferences:
    - kind: StatefulSet
      name: db
      apiVersion: apps/v1
      controller: true
  spec:
    containers:
    - name: db
      resources:
        requests:
          cpu: "3"
    nodeName: node-b
- apiVersion: v1
  kind: Pod
  metadata:
    name: web-7d5c9-x2k4p
    namespace: shop
    labels:
      app: web
      pod-template-hash: "7d5c9"
    ownerReferences:
    - kind: ReplicaSet
      name: web-7d5c9
      apiVersion: apps/v1
      controller: true
  spec:
    containers:
    - name: web
      resources:
        requests:
          cpu: "3"
    nodeName: node-a
- apiVersion: v1
  kind: Pod
  metadata:
    name: web-7d5c9-m8w9d
    namespace: shop
    labels:
      app: web
      pod-template-hash: "7d5c9"
    ownerReferences:
    - kind: ReplicaSet
      name: web-7d5c9
      apiVersion: apps/v1
      controller: true
  spec:
    containers:
    - name: web
      resources:
        requests:
          cpu: "3"
    nodeName: node-b
- apiVersion: v1
  kind: Pod
  metadata:
    name: web-7d5c9-t5r7z
    namespace: shop
    labels:
      app: web
      pod-template-hash: "7d5c9"
    ownerReferences:
    - kind: ReplicaSet
      name: web-7d5c9
      apiVersion: apps/v1
      controller: true
  spec:
    containers:
    - name: web
      resources:
        requests:
          cpu: "3"
    nodeName: node-c
- apiVersion: v1
  kind: Pod
  metadata:
    name: reports-7d5c9-x2k4p
    namespace: shop
    labels:
      app: reports
      pod-template-hash: "7d5c9"
    ownerReferences:
    - kind: ReplicaSet
      name: reports-7d5c9
      apiVersion: apps/v1
      controller: true
  spec:
    containers:
    - name: reports
      resources:
        requests:
          cpu: "2"
    nodeName: node-c
    priorityClassName: batch
    priority: -10
- apiVersion: v1
  kind: Pod
  metadata:
    name: reports-7d5c9-m8w9d
    namespace: shop
    labels:
      app: reports
      pod-template-hash: "7d5c9"
    ownerReferences:
    - kind: ReplicaSet
      name: reports-7d5c9
      apiVersion: apps/v1
      controller: true
  spec:
    containers:
    - name: reports
      resources:
        requests:
          cpu: "2"
    nodeName: node-c
    priorityClassName: batch
    priority: -10
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    name: web
    namespace: shop
  spec:
    replicas: 3
    template:
      metadata:
        labels:
          app: web
      spec:
        containers:
        - name: web
          resources:
            requests:
              cpu: "3"
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    name: reports
    namespace: shop
  spec:
    replicas: 2
    template:
      metadata:
        labels:
          app: reports
      spec:
        containers:
        - name: reports
          resources:
            requests:
              cpu: "2"
        priorityClassName: batch
- apiVersion: apps/v1
  kind: StatefulSet
  metadata:
    name: db
    namespace: shop
  spec:
    replicas: 2
    template:
      metadata:
        labels:
          app: db
      spec:
        containers:
        - name: db
          resources:
            requests:
              cpu: "3"
- apiVersion: scheduling.k8s.io/v1
  kind: PriorityClass
  metadata:
    name: batch
  value: -10
- apiVersion: policy/v1
  kind: PodDisruptionBudget
  metadata:
    name: reports
    namespace: shop
  spec:
    selector:
      matchLabels:
        app: reports
  status:
    disruptionsAllowed: 1
- apiVersion: plimsoll/v1
  kind: SavedTemplate
  metadata:
    name: reports
    namespace: shop
  of: Deployment
  digest: bfedd39e386070d1af6e18f21bc7a37cc89450d39c8b46475bbd37bbffa3e0c7
  settled: true
- apiVersion: plimsoll/v1
  kind: SavedTemplate
  metadata:
    name: web
    namespace: shop
  of: Deployment
  digest: "27631f929fedcf54c4ff18cdf0052cb88c18e877e4ba2b28b1753d171c98e815"
  settled: true
- apiVersion: plimsoll/v1
  kind: SavedTemplate
  metadata:
    name: db
    namespace: shop
  of: StatefulSet
  digest: e9e9b74c38937d55ad35f791c710bc666dced22fe1ee59edc626cf2054cf8996
  settled: true
kind: List
