apiVersion: v1
metadata:
  annotations:
    plimsoll/format: "1"
    plimsoll/hidden: ""
items:
- apiVersion: v1
  kind: Node
  metadata:
    name: node-a
  status:
    allocatable:
      cpu: "8"
      memory: "32Gi"
      pods: "110"
- apiVersion: v1
  kind: Pod
  metadata:
    name: web-0
    namespace: shop
    labels:
      app: web
  spec:
    containers:
    - name: app
      resources:
        requests:
          cpu: "1"
          memory: "1Gi"
    nodeName: node-a
  status:
    phase: Running
    conditions:
    - type: Ready
      status: "True"
      lastTransitionTime: "2026-01-01T00:00:10Z"
    startTime: "2026-01-01T00:00:00Z"
- apiVersion: v1
  kind: Pod
  metadata:
    name: web-1
    namespace: shop
    labels:
      app: web
  spec:
    containers:
    - name: app
      resources:
        requests:
          cpu: "1"
          memory: "1Gi"
    nodeName: node-a
  status:
    phase: Running
    conditions:
    - type: Ready
      status: "True"
      lastTransitionTime: "2026-01-01T00:00:10Z"
    startTime: "2026-01-01T00:00:00Z"
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    name: web
    namespace: shop
  spec:
    replicas: 2
    template:
      metadata:
        labels:
          app: web
      spec:
        containers:
        - name: app
          resources:
            requests:
              cpu: "1"
              memory: "1Gi"
- apiVersion: autoscaling/v2
  kind: HorizontalPodAutoscaler
  metadata:
    name: web
    namespace: shop
  spec:
    scaleTargetRef:
      apiVersion: apps/v1
      kind: Deployment
      name: web
    maxReplicas: 10
    metrics:
    - type: Resource
      resource:
        name: cpu
        target:
          type: Utilization
          averageUtilization: 50
    - type: ContainerResource
      containerResource:
        name: memory
        container: app
        target:
          type: AverageValue
          averageValue: "512Mi"
    - type: Pods
      pods:
        metric:
          name: requests
        target:
          type: AverageValue
          averageValue: "10"
    - type: Object
      object:
        metric:
          name: hits
        describedObject:
          apiVersion: v1
          kind: Service
          name: web
        target:
          type: Value
          value: "100"
    - type: External
      external:
        metric:
          name: queue
        target:
          type: AverageValue
          averageValue: "10"
    - type: External
      external:
        metric:
          name: absent
        target:
          type: Value
          value: "1"
    behavior:
      scaleUp:
        policies:
        - type: Pods
          value: 3
- apiVersion: plimsoll/v1
  kind: ScaleTarget
  metadata:
    name: web
    namespace: shop
  of:
    apiVersion: apps/v1
    kind: Deployment
    name: web
  spec:
    replicas: 2
    selector:
      matchLabels:
        app: web
    template:
      metadata:
        labels:
          app: web
      spec:
        containers:
        - name: app
          resources:
            requests:
              cpu: "1"
              memory: "1Gi"
  status:
    replicas: 2
- apiVersion: metrics.k8s.io/v1beta1
  kind: PodMetrics
  metadata:
    name: web-0
    namespace: shop
    labels:
      app: web
  timestamp: "2026-01-31T12:00:00Z"
  window: "15s"
  containers:
  - name: app
    usage:
      cpu: "700m"
      memory: "512Mi"
- apiVersion: metrics.k8s.io/v1beta1
  kind: PodMetrics
  metadata:
    name: web-1
    namespace: shop
    labels:
      app: web
  timestamp: "2026-01-31T12:00:00Z"
  window: "15s"
  containers:
  - name: app
    usage:
      cpu: "700m"
      memory: "512Mi"
- apiVersion: plimsoll/v1
  kind: MetricReading
  metadata:
    name: web
    namespace: shop
  metric: external absent
  error: 'external.metrics.k8s.io: HTTP 404: no such metric'
- apiVersion: plimsoll/v1
  kind: MetricReading
  metadata:
    name: web
    namespace: shop
  metric: external queue
  values:
  - value: "50"
- apiVersion: custom.metrics.k8s.io/v1beta2
  kind: MetricValue
  describedObject:
    kind: Pod
    namespace: shop
    name: web-0
  metric:
    name: requests
  value: "20"
- apiVersion: custom.metrics.k8s.io/v1beta2
  kind: MetricValue
  describedObject:
    kind: Pod
    namespace: shop
    name: web-1
  metric:
    name: requests
  value: "20"
- apiVersion: custom.metrics.k8s.io/v1beta2
  kind: MetricValue
  describedObject:
    kind: Service
    namespace: shop
    name: web
  metric:
    name: hits
  value: "300"
kind: List
