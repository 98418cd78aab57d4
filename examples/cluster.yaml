# A small production cluster: three zones, a tainted GPU pool, one node cordoned for maintenance,
# and a quota on the shop namespace. It is a `kubectl get nodes,pods,resourcequotas -A -o yaml`
# dump, cut down to the fields that matter.
apiVersion: v1
kind: List
items:
- apiVersion: v1
  kind: Node
  metadata:
    name: general-a1
    labels: {kubernetes.io/hostname: general-a1, topology.kubernetes.io/zone: zone-a, pool: general}
  status:
    allocatable: {cpu: 7910m, memory: 30620052Ki, ephemeral-storage: 90Gi, pods: "58"}
- apiVersion: v1
  kind: Node
  metadata:
    name: general-a2
    labels: {kubernetes.io/hostname: general-a2, topology.kubernetes.io/zone: zone-a, pool: general}
  status:
    allocatable: {cpu: 7910m, memory: 30620052Ki, ephemeral-storage: 90Gi, pods: "58"}
- apiVersion: v1
  kind: Node
  metadata:
    name: general-b1
    labels: {kubernetes.io/hostname: general-b1, topology.kubernetes.io/zone: zone-b, pool: general}
  status:
    allocatable: {cpu: 7910m, memory: 30620052Ki, ephemeral-storage: 90Gi, pods: "58"}
- apiVersion: v1
  kind: Node
  metadata:
    name: general-b2
    labels: {kubernetes.io/hostname: general-b2, topology.kubernetes.io/zone: zone-b, pool: general}
  status:
    allocatable: {cpu: 7910m, memory: 30620052Ki, ephemeral-storage: 90Gi, pods: "58"}
- apiVersion: v1
  kind: Node
  metadata:
    name: general-c1
    labels: {kubernetes.io/hostname: general-c1, topology.kubernetes.io/zone: zone-c, pool: general}
  status:
    allocatable: {cpu: 7910m, memory: 30620052Ki, ephemeral-storage: 90Gi, pods: "58"}
- apiVersion: v1
  kind: Node
  metadata:
    name: general-c2
    labels: {kubernetes.io/hostname: general-c2, topology.kubernetes.io/zone: zone-c, pool: general}
  spec:
    unschedulable: true
    taints: [{key: node.kubernetes.io/unschedulable, effect: NoSchedule}]
  status:
    allocatable: {cpu: 7910m, memory: 30620052Ki, ephemeral-storage: 90Gi, pods: "58"}
- apiVersion: v1
  kind: Node
  metadata:
    name: gpu-a1
    labels: {kubernetes.io/hostname: gpu-a1, topology.kubernetes.io/zone: zone-a, pool: gpu}
  spec:
    taints: [{key: nvidia.com/gpu, value: present, effect: NoSchedule}]
  status:
    allocatable: {cpu: 15890m, memory: 61894232Ki, ephemeral-storage: 180Gi, nvidia.com/gpu: "2", pods: "110"}
- apiVersion: v1
  kind: Pod
  metadata: {name: node-agent-ngq2c, namespace: kube-system, labels: {app: node-agent}}
  spec:
    nodeName: general-a1
    containers:
    - {name: node-agent, resources: {requests: {cpu: 200m, memory: 256Mi}}}
  status: {phase: Running}
- apiVersion: v1
  kind: Pod
  metadata: {name: node-agent-d9wfp, namespace: kube-system, labels: {app: node-agent}}
  spec:
    nodeName: general-a2
    containers:
    - {name: node-agent, resources: {requests: {cpu: 200m, memory: 256Mi}}}
  status: {phase: Running}
- apiVersion: v1
  kind: Pod
  metadata: {name: node-agent-xcvjc, namespace: kube-system, labels: {app: node-agent}}
  spec:
    nodeName: general-b1
    containers:
    - {name: node-agent, resources: {requests: {cpu: 200m, memory: 256Mi}}}
  status: {phase: Running}
- apiVersion: v1
  kind: Pod
  metadata: {name: node-agent-drrdk, namespace: kube-system, labels: {app: node-agent}}
  spec:
    nodeName: general-b2
    containers:
    - {name: node-agent, resources: {requests: {cpu: 200m, memory: 256Mi}}}
  status: {phase: Running}
- apiVersion: v1
  kind: Pod
  metadata: {name: node-agent-dwrc9, namespace: kube-system, labels: {app: node-agent}}
  spec:
    nodeName: general-c1
    containers:
    - {name: node-agent, resources: {requests: {cpu: 200m, memory: 256Mi}}}
  status: {phase: Running}
- apiVersion: v1
  kind: Pod
  metadata: {name: node-agent-xfk22, namespace: kube-system, labels: {app: node-agent}}
  spec:
    nodeName: general-c2
    containers:
    - {name: node-agent, resources: {requests: {cpu: 200m, memory: 256Mi}}}
  status: {phase: Running}
- apiVersion: v1
  kind: Pod
  metadata: {name: node-agent-xcxxq, namespace: kube-system, labels: {app: node-agent}}
  spec:
    nodeName: gpu-a1
    containers:
    - {name: node-agent, resources: {requests: {cpu: 200m, memory: 256Mi}}}
  status: {phase: Running}
- apiVersion: v1
  kind: Pod
  metadata: {name: coredns-6f9b4d7c85-ckcwg, namespace: kube-system, labels: {app: coredns}}
  spec:
    nodeName: general-a1
    containers:
    - {name: coredns, resources: {requests: {cpu: 100m, memory: 70Mi}}}
  status: {phase: Running}
- apiVersion: v1
  kind: Pod
  metadata: {name: coredns-6f9b4d7c85-mrgwf, namespace: kube-system, labels: {app: coredns}}
  spec:
    nodeName: general-b1
    containers:
    - {name: coredns, resources: {requests: {cpu: 100m, memory: 70Mi}}}
  status: {phase: Running}
- apiVersion: v1
  kind: Pod
  metadata: {name: prometheus-0, namespace: monitoring, labels: {app: prometheus}}
  spec:
    nodeName: general-b2
    containers:
    - {name: prometheus, resources: {requests: {cpu: "2", memory: 20Gi}}}
  status: {phase: Running}
- apiVersion: v1
  kind: Pod
  metadata: {name: postgres-0, namespace: data, labels: {app: postgres}}
  spec:
    nodeName: general-a2
    containers:
    - {name: postgres, resources: {requests: {cpu: "4", memory: 16Gi}}}
  status: {phase: Running}
- apiVersion: v1
  kind: Pod
  metadata: {name: postgres-1, namespace: data, labels: {app: postgres}}
  spec:
    nodeName: general-b1
    containers:
    - {name: postgres, resources: {requests: {cpu: "4", memory: 16Gi}}}
  status: {phase: Running}
- apiVersion: v1
  kind: Pod
  metadata: {name: postgres-2, namespace: data, labels: {app: postgres}}
  spec:
    nodeName: general-c1
    containers:
    - {name: postgres, resources: {requests: {cpu: "4", memory: 16Gi}}}
  status: {phase: Running}
- apiVersion: v1
  kind: Pod
  metadata: {name: checkout-7d5c9f6b84-xmw94, namespace: shop, labels: {app: checkout}}
  spec:
    nodeName: general-a1
    initContainers:
    - {name: proxy, restartPolicy: Always, resources: {requests: {cpu: 100m, memory: 128Mi}}}
    containers:
    - {name: checkout, resources: {requests: {cpu: "1", memory: 2Gi}}}
  status: {phase: Running}
- apiVersion: v1
  kind: Pod
  metadata: {name: checkout-7d5c9f6b84-hfxx2, namespace: shop, labels: {app: checkout}}
  spec:
    nodeName: general-b2
    initContainers:
    - {name: proxy, restartPolicy: Always, resources: {requests: {cpu: 100m, memory: 128Mi}}}
    containers:
    - {name: checkout, resources: {requests: {cpu: "1", memory: 2Gi}}}
  status: {phase: Running}
- apiVersion: v1
  kind: Pod
  metadata: {name: checkout-7d5c9f6b84-jpfw5, namespace: shop, labels: {app: checkout}}
  spec:
    nodeName: general-c1
    initContainers:
    - {name: proxy, restartPolicy: Always, resources: {requests: {cpu: 100m, memory: 128Mi}}}
    containers:
    - {name: checkout, resources: {requests: {cpu: "1", memory: 2Gi}}}
  status: {phase: Running}
- apiVersion: v1
  kind: Pod
  metadata: {name: report-29471520-dxczj, namespace: data, labels: {app: report}}
  spec:
    nodeName: general-a1
    containers:
    - {name: report, resources: {requests: {cpu: "6", memory: 8Gi}}}
  status: {phase: Succeeded}
- apiVersion: v1
  kind: Pod
  metadata: {name: ranker-5b8d6c4f97-t4wr7, namespace: ml, labels: {app: ranker}}
  spec:
    nodeName: gpu-a1
    containers:
    - {name: ranker, resources: {requests: {cpu: "6", memory: 24Gi, nvidia.com/gpu: "1"}}}
  status: {phase: Running}
- apiVersion: v1
  kind: ResourceQuota
  metadata: {name: compute, namespace: shop}
  spec:
    hard: {requests.cpu: "40", requests.memory: 96Gi, pods: "50"}
  status:
    hard: {requests.cpu: "40", requests.memory: 96Gi, pods: "50"}
    used: {requests.cpu: 3300m, requests.memory: 6528Mi, pods: "3"}
