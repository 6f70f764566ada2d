apiVersion: kafka.strimzi.io/v1beta2
kind: KafkaUser
metadata:
  name: checkout
  labels:
    strimzi.io/cluster: main
spec:
  authentication:
    type: tls
  quotas:
    producerByteRate: 1048576
  authorization:
    type: simple
    acls:
      - resource:
          type: topic
          name: shop.
          patternType: prefix
        operations:
          - Write
          - DescribeConfigs
      - resource:
          type: topic
          name: shop.audit
        type: deny
        host: 10.0.0.7
        operation: All
      - resource:
          type: transactionalId
          name: checkout
        operations: [Write]
      - resource:
          type: cluster
        operations: [IdempotentWrite]
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaUser
metadata:
  name: billing
spec:
  authentication:
    type: scram-sha-512
  authorization:
    type: simple
    acls:
      - resource:
          type: group
          name: "*"
          patternType: literal
        host: "*"
        operations: [Read]
