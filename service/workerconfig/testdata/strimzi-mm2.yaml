apiVersion: kafka.strimzi.io/v1beta2
kind: KafkaMirrorMaker2
metadata: {name: old}
spec:
  connectCluster: west
  clusters:
    - alias: east
      bootstrapServers: east:9092
      config: {group.id: not-this-one}
    - alias: west
      bootstrapServers: west:9092
      config:
        offset.storage.partitions: 3
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaMirrorMaker2
metadata: {name: new}
spec:
  target:
    alias: west
    bootstrapServers: west:9092
    groupId: mirror
    configStorageTopic: mirror-configs
    offsetStorageTopic: mirror-offsets
    statusStorageTopic: mirror-status
