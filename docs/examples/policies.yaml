# A config with example policies. Copy those that you want into your own cluster's entry.
clusters:
  - name: prod
    brokers: ["${KAFKA_BROKERS:-127.0.0.1:9092}"]
    policies:
      - code: topic-naming
        when: topic.kind == 'application'
        require: topic.name.matches('^[a-z][a-z0-9-]*([.][a-z0-9-]+)+$')
        message: Name a topic DOMAIN.SUBJECT in lower case, such as payments.refund-requests.

      - code: owner-required
        when: topic.kind == 'application'
        require: topic.owner != ''
        message: Every topic needs an owner.
        remedy: Set owner to the team that answers for the topic.

      - code: max-partitions
        when: topic.kind == 'application'
        require: topic.partitions <= 48
        message: Ask the platform team for more than 48 partitions.

      - code: max-retention
        when: topic.kind == 'application' && 'delete' in topic.cleanup_policy
        require: topic.retention_ms <= millis('30d') || topic.retention_bytes <= byte_size('1GiB')
        message: Keep records for at most 30 days, or at most 1GiB in each partition.

      - code: gold-is-durable
        severity: warning
        when: topic.labels[?'tier'].orValue('') == 'gold'
        require: topic.replication_factor >= 3 && int(topic.configs['min.insync.replicas']) >= 2
        message: A gold topic should have 3 replicas and a min.insync.replicas of 2.
