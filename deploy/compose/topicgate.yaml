# The config that docker-compose.yml mounts. That file sets these variables.
listen: ${TOPICGATE_LISTEN:-127.0.0.1:8080}
public_url: ${TOPICGATE_PUBLIC_URL:-http://127.0.0.1:8080}
database_url: ${DATABASE_URL}

clusters:
  - name: default
    brokers:
      - ${KAFKA_BROKERS}
    connect:
      - name: main
        url: ${CONNECT_URL}
        group_id: connect-cluster
        config_topic: connect-configs
        offset_topic: connect-offsets
        status_topic: connect-status

# Two people, because nobody approves their own change.
auth:
  tokens:
    - subject: alice
      token: ${TOPICGATE_TOKEN}
    - subject: bob
      token: ${TOPICGATE_APPROVER_TOKEN}
  grants:
    - to: [alice, bob]
      role: admin
