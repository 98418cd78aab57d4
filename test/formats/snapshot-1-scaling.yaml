apiVersion: v1
metadata:
  annotations:
    plimsoll/format: "1"
    plimsoll/hidden: ""
items:
- apiVersion: v1
  kind: Node
  metadata:
    name: annotated
    labels:
      pool: small
    annotations:
      cluster-autoscaler.kubernetes.io/scale-down-disabled: "true"
  status:
    allocatable:
      cpu: "4"
      memory: "16Gi"
      pods: "110"
- apiVersion: v1
  kind: Node
  metadata:
    name: budget
    labels:
      pool: small
  status:
    allocatable:
      cpu: "4"
      memory: "16Gi"
      pods: "110"
- apiVersion: v1
  kind: Node
  metadata:
    name: pinned
    labels:
      pool: small
  status:
    allocatable:
      cpu: "4"
      memory: "16Gi"
      pods: "110"
- apiVersion: v1
  kind: Node
  metadata:
    name: storage
    labels:
      pool: small
  status:
    allocatable:
      cpu: "4"
      memory: "16Gi"
      pods: "110"
- apiVersion: v1
  kind: Node
  metadata:
    name: unready
    labels:
      pool: small
  status:
    capacity:
      cpu: "4"
      memory: "16Gi"
      pods: "110"
    conditions:
    - type: Ready
      status: "False"
- apiVersion: v1
  kind: Pod
  metadata:
    name: db
    labels:
      app: db
    ownerReferences:
    - kind: ReplicationController
      name: web
      apiVersion: v1
      controller: true
  spec:
    containers:
    - name: a
    nodeName: budget
- apiVersion: v1
  kind: Pod
  metadata:
    name: pinned
    annotations:
      cluster-autoscaler.kubernetes.io/safe-to-evict: "false"
    ownerReferences:
    - kind: ReplicationController
      name: web
      apiVersion: v1
      controller: true
  spec:
    containers:
    - name: a
    nodeName: pinned
- apiVersion: v1
  kind: Pod
  metadata:
    name: cache
    ownerReferences:
    - kind: ReplicationController
      name: web
      apiVersion: v1
      controller: true
  spec:
    volumes:
    - name: cache
      emptyDir: {}
    containers:
    - name: a
    nodeName: storage
- apiVersion: v1
  kind: ReplicationController
  metadata:
    name: web
  spec:
    replicas: 3
- apiVersion: apps/v1
  kind: DaemonSet
  metadata:
    name: agent
  spec:
    template:
      spec:
        containers:
        - name: a
          resources:
            requests:
              cpu: "1"
- apiVersion: policy/v1
  kind: PodDisruptionBudget
  metadata:
    name: db
  spec:
    selector:
      matchLabels:
        app: db
  status:
    disruptionsAllowed: 0
- apiVersion: v1
  kind: ConfigMap
  metadata:
    name: cluster-autoscaler-priority-expander
    namespace: kube-system
  data:
    priorities: "10: [large]\n"
kind: List
