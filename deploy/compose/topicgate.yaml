# The config that docker-compose.yml mounts. That file sets these variables.
listen: ${TOPICGATE_LISTEN:-127.0.0.1:8080}
public_url: ${TOPICGATE_PUBLIC_URL:-http://127.0.0.1:8080}
database_url: ${DATABASE_URL}

clusters:
  - name: default
    brokers:
      - ${KAFKA_BROKERS}

# Two people, because nobody approves their own change. A token has at least 16 characters.
auth:
  tokens:
    - subject: alice
      token: ${TOPICGATE_TOKEN}
    - subject: bob
      token: ${TOPICGATE_APPROVER_TOKEN}
  grants:
    - to: [alice, bob]
      role: admin
