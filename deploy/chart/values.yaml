image:
  # Required: where you pushed the image of deploy/Dockerfile.
  repository: ""
  # Default: the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
  # Names of Secrets.
  pullSecrets: []

# Mutual TLS between the estimator and its callers. Choose one of the three ways.
tls:
  # Existing Secrets, and the keys that are mounted of them. The descheduler and the autoscaler use
  # the client's.
  serverSecret: ""
  clientSecret: ""
  keys: {cert: tls.crt, key: tls.key, ca: ca.crt}
  certManager:
    enabled: false
    # An issuer that fills in ca.crt, such as {kind: ClusterIssuer, name: karmada-ca}. Default: a
    # CA of this release's own.
    issuerRef: {}
  plaintext: false

# Makes only the ServiceAccounts and their roles. For a member cluster or Karmada's API server, which
# a release elsewhere reaches by a kubeconfig.
rbacOnly: false

# The address that every listener binds. Default: all.
bindAddress: ""
clusterDomain: cluster.local

# For every program. Each of these may also be set in a program's own section: a list there is added
# to the one here, and anything else is merged over it.
common:
  replicas: 2
  extraArgs: []
  # More Secrets to mount: {FOLDER: SECRET} goes to /etc/plimsoll/FOLDER.
  secrets: {}
  env: []
  resources:
    requests: {cpu: 100m, memory: 192Mi}
    limits: {memory: 2Gi}
  podAnnotations: {}
  podLabels: {}
  serviceAccountAnnotations: {}
  priorityClassName: ""
  nodeSelector: {}
  tolerations: []
  affinity: {}

estimator:
  enabled: true
  # Either the name of the cluster that this is installed in...
  clusterName: ""
  # ...or a fleet: a Secret with a kubeconfig under each member's name, and those names.
  membersSecret: ""
  members: []
  # Karmada looks for a Service with this prefix, a dash and the cluster's name.
  servicePrefix: karmada-scheduler-estimator
  # If not empty, callers' certificates must have one of these names. The chart adds that of the
  # client certificate which it has cert-manager make.
  allowedClientNames: []
  # Grants what ExplainHpas reads.
  readsHpas: false
  # PodShapes and workloads, as manifests, whose headroom is exported as metrics.
  headroom: []
  port: 10352
  metricsPort: 8080
  probePort: 10351

descheduler:
  enabled: false
  # For Karmada's API server.
  kubeconfigSecret: karmada-descheduler-config
  kubeconfigKey: karmada.config
  # In that API server: of the Lease that it shares with karmada-descheduler.
  leaseNamespace: karmada-system
  metricsPort: 10358

autoscaler:
  enabled: false
  # clusterapi, externalgrpc, or none to answer ProvisioningRequests and touch no node. With dryRun
  # and --nodes in extraArgs, any name.
  cloudProvider: clusterapi
  # Answer ProvisioningRequests, as for Kueue.
  provisioningRequests: false
  # A Secret with the key config, for --cloud-config. It is mounted at /etc/plimsoll/cloud.
  cloudConfigSecret: ""
  # To scale another cluster than this one: a Secret with its kubeconfig, such as Cluster API's
  # NAME-kubeconfig, and the key in that. Cluster API's objects are then in this cluster, unless
  # cloudConfigSecret is set too.
  workloadKubeconfigSecret: ""
  workloadKubeconfigKey: value
  # CAPI_GROUP, if Cluster API is served under another group than cluster.x-k8s.io.
  clusterApiGroup: ""
  dryRun: false
  # An estimator of the cluster that is scaled. Default: this release's.
  estimatorAddress: ""
  # Of the Lease and the status ConfigMap, which it shares with Cluster Autoscaler.
  namespace: kube-system
  metricsPort: 8085

monitoring:
  # These two need the Prometheus Operator.
  serviceMonitor: false
  alerts: false
  # For its selectors, such as {release: kube-prometheus-stack}.
  labels: {}
  # A ConfigMap for Grafana's sidecar.
  dashboard: false

networkPolicy:
  enabled: false
  # NetworkPolicy peers that may reach the gRPC port, besides this release's pods.
  callers:
    - podSelector: {}
  # Those that may reach the metrics.
  scrapers:
    - namespaceSelector: {}
