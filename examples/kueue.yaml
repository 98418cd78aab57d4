# A Kueue queue whose jobs are admitted only once Plimsoll has found room, and a job for it.
apiVersion: kueue.x-k8s.io/v1beta2
kind: ProvisioningRequestConfig
metadata: {name: room}
spec:
  provisioningClassName: check-capacity.autoscaling.x-k8s.io
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: AdmissionCheck
metadata: {name: room}
spec:
  controllerName: kueue.x-k8s.io/provisioning-request
  parameters: {apiGroup: kueue.x-k8s.io, kind: ProvisioningRequestConfig, name: room}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ResourceFlavor
metadata: {name: any-node}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ClusterQueue
metadata: {name: batch}
spec:
  namespaceSelector: {}
  admissionChecksStrategy:
    admissionChecks: [{name: room}]
  resourceGroups:
  - coveredResources: [cpu]
    flavors:
    - name: any-node
      resources: [{name: cpu, nominalQuota: 100}]
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: LocalQueue
metadata: {name: batch, namespace: default}
spec: {clusterQueue: batch}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: first
  namespace: default
  labels: {kueue.x-k8s.io/queue-name: batch}
spec:
  suspend: true
  parallelism: 3
  completions: 3
  template:
    spec:
      restartPolicy: Never
      containers:
      - name: work
        image: busybox
        command: [sleep, "60"]
        resources: {requests: {cpu: 1}}
