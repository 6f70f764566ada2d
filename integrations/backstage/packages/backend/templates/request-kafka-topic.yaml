# The backend package adds this to the catalog, with your clusters and templateOwner filled in.
# For another form, leave templateOwner out and register an edited copy.
apiVersion: scaffolder.backstage.io/v1beta3
kind: Template
metadata:
  name: request-kafka-topic
  title: Request a Kafka topic
  description: Ask for a new topic. It is checked at once, and created when it has been approved.
  tags: [kafka]
spec:
  type: resource
  owner: group:default/platform
  parameters:
    - title: Topic
      required: [cluster, name, owner, reason]
      properties:
        cluster:
          title: Cluster
          type: string
          enum: [default]
        name:
          title: Name
          description: Letters, digits, dots, underscores and hyphens. A topic cannot be renamed.
          type: string
          maxLength: 249
          pattern: '^[A-Za-z0-9._-]+$'
          errorMessage:
            pattern: can hold only letters, digits, dots, underscores and hyphens
            maxLength: can have at most 249 characters
          ui:autofocus: true
        description:
          title: Description
          description: What its records are. The catalog shows this.
          type: string
        owner:
          title: Owner
          description: The team to ask about it.
          type: string
          ui:field: OwnerPicker
          ui:options:
            catalogFilter: { kind: Group }
        reason:
          title: Reason
          description: For the approver and the history.
          type: string
          maxLength: 4096
          ui:widget: textarea
    - title: Settings
      description: What you leave empty takes the cluster's default.
      properties:
        partitions:
          title: Partitions
          description: The most consumers of one group that can read at once. It can grow later, but never shrink.
          type: integer
          minimum: 1
          errorMessage: takes a whole number, 1 or more
        replicationFactor:
          title: Replicas
          description: How many brokers keep a copy. Three is usual.
          type: integer
          minimum: 1
          errorMessage: takes a whole number, 1 or more
        cleanupPolicy:
          title: Cleanup policy
          description: With delete, old records go. With compact, the latest record of each key stays.
          type: string
          enum: [delete, compact, 'compact,delete']
        retention:
          title: Retention
          description: How long records are kept under delete, such as 12 hours, 30 days, 6 months or forever. A month is 30 days.
          type: string
          # A bare number would be milliseconds, which nobody means here, and m is taken for minutes only after hours.
          # The action reads the same texts. These rules let the form refuse the others beside the field.
          pattern: '^ *(-1|[Ff]or ?ever|([0-9]+(\.[0-9]{1,2})? *((h|[Hh]ours?)( *[0-9]+ *m)?|d|w|y|([Mm]in|[Mm]inute|[Dd]ay|[Ww]eek|[Mm]onth|[Yy]ear)s?) *)+) *$'
          not:
            pattern: '^ *([0.]+ *[A-Za-z]+ *)+$'
          errorMessage:
            pattern: >-
              takes a number and a unit, such as 30 days, or else forever.
              Write the unit in full where m could mean minutes or months
            not: 'cannot be zero: Kafka would delete records as soon as it can. For no limit, write forever'
  steps:
    - id: request
      name: File the request
      action: kafka:topic:request
      input:
        cluster: ${{ parameters.cluster }}
        name: ${{ parameters.name }}
        description: ${{ parameters.description }}
        owner: ${{ parameters.owner }}
        reason: ${{ parameters.reason }}
        partitions: ${{ parameters.partitions }}
        replicationFactor: ${{ parameters.replicationFactor }}
        retention: ${{ parameters.retention }}
        configs:
          cleanup.policy: ${{ parameters.cleanupPolicy }}
  output:
    links:
      # A condition on the id would not do: one that is undefined is dropped, and the link then shows.
      - if: ${{ steps.request.output.state != 'unchanged' and steps.request.output.state != 'planned' }}
        title: Open the request
        url: ${{ steps.request.output.url }}
    text:
      - if: ${{ steps.request.output.state == 'pending' }}
        title: Waiting for approval
        content: '`${{ parameters.name }}` is created once the request has ${{ steps.request.output.awaiting or "been approved" }}. Send its link to an approver.'
      - if: ${{ steps.request.output.state == 'unchanged' }}
        title: Nothing to do
        content: '`${{ parameters.name }}` already exists with these settings.'
