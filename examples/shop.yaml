# A small cluster with controllers, priorities and a budget, for the what-if questions.
apiVersion: v1
kind: List
items:
- apiVersion: v1
  kind: Node
  metadata:
    name: node-a
    labels: {kubernetes.io/hostname: node-a, topology.kubernetes.io/zone: a}
  status: {allocatable: {cpu: "8", memory: 32Gi, pods: "110"}}
- apiVersion: v1
  kind: Node
  metadata:
    name: node-b
    labels: {kubernetes.io/hostname: node-b, topology.kubernetes.io/zone: b}
  status: {allocatable: {cpu: "8", memory: 32Gi, pods: "110"}}
- apiVersion: v1
  kind: Node
  metadata:
    name: node-c
    labels: {kubernetes.io/hostname: node-c, topology.kubernetes.io/zone: c}
  status: {allocatable: {cpu: "8", memory: 32Gi, pods: "110"}}
- apiVersion: scheduling.k8s.io/v1
  kind: PriorityClass
  metadata: {name: batch}
  value: -10
- apiVersion: policy/v1
  kind: PodDisruptionBudget
  metadata: {name: reports, namespace: shop}
  spec: {maxUnavailable: 1, selector: {matchLabels: {app: reports}}}
  status: {disruptionsAllowed: 1}
- apiVersion: apps/v1
  kind: StatefulSet
  metadata: {name: db, namespace: shop}
  spec:
    replicas: 2
    selector: {matchLabels: {app: db}}
    template:
      metadata: {labels: {app: db}}
      spec: &db
        containers:
        - {name: db, image: "example.com/db:1", resources: {requests: {cpu: "3"}}}
- apiVersion: v1
  kind: Pod
  metadata:
    name: db-0
    namespace: shop
    labels: {app: db}
    ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: db, controller: true}]
  spec: {<<: *db, nodeName: node-a}
- apiVersion: v1
  kind: Pod
  metadata:
    name: db-1
    namespace: shop
    labels: {app: db}
    ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: db, controller: true}]
  spec: {<<: *db, nodeName: node-b}
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: web, namespace: shop}
  spec:
    replicas: 3
    selector: {matchLabels: {app: web}}
    template:
      metadata: {labels: {app: web}}
      spec: &web
        containers:
        - {name: web, image: "example.com/web:1", resources: {requests: {cpu: "3"}}}
- apiVersion: v1
  kind: Pod
  metadata:
    name: web-7d5c9-x2k4p
    namespace: shop
    labels: {app: web, pod-template-hash: 7d5c9}
    ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web-7d5c9, controller: true}]
  spec: {<<: *web, nodeName: node-a}
- apiVersion: v1
  kind: Pod
  metadata:
    name: web-7d5c9-m8w9d
    namespace: shop
    labels: {app: web, pod-template-hash: 7d5c9}
    ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web-7d5c9, controller: true}]
  spec: {<<: *web, nodeName: node-b}
- apiVersion: v1
  kind: Pod
  metadata:
    name: web-7d5c9-t5r7z
    namespace: shop
    labels: {app: web, pod-template-hash: 7d5c9}
    ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web-7d5c9, controller: true}]
  spec: {<<: *web, nodeName: node-c}
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: reports, namespace: shop}
  spec:
    replicas: 2
    selector: {matchLabels: {app: reports}}
    template:
      metadata: {labels: {app: reports}}
      spec: &reports
        priorityClassName: batch
        containers:
        - {name: reports, image: "example.com/reports:1", resources: {requests: {cpu: "2"}}}
- apiVersion: v1
  kind: Pod
  metadata:
    name: reports-7d5c9-x2k4p
    namespace: shop
    labels: {app: reports, pod-template-hash: 7d5c9}
    ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: reports-7d5c9, controller: true}]
  spec: {<<: *reports, nodeName: node-c, priority: -10}
- apiVersion: v1
  kind: Pod
  metadata:
    name: reports-7d5c9-m8w9d
    namespace: shop
    labels: {app: reports, pod-template-hash: 7d5c9}
    ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: reports-7d5c9, controller: true}]
  spec: {<<: *reports, nodeName: node-c, priority: -10}
