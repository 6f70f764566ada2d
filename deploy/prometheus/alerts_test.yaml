# Run with: promtool test rules deploy/prometheus/alerts_test.yaml
rule_files: [alerts.yaml]
evaluation_interval: 1m
tests:
  - interval: 1m
    input_series:
      # Stuck: a change with no move, a move that copies nothing, and one that writes outrun.
      - {series: 'topicgate_applying_change_progress{cluster="prod",change="waiting",instance="a"}', values: 3x120}
      - {series: 'topicgate_applying_change_progress{cluster="prod",change="waiting",instance="b"}', values: 3x120}
      - {series: 'topicgate_applying_change_progress{cluster="prod",change="stalled"}', values: 0x120}
      - {series: 'topicgate_applying_change_remaining_bytes{cluster="prod",change="stalled"}', values: 9000x120}
      - {series: 'topicgate_applying_change_progress{cluster="prod",change="outrun"}', values: 0x120}
      - {series: 'topicgate_applying_change_remaining_bytes{cluster="prod",change="outrun"}', values: 9000+10x120}
      # Also stuck: a move that copies nothing, of a topic that retention trims every five minutes.
      - {series: 'topicgate_applying_change_progress{cluster="prod",change="trimmed"}', values: 0x120}
      - {series: 'topicgate_applying_change_remaining_bytes{cluster="prod",change="trimmed"}', values: 9000+100x4 9000+100x4 9000+100x4 9000+100x4 9000+100x4 9000+100x4 9000+100x4 9000+100x4 9000+100x4 9000+100x4 9000+100x4 9000+100x4 9000+100x4 9000+100x4 9000+100x4 9000+100x4 9000+100x4 9000+100x4 9000+100x4 9000+100x4 9000+100x4 9000+100x4 9000+100x4 9000+100x4 9000+100x4}
      # Not stuck: one large partition under a throttle, whose first size is from before the move, and steps that end.
      - {series: 'topicgate_applying_change_progress{cluster="prod",change="throttled"}', values: 0x120}
      - {series: 'topicgate_applying_change_remaining_bytes{cluster="prod",change="throttled"}', values: 0 9000-10x119}
      - {series: 'topicgate_applying_change_progress{cluster="prod",change="stepping"}', values: 0+1x120}
    alert_rule_test:
      - {eval_time: 34m, alertname: TopicgateApplyingChangeStuck}
      - eval_time: 35m
        alertname: TopicgateApplyingChangeStuck
        exp_alerts: &stuck
          - exp_labels: {severity: page, cluster: prod, change: waiting}
            exp_annotations: {summary: waiting on prod makes no progress; see GET /api/v1/changes/waiting}
          - exp_labels: {severity: page, cluster: prod, change: stalled}
            exp_annotations: {summary: stalled on prod makes no progress; see GET /api/v1/changes/stalled}
          - exp_labels: {severity: page, cluster: prod, change: outrun}
            exp_annotations: {summary: outrun on prod makes no progress; see GET /api/v1/changes/outrun}
          - exp_labels: {severity: page, cluster: prod, change: trimmed}
            exp_annotations: {summary: trimmed on prod makes no progress; see GET /api/v1/changes/trimmed}
      - {eval_time: 2h, alertname: TopicgateApplyingChangeStuck, exp_alerts: *stuck}

  - interval: 1m
    input_series:
      # On prod a connector stays failed, and one replica cannot read Connect. On dev one is restarted in time, and no replica can.
      - {series: 'topicgate_failed_connectors{cluster="prod",instance="a"}', values: 1x20}
      - {series: 'topicgate_failed_connectors{cluster="prod",instance="b"}', values: 0x20}
      - {series: 'topicgate_unread_connect_clusters{cluster="prod",instance="a"}', values: 0x20}
      - {series: 'topicgate_unread_connect_clusters{cluster="prod",instance="b"}', values: 1x20}
      - {series: 'topicgate_failed_connectors{cluster="dev",instance="a"}', values: 1x3 0x16}
      - {series: 'topicgate_unread_connect_clusters{cluster="dev",instance="a"}', values: 0x4 1x15}
    alert_rule_test:
      - {eval_time: 4m, alertname: ConnectorFailed}
      - eval_time: 5m
        alertname: ConnectorFailed
        exp_alerts:
          - exp_labels: {severity: page, cluster: prod}
            exp_annotations: {summary: "A connector on prod has failed; see GET /api/v1/clusters/prod/findings?code=connector-failed"}
      - eval_time: 15m
        alertname: TopicgateConnectUnread
        exp_alerts:
          - exp_labels: {severity: ticket, cluster: dev}
            exp_annotations: {summary: "A Connect cluster of dev cannot be read; GET /api/v1/clusters/dev/connect-clusters says why"}
