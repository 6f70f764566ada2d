apiVersion: v1
kind: ConfigMap
metadata: {name: shared}
data:
  CONNECT_BOOTSTRAP_SERVERS: kafka:9092
  CONNECT_GROUP_ID: replaced-below
  CONNECT_KEY_CONVERTER: org.apache.kafka.connect.storage.StringConverter
  CONNECT_VALUE_CONVERTER: org.apache.kafka.connect.storage.StringConverter
  status: payments-status
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: payments}
spec:
  template:
    spec:
      containers:
        - name: proxy
          image: envoy
        - name: connect
          image: registry.example.com/connect:7
          envFrom: [{configMapRef: {name: shared}}]
          env:
            - name: CONNECT_GROUP_ID
              value: payments
            - name: CONNECT_CONFIG_STORAGE_TOPIC
              value: $(CONNECT_GROUP_ID)-configs
            - name: CONNECT_OFFSET_STORAGE_TOPIC
              valueFrom: {secretKeyRef: {name: connect, key: offsets}}
            - name: CONNECT_STATUS_STORAGE_TOPIC
              valueFrom: {configMapKeyRef: {name: shared, key: status}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: files}
data:
  consumer.properties: |
    group.id=billing
    bootstrap.servers=kafka:9092
  worker.properties: |
    bootstrap.servers=kafka:9092
    group.id=audit
    key.converter=org.apache.kafka.connect.storage.StringConverter
    value.converter=org.apache.kafka.connect.storage.StringConverter
    config.storage.topic=audit-configs
    config.storage.partitions=3
    offset.storage.topic=audit-offsets
    status.storage.topic=audit-status
    ssl.key.password=s3cr3t
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: audit}
spec:
  template:
    spec:
      volumes: [{name: files, configMap: {name: files}}]
      containers:
        - name: connect
          command: [bin/connect-distributed.sh, /config/worker.properties]
