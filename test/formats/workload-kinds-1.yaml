# Every later release must open this file whole. Do not change it.
apiVersion: plimsoll/v1
kind: WorkloadKinds
kinds:
- group: example.com
  kind: Site
  names: [sites, st]
  replicas: {path: copies, default: 2}
  pods:
  - template: pod
    claimTemplates: disks

- group: example.com
  kind: Pipeline
  names: pipelines
  under: spec.plan
  scaledRole: map
  pods:
  - role: boss
    at: boss
    template: [own, usual]
    labels: {example.com/pipeline: "{name}", example.com/role: "{role}"}
  - each: stages
    roleFrom: title
    template: pod
    count:
    - {path: width, default: 1, defaultFor: {reduce: 2}, atLeast: least, atMost: most}
    - 2
    unless: skip
    labels: {example.com/stage: "{lowerRole}"}
    notModelled: {cache: the cache of a stage}
  notModelled: {retries.pool: the pool for retries}

- group: example.com
  kind: Shard
  replicas: shards
  unit: shard
  estimate: the operator's agent
  pods:
  - resources: size
    count: {path: members, default: 4, minus: 1}
    labels: {example.com/shard-of: "{name}"}
