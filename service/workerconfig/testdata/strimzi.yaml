apiVersion: kafka.strimzi.io/v1beta2
kind: KafkaConnect
metadata: {name: old}
spec:
  bootstrapServers: main-kafka-bootstrap:9092
  config:
    group.id: old
    config.storage.topic: old-configs
    offset.storage.topic: old-offsets
    config.storage.replication.factor: -1
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaConnect
metadata: {name: new}
spec:
  bootstrapServers: main-kafka-bootstrap:9092
  groupId: new
  configStorageTopic: new-configs
  offsetStorageTopic: new-offsets
  statusStorageTopic: new-status
  config:
    ssl.key.password: s3cr3t
