# Six nodes of two types, for `plimsoll consolidate` with examples/prices.csv. The pods want memory,
# and the nodes have mostly CPU.
apiVersion: v1
kind: List
items:
- apiVersion: v1
  kind: Node
  metadata:
    name: c1
    labels: {kubernetes.io/hostname: c1, node.kubernetes.io/instance-type: c.xlarge}
  status: {allocatable: {cpu: "4", memory: 8Gi, pods: "110"}}
- apiVersion: v1
  kind: Node
  metadata:
    name: c2
    labels: {kubernetes.io/hostname: c2, node.kubernetes.io/instance-type: c.xlarge}
  status: {allocatable: {cpu: "4", memory: 8Gi, pods: "110"}}
- apiVersion: v1
  kind: Node
  metadata:
    name: c3
    labels: {kubernetes.io/hostname: c3, node.kubernetes.io/instance-type: c.xlarge}
  status: {allocatable: {cpu: "4", memory: 8Gi, pods: "110"}}
- apiVersion: v1
  kind: Node
  metadata:
    name: c4
    labels: {kubernetes.io/hostname: c4, node.kubernetes.io/instance-type: c.xlarge}
  status: {allocatable: {cpu: "4", memory: 8Gi, pods: "110"}}
- apiVersion: v1
  kind: Node
  metadata:
    name: c5
    labels: {kubernetes.io/hostname: c5, node.kubernetes.io/instance-type: c.xlarge}
  status: {allocatable: {cpu: "4", memory: 8Gi, pods: "110"}}
- apiVersion: v1
  kind: Node
  metadata:
    name: r1
    labels: {kubernetes.io/hostname: r1, node.kubernetes.io/instance-type: r.xlarge}
  status: {allocatable: {cpu: "4", memory: 32Gi, pods: "110"}}
- apiVersion: apps/v1
  kind: StatefulSet
  metadata: {name: cache, namespace: shop, uid: cache}
  spec:
    replicas: 5
    template:
      metadata: {labels: {app: cache}}
      spec:
        containers: [{name: cache, image: cache, resources: {requests: {cpu: "500m", memory: 7Gi}}}]
- apiVersion: v1
  kind: Pod
  metadata:
    name: cache-0
    namespace: shop
    labels: {app: cache}
    ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: cache, uid: cache, controller: true}]
  spec:
    nodeName: c1
    containers: [{name: cache, image: cache, resources: {requests: {cpu: "500m", memory: 7Gi}}}]
- apiVersion: v1
  kind: Pod
  metadata:
    name: cache-1
    namespace: shop
    labels: {app: cache}
    ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: cache, uid: cache, controller: true}]
  spec:
    nodeName: c2
    containers: [{name: cache, image: cache, resources: {requests: {cpu: "500m", memory: 7Gi}}}]
- apiVersion: v1
  kind: Pod
  metadata:
    name: cache-2
    namespace: shop
    labels: {app: cache}
    ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: cache, uid: cache, controller: true}]
  spec:
    nodeName: c3
    containers: [{name: cache, image: cache, resources: {requests: {cpu: "500m", memory: 7Gi}}}]
- apiVersion: v1
  kind: Pod
  metadata:
    name: cache-3
    namespace: shop
    labels: {app: cache}
    ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: cache, uid: cache, controller: true}]
  spec:
    nodeName: c4
    containers: [{name: cache, image: cache, resources: {requests: {cpu: "500m", memory: 7Gi}}}]
- apiVersion: v1
  kind: Pod
  metadata:
    name: cache-4
    namespace: shop
    labels: {app: cache}
    ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: cache, uid: cache, controller: true}]
  spec:
    nodeName: c5
    containers: [{name: cache, image: cache, resources: {requests: {cpu: "500m", memory: 7Gi}}}]
- apiVersion: apps/v1
  kind: StatefulSet
  metadata: {name: db, namespace: shop, uid: db}
  spec:
    replicas: 1
    template:
      metadata: {labels: {app: db}}
      spec:
        containers: [{name: db, image: db, resources: {requests: {cpu: "2", memory: 24Gi}}}]
- apiVersion: v1
  kind: Pod
  metadata:
    name: db-0
    namespace: shop
    labels: {app: db}
    ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: db, uid: db, controller: true}]
  spec:
    nodeName: r1
    containers: [{name: db, image: db, resources: {requests: {cpu: "2", memory: 24Gi}}}]
- apiVersion: policy/v1
  kind: PodDisruptionBudget
  metadata: {name: db, namespace: shop}
  spec: {selector: {matchLabels: {app: db}}}
  status: {disruptionsAllowed: 0}
