# Every later release must open this file whole. Do not change it.
nodeGroups:
- name: general
  minSize: 1
  maxSize: "10"
  targetSize: 3
  hourlyPrice: 0.25
  nodeSelector: {spot: false}
- name: gpu
  minSize: 0
  maxSize: 4
  nodeSelector:
    matchExpressions: [{key: pool, operator: In, values: [gpu, gpu-old]}]
  # As `kubectl get node -o yaml` prints one.
  template:
    apiVersion: v1
    kind: Node
    metadata:
      annotations: {node.alpha.kubernetes.io/ttl: "0"}
      creationTimestamp: "2026-01-01T00:00:00Z"
      labels: {pool: gpu}
      name: gpu-1
      resourceVersion: "1234"
      uid: 6f1c2a52-0d0e-4c57-9d53-0a1b2c3d4e5f
    spec:
      podCIDR: 10.0.1.0/24
      podCIDRs: [10.0.1.0/24]
      providerID: example://gpu-1
      taints: [{key: nvidia.com/gpu, value: present, effect: NoSchedule, timeAdded: "2026-01-01T00:00:00Z"}]
    status:
      addresses: [{address: 10.0.0.4, type: InternalIP}]
      allocatable: {cpu: 15890m, memory: 60Gi, nvidia.com/gpu: "2", pods: "110"}
      capacity: {cpu: "16", memory: 64Gi, nvidia.com/gpu: "2", pods: "110"}
      conditions:
      - {type: Ready, status: "True", reason: KubeletReady, message: ready, lastHeartbeatTime: "2026-01-01T00:00:00Z"}
      daemonEndpoints: {kubeletEndpoint: {Port: 10250}}
      features: {supplementalGroupsPolicy: true}
      images: []
      nodeInfo: {architecture: amd64}
      runtimeHandlers: []
      volumesAttached: []
      volumesInUse: []
