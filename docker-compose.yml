# Topicgate with Postgres, Apache Kafka and Kafka Connect, for trying it on one machine:
#
#   docker compose up --build --wait
#   curl -H 'Authorization: Bearer local-alice-token' http://127.0.0.1:8080/api/v1/clusters/default/topics
#
# The default tokens and password are public, so ports are published on 127.0.0.1 only.
# Set TOPICGATE_TOKEN and TOPICGATE_APPROVER_TOKEN to use your own. Needs Compose 2.23.1 or later.
name: topicgate

x-healthcheck: &healthcheck
  interval: 5s
  timeout: 10s
  retries: 6
  start_period: 90s

services:
  topicgate:
    build: .
    ports: ["127.0.0.1:8080:8080"]
    environment:
      TOPICGATE_LISTEN: 0.0.0.0:8080
      DATABASE_URL: postgres://topicgate:topicgate@postgres:5432/topicgate?sslmode=disable
      KAFKA_BROKERS: kafka:19092
      CONNECT_URL: http://connect:8083
      TOPICGATE_TOKEN: ${TOPICGATE_TOKEN:-local-alice-token}
      TOPICGATE_APPROVER_TOKEN: ${TOPICGATE_APPROVER_TOKEN:-local-approver-token}
    volumes: ["./deploy/compose/topicgate.yaml:/etc/topicgate/topicgate.yaml:ro"]
    depends_on:
      postgres: {condition: service_healthy}
      kafka: {condition: service_healthy}
    healthcheck:
      <<: *healthcheck
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8080/readyz"]

  postgres:
    image: postgres:17-alpine
    environment:
      POSTGRES_USER: topicgate
      POSTGRES_PASSWORD: topicgate
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      <<: *healthcheck
      # Over TCP, because the server that initialises the data listens on its socket alone.
      test: [CMD, pg_isready, -q, -h, 127.0.0.1, -U, topicgate]

  kafka:
    image: &kafka-image apache/kafka:4.3.1
    ports: ["127.0.0.1:9092:9092"]
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      # Containers connect to kafka:19092, programs on the host to 127.0.0.1:9092.
      KAFKA_LISTENERS: INTERNAL://:19092,HOST://:9092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: INTERNAL://kafka:19092,HOST://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INTERNAL:PLAINTEXT,HOST:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INTERNAL
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@kafka:9093
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_SHARE_COORDINATOR_STATE_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_SHARE_COORDINATOR_STATE_TOPIC_MIN_ISR: 1
    volumes: ["kafka:/var/lib/kafka/data"]
    healthcheck:
      <<: *healthcheck
      test: [CMD, /opt/kafka/bin/kafka-cluster.sh, cluster-id, --bootstrap-server, "kafka:19092"]
      interval: 15s # each check starts a JVM

  connect:
    image: *kafka-image
    command: [/opt/kafka/bin/connect-distributed.sh, /etc/connect-distributed.properties]
    ports: ["127.0.0.1:8083:8083"]
    environment:
      KAFKA_HEAP_OPTS: -Xms128m -Xmx512m
    configs:
      - {source: connect, target: /etc/connect-distributed.properties}
    depends_on:
      kafka: {condition: service_healthy}
    healthcheck:
      <<: *healthcheck
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8083/health"]

configs:
  connect:
    content: |
      bootstrap.servers=kafka:19092
      listeners=http://0.0.0.0:8083
      rest.advertised.host.name=connect
      group.id=connect-cluster
      config.storage.topic=connect-configs
      offset.storage.topic=connect-offsets
      status.storage.topic=connect-status
      config.storage.replication.factor=1
      offset.storage.replication.factor=1
      status.storage.replication.factor=1
      key.converter=org.apache.kafka.connect.json.JsonConverter
      value.converter=org.apache.kafka.connect.json.JsonConverter
      plugin.discovery=service_load

volumes:
  kafka:
  postgres:
