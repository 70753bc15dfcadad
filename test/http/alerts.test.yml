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
      - { series: 'corral_queue_jobs{instance="a",queue="mail",state="dead"}', values: 3x20 }
      - { series: 'corral_queue_cancelled_jobs{instance="a",queue="mail"}', values: 1x20 }
      - { series: 'corral_queue_jobs{instance="a",queue="held",state="dead"}', values: 5x20 }
      - { series: 'corral_queue_cancelled_jobs{instance="a",queue="held"}', values: 5x20 }
      - { series: 'corral_queue_failed_total{instance="a",queue="mail"}', values: 0+1x20 }
      - { series: 'corral_queue_completed_total{instance="a",queue="mail"}', values: 0+3x20 }
    alert_rule_test:
      # Not for cancelled jobs.
      - alertname: CorralDeadJobs
        eval_time: 16m
        exp_alerts:
          - exp_labels: { queue: mail, severity: warning }
            exp_annotations:
              summary: "Jobs in mail have failed for good: 2"
              description: Retry or remove them, in the dashboard or with corral queues.
      - alertname: CorralJobsFailing
        eval_time: 16m
        exp_alerts:
          - exp_labels: { queue: mail, severity: warning }
            exp_annotations:
              summary: 25% of the attempts in mail fail
              description: The dashboard shows each failed job's error.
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
