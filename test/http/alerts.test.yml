rule_files: [../../monitoring/alerts.yml]
tests:
  - interval: 1m
    input_series:
      - { series: 'corral_queue_oldest_waiting_seconds{instance="a",queue="mail"}', values: 600x10 }
      - { series: 'corral_queue_oldest_waiting_seconds{instance="b",queue="mail"}', values: 600x10 }
      - { series: 'corral_queue_oldest_waiting_seconds{instance="a",queue="held"}', values: 600x10 }
      - { series: 'corral_queue_paused{instance="a",queue="held"}', values: 1x10 }
      - { series: 'corral_redis_used_memory_bytes{instance="a",role="state"}', values: 100x20 }
      - { series: 'corral_redis_max_memory_bytes{instance="a",role="state"}', values: 0x20 }
    alert_rule_test:
      # Once however many instances report it, and not for a paused queue.
      - alertname: CorralQueueStalled
        eval_time: 6m
        exp_alerts:
          - exp_labels: { queue: mail, severity: warning }
            exp_annotations:
              summary: A job in mail has waited 10m 0s
              description: The queue has no worker, or too few.
      # A server without a limit is never near it.
      - alertname: CorralStateMemoryHigh
        eval_time: 15m
