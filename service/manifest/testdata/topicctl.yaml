meta:
  name: main
  environment: prod
  region: eu-west-1
spec:
  bootstrapAddrs:
    - kafka:9092
---
meta:
  name: shop.orders
  cluster: main
  environment: prod
  region: eu-west-1
  labels:
    team: checkout
spec:
  partitions: 6
  replicationFactor: 3
  retentionMinutes: 10080
  placement:
    strategy: any
  settings:
    min.insync.replicas: 2
---
meta:
  name: shop.stock_levels
  cluster: main
  environment: prod
  region: eu-west-1
spec:
  partitions: 2
  replicationFactor: 3
  retentionMinutes: 0
  settings:
    cleanup.policy:
      - compact
      - delete
    min.cleanable.dirty.ratio: 0.25
