# Example alerts. Every replica publishes the same figures for changes, findings and webhooks, hence the max.
groups:
  - name: topicgate
    rules:
      - alert: TopicSetUpToLoseData
        expr: max by (cluster) (topicgate_findings{severity="critical"}) > 0
        for: 5m
        labels: {severity: page}
        annotations:
          summary: "{{ $labels.cluster }} has critical findings; GET /api/v1/clusters/{{ $labels.cluster }}/findings has the fixes"

      - alert: ConnectorFailed
        expr: max by (cluster) (topicgate_failed_connectors) > 0
        for: 5m
        labels: {severity: page}
        annotations:
          summary: "A connector on {{ $labels.cluster }} has failed; see GET /api/v1/clusters/{{ $labels.cluster }}/findings?code=connector-failed"

      # While no replica can read a Connect cluster, the alert above is blind to it.
      - alert: TopicgateConnectUnread
        expr: min by (cluster) (topicgate_unread_connect_clusters) > 0
        for: 10m
        labels: {severity: ticket}
        annotations:
          summary: "A Connect cluster of {{ $labels.cluster }} cannot be read; GET /api/v1/clusters/{{ $labels.cluster }}/connect-clusters says why"

      - alert: TopicgateDatabaseAway
        expr: topicgate_database_up == 0
        for: 2m
        labels: {severity: page}
        annotations:
          summary: "{{ $labels.instance }} cannot reach Postgres, so it takes and applies no change"

      - alert: TopicgateClusterUnread
        expr: topicgate_cluster_up == 0 or topicgate_snapshot_age_seconds > 300
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: "{{ $labels.instance }} cannot read {{ $labels.cluster }}; GET /api/v1/clusters says why"

      - alert: TopicgateChangeFailed
        expr: max by (cluster) (delta(topicgate_changes{state="failed"}[15m])) > 0
        labels: {severity: ticket}
        annotations:
          summary: "A change on {{ $labels.cluster }} failed; see GET /api/v1/changes?state=failed"

      - alert: TopicgateApprovedChangeStuck
        expr: max by (cluster) (topicgate_oldest_waiting_change_seconds{state="approved"}) > 900
        labels: {severity: ticket}
        annotations:
          summary: "An approved change on {{ $labels.cluster }} has not begun; it may be waiting behind a move of replicas"

      # In 30 minutes no step has ended, no partition has moved, and what is left to copy has not shrunk.
      # So a slow move is not stuck, but one whose throttle is below its topic's rate of writes is.
      # Keep the 30 minutes at several times the cluster's refresh, which is when sizes are read.
      - alert: TopicgateApplyingChangeStuck
        expr: |
          max by (cluster, change) (topicgate_applying_change_progress)
            <= max by (cluster, change) (topicgate_applying_change_progress offset 30m)
          unless
          max by (cluster, change) (max_over_time(topicgate_applying_change_remaining_bytes[5m]))
            < max by (cluster, change) (max_over_time(topicgate_applying_change_remaining_bytes[5m] offset 30m))
        for: 5m
        labels: {severity: page}
        annotations:
          summary: "{{ $labels.change }} on {{ $labels.cluster }} makes no progress; see GET /api/v1/changes/{{ $labels.change }}"

      - alert: TopicgateApprovalOverdue
        expr: max by (cluster) (topicgate_oldest_waiting_change_seconds{state="pending"}) > 2 * 86400
        labels: {severity: ticket}
        annotations:
          summary: "A change on {{ $labels.cluster }} has waited two days for approval"

      - alert: TopicgateWebhookFailing
        expr: max by (webhook) (topicgate_webhook_failures) > 0 and max by (webhook) (topicgate_webhook_backlog) > 0
        for: 15m
        labels: {severity: ticket}
        annotations:
          summary: "The webhook {{ $labels.webhook }} takes no events; GET /api/v1/webhooks has its last error"

      - alert: TopicgateInternalErrors
        expr: sum(rate(topicgate_http_requests_total{status="500"}[10m])) > 0
        labels: {severity: ticket}
        annotations:
          summary: Topicgate answers 500; its log has the cause
