apiVersion: v1
items:
- apiVersion: kafka.strimzi.io/v1beta2
  kind: KafkaTopic
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"kind":"KafkaTopic","spec":{"config":{"retention.ms":604800000}}}
    creationTimestamp: "2026-03-02T10:00:00Z"
    finalizers:
    - strimzi.io/topic-operator
    generation: 2
    labels:
      strimzi.io/cluster: main
      team: checkout
    name: shop.orders
    namespace: kafka
    resourceVersion: "81234"
    uid: 0c1f6f0e-52a7-4d0b-9f5d-1d2a4b6c8e00
  spec:
    config:
      min.insync.replicas: "2"
      retention.ms: 6.048e+08
    partitions: 6
    replicas: 3
  status:
    observedGeneration: 2
    topicName: shop.orders
- apiVersion: kafka.strimzi.io/v1beta1
  kind: KafkaTopic
  metadata:
    name: stock-levels
  spec:
    config:
      cleanup.policy: compact,delete
      min.cleanable.dirty.ratio: 0.25
    partitions: 2
    replicas: 3
    topicName: shop.stock_levels
kind: List
metadata:
  resourceVersion: ""
