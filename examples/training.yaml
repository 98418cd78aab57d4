# Four workers, each with two large GPUs on one NUMA node.
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: two-large-gpus}
spec:
  spec:
    devices:
      requests:
        - name: gpus
          exactly:
            deviceClassName: gpu.nvidia.com
            count: 2
            selectors:
              - cel:
                  expression: device.capacity['gpu.nvidia.com'].memory.isGreaterThan(quantity('40Gi'))
      constraints: [matchAttribute: gpu.nvidia.com/numa]
---
apiVersion: batch/v1
kind: Job
metadata: {name: training}
spec:
  parallelism: 4
  template:
    spec:
      restartPolicy: Never
      resourceClaims: [{name: gpus, resourceClaimTemplateName: two-large-gpus}]
      containers:
        - name: worker
          image: training
          resources:
            requests: {cpu: "8", memory: 64Gi}
            claims: [name: gpus]
