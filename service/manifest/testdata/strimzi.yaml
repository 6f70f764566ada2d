apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata:
  name: shop.orders
  labels:
    strimzi.io/cluster: main
    app.kubernetes.io/managed-by: Helm
    team: checkout
spec:
  partitions: 6
  replicas: 3
  config:
    retention.ms: 604800000
    min.insync.replicas: 2
---
apiVersion: kafka.strimzi.io/v1beta2
kind: KafkaUser
metadata:
  name: checkout
---
apiVersion: kafka.strimzi.io/v1alpha1
kind: KafkaTopic
metadata:
  name: stock-levels
  labels:
    strimzi.io/cluster: main
spec:
  topicName: shop.stock_levels
  partitions: 2
  replicas: 3
  config:
    cleanup.policy: compact,delete
    min.cleanable.dirty.ratio: 0.25
