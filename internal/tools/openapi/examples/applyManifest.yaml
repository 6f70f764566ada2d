topics:
  - name: example.invoices
    partitions: 6
    configs:
      retention.ms: 30d
  - name: example.customers
    partitions: 3
    configs:
      cleanup.policy: compact
