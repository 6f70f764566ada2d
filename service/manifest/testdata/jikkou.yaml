apiVersion: kafka.jikkou.io/v1beta2
kind: KafkaTopicList
metadata: {}
items:
  - metadata:
      name: shop.orders
      labels:
        team: checkout
    spec:
      partitions: 6
      replicas: 3
      configMapRefs: [durable]
      configs:
        retention.ms: 604800000
  - metadata:
      name: shop.stock_levels
    spec:
      partitions: 2
      replicationFactor: 3
      configs:
        cleanup.policy: compact,delete
        min.cleanable.dirty.ratio: 0.25
---
apiVersion: core.jikkou.io/v1beta2
kind: ConfigMap
metadata:
  name: durable
data:
  min.insync.replicas: 2
