# Two racks of two nodes, each with four GPUs that a DRA driver publishes. One job holds two of them.
apiVersion: resource.k8s.io/v1
kind: DeviceClass
metadata: {name: gpu.nvidia.com}
spec:
  selectors: [cel: {expression: "device.driver == 'gpu.nvidia.com'"}]
---
apiVersion: v1
kind: Node
metadata:
  name: gpu-a1
  labels: {kubernetes.io/hostname: gpu-a1, example.com/rack: a}
status:
  allocatable: {cpu: "64", memory: 512Gi, pods: "110"}
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: {name: gpu-a1}
spec:
  driver: gpu.nvidia.com
  nodeName: gpu-a1
  pool: {name: gpu-a1, generation: 1, resourceSliceCount: 1}
  devices:
    - {name: gpu-0, attributes: {numa: {int: 0}}, capacity: {memory: {value: 80Gi}}}
    - {name: gpu-1, attributes: {numa: {int: 0}}, capacity: {memory: {value: 80Gi}}}
    - {name: gpu-2, attributes: {numa: {int: 1}}, capacity: {memory: {value: 80Gi}}}
    - {name: gpu-3, attributes: {numa: {int: 1}}, capacity: {memory: {value: 80Gi}}}
---
apiVersion: v1
kind: Node
metadata:
  name: gpu-a2
  labels: {kubernetes.io/hostname: gpu-a2, example.com/rack: a}
status:
  allocatable: {cpu: "64", memory: 512Gi, pods: "110"}
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: {name: gpu-a2}
spec:
  driver: gpu.nvidia.com
  nodeName: gpu-a2
  pool: {name: gpu-a2, generation: 1, resourceSliceCount: 1}
  devices:
    - {name: gpu-0, attributes: {numa: {int: 0}}, capacity: {memory: {value: 80Gi}}}
    - {name: gpu-1, attributes: {numa: {int: 0}}, capacity: {memory: {value: 80Gi}}}
    - {name: gpu-2, attributes: {numa: {int: 1}}, capacity: {memory: {value: 80Gi}}}
    - {name: gpu-3, attributes: {numa: {int: 1}}, capacity: {memory: {value: 80Gi}}}
---
apiVersion: v1
kind: Node
metadata:
  name: gpu-b1
  labels: {kubernetes.io/hostname: gpu-b1, example.com/rack: b}
status:
  allocatable: {cpu: "64", memory: 512Gi, pods: "110"}
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: {name: gpu-b1}
spec:
  driver: gpu.nvidia.com
  nodeName: gpu-b1
  pool: {name: gpu-b1, generation: 1, resourceSliceCount: 1}
  devices:
    - {name: gpu-0, attributes: {numa: {int: 0}}, capacity: {memory: {value: 80Gi}}}
    - {name: gpu-1, attributes: {numa: {int: 0}}, capacity: {memory: {value: 80Gi}}}
    - {name: gpu-2, attributes: {numa: {int: 1}}, capacity: {memory: {value: 80Gi}}}
    - {name: gpu-3, attributes: {numa: {int: 1}}, capacity: {memory: {value: 80Gi}}}
---
apiVersion: v1
kind: Node
metadata:
  name: gpu-b2
  labels: {kubernetes.io/hostname: gpu-b2, example.com/rack: b}
status:
  allocatable: {cpu: "64", memory: 512Gi, pods: "110"}
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: {name: gpu-b2}
spec:
  driver: gpu.nvidia.com
  nodeName: gpu-b2
  pool: {name: gpu-b2, generation: 1, resourceSliceCount: 1}
  devices:
    - {name: gpu-0, attributes: {numa: {int: 0}}, capacity: {memory: {value: 24Gi}}}
    - {name: gpu-1, attributes: {numa: {int: 0}}, capacity: {memory: {value: 24Gi}}}
    - {name: gpu-2, attributes: {numa: {int: 1}}, capacity: {memory: {value: 24Gi}}}
    - {name: gpu-3, attributes: {numa: {int: 1}}, capacity: {memory: {value: 24Gi}}}
---
apiVersion: v1
kind: Pod
metadata: {name: tuning, namespace: default}
spec:
  nodeName: gpu-a1
  resourceClaims: [{name: gpus, resourceClaimName: tuning}]
  containers: [{name: main, image: tuning, resources: {requests: {cpu: "8"}}}]
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaim
metadata: {name: tuning, namespace: default}
spec:
  devices:
    requests: [{name: gpus, exactly: {deviceClassName: gpu.nvidia.com, count: 2}}]
status:
  reservedFor: [{resource: pods, name: tuning}]
  allocation:
    nodeSelector:
      nodeSelectorTerms: [matchFields: [{key: metadata.name, operator: In, values: [gpu-a1]}]]
    devices:
      results:
        - {request: gpus, driver: gpu.nvidia.com, pool: gpu-a1, device: gpu-0}
        - {request: gpus, driver: gpu.nvidia.com, pool: gpu-a1, device: gpu-1}
