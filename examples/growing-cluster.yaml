# Four nodes in two zones, for `plimsoll scale-up` and `plimsoll scale-down` with
# examples/node-groups.yaml. Three training pods wait for GPUs.
apiVersion: v1
items:
- apiVersion: v1
  kind: Node
  metadata:
    name: a1
    labels: {kubernetes.io/hostname: a1, topology.kubernetes.io/zone: zone-a, pool: general}
  status: {allocatable: {cpu: "4", memory: 16Gi, pods: "110"}}
- apiVersion: v1
  kind: Node
  metadata:
    name: a2
    labels: {kubernetes.io/hostname: a2, topology.kubernetes.io/zone: zone-a, pool: general}
  status: {allocatable: {cpu: "4", memory: 16Gi, pods: "110"}}
- apiVersion: v1
  kind: Node
  metadata:
    name: b1
    labels: {kubernetes.io/hostname: b1, topology.kubernetes.io/zone: zone-b, pool: general}
  status: {allocatable: {cpu: "4", memory: 16Gi, pods: "110"}}
- apiVersion: v1
  kind: Node
  metadata:
    name: b2
    labels: {kubernetes.io/hostname: b2, topology.kubernetes.io/zone: zone-b, pool: general}
  status: {allocatable: {cpu: "4", memory: 16Gi, pods: "110"}}

- apiVersion: v1
  kind: Pod
  metadata:
    name: api-1
    namespace: shop
    labels: {app: api}
    ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: api, controller: true}]
  spec:
    nodeName: a1
    containers: [{name: main, resources: {requests: {cpu: 2500m, memory: 1Gi}}}]
- apiVersion: v1
  kind: Pod
  metadata:
    name: web-1
    namespace: shop
    labels: {app: web}
    ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web, controller: true}]
  spec:
    nodeName: a2
    containers: [{name: main, resources: {requests: {cpu: 500m, memory: 1Gi}}}]
- apiVersion: v1
  kind: Pod
  metadata:
    name: db-0
    namespace: shop
    labels: {app: db}
    ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: db, controller: true}]
  spec:
    nodeName: b1
    containers: [{name: main, resources: {requests: {cpu: 1500m, memory: 1Gi}}}]
- apiVersion: v1
  kind: Pod
  metadata:
    name: api-2
    namespace: shop
    labels: {app: api}
    ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: api, controller: true}]
  spec:
    nodeName: b2
    containers: [{name: main, resources: {requests: {cpu: 2500m, memory: 1Gi}}}]
- {apiVersion: apps/v1, kind: ReplicaSet, metadata: {name: api, namespace: shop}}
- {apiVersion: apps/v1, kind: ReplicaSet, metadata: {name: web, namespace: shop}}
- {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db, namespace: shop}}
- apiVersion: policy/v1
  kind: PodDisruptionBudget
  metadata: {name: db, namespace: shop}
  spec: {selector: {matchLabels: {app: db}}}
  status: {disruptionsAllowed: 0}

- apiVersion: v1
  kind: Pod
  metadata:
    name: train-0
    namespace: shop
    ownerReferences: [{apiVersion: batch/v1, kind: Job, name: train, controller: true}]
  spec: &training
    tolerations: [{key: nvidia.com/gpu, operator: Exists}]
    containers: [{name: main, resources: {limits: {cpu: "8", memory: 32Gi, nvidia.com/gpu: "1"}}}]
  status: &waiting
    phase: Pending
    conditions: [{type: PodScheduled, status: "False", reason: Unschedulable}]
- apiVersion: v1
  kind: Pod
  metadata:
    name: train-1
    namespace: shop
    ownerReferences: [{apiVersion: batch/v1, kind: Job, name: train, controller: true}]
  spec: *training
  status: *waiting
- apiVersion: v1
  kind: Pod
  metadata:
    name: train-2
    namespace: shop
    ownerReferences: [{apiVersion: batch/v1, kind: Job, name: train, controller: true}]
  spec: *training
  status: *waiting
kind: List
