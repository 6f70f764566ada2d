# The config of "topicgate demo". Its two people are the local admins, as with any config that has no auth section.
clusters:
  - name: demo
    brokers: "${KAFKA_BROKERS}"
    acls: # whoever connects without a login is User:ANONYMOUS
      allow_everyone_if_no_acl_found: false
      super_users: ["User:ANONYMOUS"]
      principal: "User:ANONYMOUS"
      broker_principals: ["User:ANONYMOUS"]
    connect:
      - name: platform-connect
        group_id: platform-connect
        config_topic: platform.blue
        offset_topic: platform.green
        status_topic: platform.amber
teams:
  - name: payments
    members: [local-admin]
    approvers: [local-approver]
    self_approve: medium
    topics: ["payments.*"]
    consumer_groups: [fraud-scoring, settlement]
    principals: ["User:payments-*"]
    limits: {topics: 20, partitions: 100}
  - name: orders
    members: [local-admin]
    approvers: [local-approver]
    topics: ["orders.*", "order-totals-*"]
    consumer_groups: [order-totals]
    connectors: [orders-warehouse]
    principals: ["User:orders-*"]
