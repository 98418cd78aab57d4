apiVersion: v1
metadata:
  annotations:
    plimsoll/format: "1"
    plimsoll/hidden: cronjobs
items:
- apiVersion: v1
  kind: Node
  metadata:
    name: a
    labels:
      gen: "1"
      spot: "true"
      zone: a
  status:
    allocatable:
      cpu: "8"
      pods: "20"
- apiVersion: v1
  kind: Node
  metadata:
    name: b
    labels:
      zone: b
  status:
    allocatable:
      cpu: "8"
      pods: "20"
- apiVersion: v1
  kind: Pod
  metadata:
    name: db-0
    namespace: shop
    uid: "1"
    labels:
      app: db
  spec:
    volumes:
    - name: data
      persistentVolumeClaim:
        claimName: data-db-0
    containers:
    - name: db
      resources:
        requests:
          cpu: "1"
    nodeName: a
- apiVersion: v1
  kind: ResourceQuota
  metadata:
    name: usual
    namespace: shop
  spec:
    scopeSelector:
      matchExpressions:
      - scopeName: PriorityClass
        operator: In
        values:
        - usual
  status:
    hard:
      pods: "10"
    used:
      pods: "1"
- apiVersion: apps/v1
  kind: StatefulSet
  metadata:
    name: db
    namespace: shop
  spec:
    replicas: 1
    template:
      metadata:
        labels:
          app: db
      spec:
        containers:
        - name: db
        runtimeClassName: sandbox
    volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes:
        - ReadWriteOnce
- apiVersion: v1
  kind: Namespace
  metadata:
    name: shop
    labels:
      team: a
- apiVersion: v1
  kind: LimitRange
  metadata:
    name: defaults
    namespace: shop
  spec:
    limits:
    - type: Container
      defaultRequest:
        cpu: "1"
- apiVersion: node.k8s.io/v1
  kind: RuntimeClass
  metadata:
    name: sandbox
  overhead:
    podFixed:
      cpu: "250m"
- apiVersion: scheduling.k8s.io/v1
  kind: PriorityClass
  metadata:
    name: usual
  value: 5
  globalDefault: true
- apiVersion: v1
  kind: PersistentVolumeClaim
  metadata:
    name: data-db-0
    namespace: shop
    annotations:
      pv.kubernetes.io/bind-completed: "yes"
  spec:
    accessModes:
    - ReadWriteOnce
    volumeName: disk-0
    storageClassName: disks
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    name: disk-0
  spec:
    csi:
      driver: disk.example.com
      volumeHandle: "0"
- apiVersion: storage.k8s.io/v1
  kind: StorageClass
  metadata:
    name: disks
    annotations:
      storageclass.kubernetes.io/is-default-class: "true"
  provisioner: disk.example.com
  volumeBindingMode: WaitForFirstConsumer
  allowedTopologies:
  - matchLabelExpressions:
    - key: zone
      values:
      - a
- apiVersion: storage.k8s.io/v1
  kind: CSINode
  metadata:
    name: a
  spec:
    drivers:
    - name: disk.example.com
      allocatable:
        count: 4
kind: List
