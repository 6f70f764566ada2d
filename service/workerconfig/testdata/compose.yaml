x-worker: &worker
  CONNECT_BOOTSTRAP_SERVERS: kafka:9092
  CONNECT_GROUP_ID: ${GROUP:-payments}
  CONNECT_CONFIG_STORAGE_TOPIC: payments-configs
  CONNECT_OFFSET_STORAGE_TOPIC: "payments-offsets"
  CONNECT_STATUS_STORAGE_TOPIC: payments-status
  CONNECT_STATUS_STORAGE_PARTITIONS: 2
  CONNECT_KEY_CONVERTER: org.apache.kafka.connect.storage.StringConverter
  CONNECT_VALUE_CONVERTER: org.apache.kafka.connect.storage.StringConverter
  CONNECT_SSL_KEY_PASSWORD: s3cr3t
services:
  kafka:
    image: apache/kafka
    ports: !reset []
  billing:
    environment: {GROUP_ID: billing, BOOTSTRAP_SERVERS: "kafka:9092", CONNECT_URL: "http://connect-1:8083"}
  connect-1:
    image: confluentinc/cp-kafka-connect:8.0.0
    environment: *worker
  connect-2:
    build: .
    environment:
      <<: *worker
      CONNECT_REST_ADVERTISED_HOST_NAME: connect-2
  cdc:
    image: quay.io/debezium/connect:3.2
    environment:
      - BOOTSTRAP_SERVERS=kafka:9092
      - CONNECT_GROUP_ID=cdc
      - CONFIG_STORAGE_TOPIC=cdc_configs
      - OFFSET_STORAGE_TOPIC=cdc_offsets
      - CONFIG_STORAGE_REPLICATION_FACTOR=3
      - CONNECT_OFFSET_STORAGE_REPLICATION_FACTOR=3
