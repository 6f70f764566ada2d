# The shop's topics
topics:
  - name: shop.orders
    partitions: 6
    replication_factor: 3
    labels:
      team: checkout
    configs:
      retention.ms: 7d
      min.insync.replicas: 2
  - name: shop.stock_levels
    partitions: 2
    replication_factor: 3
    configs:
      cleanup.policy: compact,delete
      min.cleanable.dirty.ratio: 0.25
