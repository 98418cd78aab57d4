# Every later release must open this file whole. Do not change it.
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
    name: a
    labels:
      rack: r1
  status:
    allocatable:
      cpu: "8"
      memory: "32Gi"
      pods: "110"
- apiVersion: v1
  kind: Node
  metadata:
    name: b
    labels:
      rack: r2
  status:
    allocatable:
      cpu: "4"
      memory: "16Gi"
      pods: "110"
- apiVersion: plimsoll/v1
  kind: SavedWorkload
  metadata:
    name: web
    namespace: default
  of:
    group: argoproj.io
    kind: Rollout
  replicas: 2
  parts:
  - role: ""
    labels:
      app: web
    pods:
      namespace: default
      podTemplate:
        metadata:
          labels:
            app: web
        spec:
          containers:
          - name: a
            resources:
              requests:
                cpu: "1"
      name: web
      replicas: 1
- apiVersion: plimsoll/v1
  kind: SavedWorkload
  metadata:
    name: llm
    namespace: default
  of:
    group: leaderworkerset.x-k8s.io
    kind: LeaderWorkerSet
  replicas: 2
  unit: group
  parts:
  - role: leader
    labels:
      leaderworkerset.sigs.k8s.io/name: llm
      leaderworkerset.sigs.k8s.io/worker-index: "0"
    pods:
      namespace: default
      podTemplate:
        metadata:
          labels:
            leaderworkerset.sigs.k8s.io/group-key: new-exclusive
            leaderworkerset.sigs.k8s.io/name: llm
            leaderworkerset.sigs.k8s.io/worker-index: "0"
        spec:
          containers:
          - name: a
            resources:
              requests:
                cpu: "2"
          affinity:
            podAntiAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
              - labelSelector:
                  matchExpressions:
                  - key: leaderworkerset.sigs.k8s.io/group-key
                    operator: Exists
                  - key: leaderworkerset.sigs.k8s.io/group-key
                    operator: NotIn
                    values:
                    - new-exclusive
                topologyKey: rack
      name: llm/leader
      replicas: 1
      gangs:
      - name: default/llm group
        topologyKeys:
        - rack
        pods: 1
        exclusiveAmong: leaderworkerset.sigs.k8s.io/group-key default
  - role: worker
    labels:
      leaderworkerset.sigs.k8s.io/name: llm
    pods:
      namespace: default
      podTemplate:
        metadata:
          labels:
            leaderworkerset.sigs.k8s.io/group-key: new-exclusive
            leaderworkerset.sigs.k8s.io/name: llm
        spec:
          containers:
          - name: a
            resources:
              requests:
                cpu: "1"
          affinity:
            podAntiAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
              - labelSelector:
                  matchExpressions:
                  - key: leaderworkerset.sigs.k8s.io/group-key
                    operator: Exists
                  - key: leaderworkerset.sigs.k8s.io/group-key
                    operator: NotIn
                    values:
                    - new-exclusive
                topologyKey: rack
      name: llm/worker
      replicas: 2
      gangs:
      - name: default/llm group
        topologyKeys:
        - rack
        pods: 2
        exclusiveAmong: leaderworkerset.sigs.k8s.io/group-key default
- apiVersion: plimsoll/v1
  kind: SavedWorkload
  metadata:
    name: lost
    namespace: default
  of:
    group: trainer.kubeflow.org
    kind: TrainJob
  error: 'TrainJob "lost": spec.runtimeRef: there is no ClusterTrainingRuntime.trainer.kubeflow.org "gone"'
- apiVersion: plimsoll/v1
  kind: SavedWorkload
  metadata:
    name: queue
    namespace: default
  of:
    group: keda.sh
    kind: ScaledJob
  replicas: 0
  unit: Job
  steers:
    group: keda.sh
    kind: ScaledJob
    name: queue
    min: 0
    max: 20
    autoscaler: queue
  parts:
  - role: ""
    labels:
      scaledjob.keda.sh/name: queue
    pods:
      namespace: default
      podTemplate:
        metadata:
          labels:
            scaledjob.keda.sh/name: queue
        spec:
          containers:
          - name: a
            resources:
              requests:
                cpu: "1"
      name: queue
      replicas: 2
- apiVersion: plimsoll/v1
  kind: SavedWorkload
  metadata:
    name: db
    namespace: default
  of:
    group: postgresql.cnpg.io
    kind: Cluster
  replicas: 3
  estimate: the containers that CloudNativePG's plugins add
  parts:
  - role: ""
    labels:
      cnpg.io/cluster: db
      cnpg.io/podRole: instance
    pods:
      namespace: default
      podTemplate:
        metadata:
          labels:
            cnpg.io/cluster: db
            cnpg.io/podRole: instance
        spec:
          containers:
          - name: postgres
            resources:
              requests:
                cpu: "1"
          affinity:
            nodeAffinity: {}
            podAffinity: {}
            podAntiAffinity: {}
      volumeClaimTemplates:
      - metadata:
          name: pgdata
        spec:
          accessModes:
          - ReadWriteOnce
          resources:
            requests:
              storage: "1Gi"
      name: db
      replicas: 1
- apiVersion: kueue.x-k8s.io/v1beta2
  kind: Topology
  metadata:
    name: racks
  spec:
    levels:
    - nodeLabel: rack
- apiVersion: plimsoll/v1
  kind: SavedTemplate
  metadata:
    name: web
    namespace: default
  of: Rollout.argoproj.io
  digest: "43ba9bad3819c239af4c4115f3c9afb0e1b1d3e9a04cb83d3babff623d92a111"
  settled: true
  replicas: 2
kind: List
