# The groups of examples/growing-cluster.yaml, for `plimsoll scale-up` and `plimsoll scale-down`.
nodeGroups:
- name: general-a
  minSize: 1
  maxSize: 10
  nodeSelector: {pool: general, topology.kubernetes.io/zone: zone-a}
  hourlyPrice: 0.2
- name: general-b
  minSize: 1
  maxSize: 10
  nodeSelector: {pool: general, topology.kubernetes.io/zone: zone-b}
  hourlyPrice: 0.2
# This one has no node yet, so it needs a template.
- name: gpu
  minSize: 0
  maxSize: 2
  nodeSelector: {pool: gpu}
  hourlyPrice: 3.1
  template:
    metadata:
      labels: {topology.kubernetes.io/zone: zone-a}
    spec:
      taints: [{key: nvidia.com/gpu, effect: NoSchedule}]
    status:
      allocatable: {cpu: "16", memory: 60Gi, nvidia.com/gpu: "1", pods: "110"}
