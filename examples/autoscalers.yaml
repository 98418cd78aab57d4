# Two autoscalers on two nodes, for `plimsoll hpa -n shop --snapshot examples/autoscalers.yaml`.
apiVersion: v1
items:
- apiVersion: v1
  kind: Node
  metadata: {name: node-a}
  status: {allocatable: {cpu: "8", memory: 32Gi, pods: "110"}}
- apiVersion: v1
  kind: Node
  metadata: {name: node-b}
  status: {allocatable: {cpu: "8", memory: 32Gi, pods: "110"}}

- apiVersion: autoscaling/v2
  kind: HorizontalPodAutoscaler
  metadata: {name: web, namespace: shop}
  spec:
    scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
    maxReplicas: 20
    metrics:
    - type: Resource
      resource: {name: cpu, target: {type: Utilization, averageUtilization: 50}}
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: web, namespace: shop}
  spec:
    replicas: 3
    selector: {matchLabels: {app: web}}
    template:
      metadata: {labels: {app: web}}
      spec:
        containers: &web-containers [{name: app, resources: {requests: {cpu: 500m}}}]
        initContainers: &web-sidecars
        - {name: proxy, restartPolicy: Always, resources: {requests: {cpu: 500m}}}
- apiVersion: v1
  kind: Pod
  metadata: {name: web-0, namespace: shop, labels: {app: web}}
  spec:
    nodeName: node-a
    containers: *web-containers
    initContainers: *web-sidecars
  status: &running
    phase: Running
    startTime: "2026-01-01T00:00:00Z"
    conditions: [{type: Ready, status: "True", lastTransitionTime: "2026-01-01T00:00:10Z"}]
- apiVersion: v1
  kind: Pod
  metadata: {name: web-1, namespace: shop, labels: {app: web}}
  spec:
    nodeName: node-a
    containers: *web-containers
    initContainers: *web-sidecars
  status: *running
- apiVersion: v1
  kind: Pod
  metadata: {name: web-2, namespace: shop, labels: {app: web}}
  spec:
    nodeName: node-b
    containers: *web-containers
    initContainers: *web-sidecars
  status: *running
- apiVersion: metrics.k8s.io/v1beta1
  kind: PodMetrics
  metadata: {name: web-0, namespace: shop}
  timestamp: "2026-01-31T12:00:00Z"
  window: 15s
  containers: [{name: app, usage: {cpu: 700m}}, {name: proxy, usage: {cpu: 20m}}]
- apiVersion: metrics.k8s.io/v1beta1
  kind: PodMetrics
  metadata: {name: web-1, namespace: shop}
  timestamp: "2026-01-31T12:00:00Z"
  window: 15s
  containers: [{name: app, usage: {cpu: 660m}}, {name: proxy, usage: {cpu: 20m}}]
- apiVersion: metrics.k8s.io/v1beta1
  kind: PodMetrics
  metadata: {name: web-2, namespace: shop}
  timestamp: "2026-01-31T12:00:00Z"
  window: 15s
  containers: [{name: app, usage: {cpu: 740m}}, {name: proxy, usage: {cpu: 20m}}]

- apiVersion: autoscaling/v2
  kind: HorizontalPodAutoscaler
  metadata: {name: worker, namespace: shop}
  spec:
    scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: worker}
    maxReplicas: 6
    metrics:
    - type: External
      external:
        metric: {name: queue_length, selector: {matchLabels: {queue: orders}}}
        target: {type: AverageValue, averageValue: "30"}
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: worker, namespace: shop}
  spec:
    replicas: 2
    selector: {matchLabels: {app: worker}}
    template:
      metadata: {labels: {app: worker}}
      spec:
        containers: &worker-containers [{name: app, resources: {requests: {cpu: "1"}}}]
  status: {replicas: 2}
- apiVersion: v1
  kind: Pod
  metadata: {name: worker-0, namespace: shop, labels: {app: worker}}
  spec:
    nodeName: node-a
    containers: *worker-containers
  status: *running
- apiVersion: v1
  kind: Pod
  metadata: {name: worker-1, namespace: shop, labels: {app: worker}}
  spec:
    nodeName: node-b
    containers: *worker-containers
  status: *running
- apiVersion: external.metrics.k8s.io/v1beta1
  kind: ExternalMetricValue
  metricName: queue_length
  metricLabels: {queue: orders}
  value: "25"
kind: List
