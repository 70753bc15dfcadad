# Prometheus alert rules for Corral. docs/monitoring.md describes the metrics.
# Every instance reports the same queues, servers and outbox, so those rules take the max over instances.
groups:
  - name: corral
    rules:
      - alert: CorralStoreDown
        expr: corral_store_up == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} cannot use its {{ $labels.store }} store"
          description: Run corral doctor with that instance's settings. It names the cause.

      - alert: CorralRedisFull
        expr: max without (instance) (corral_redis_full) == 1
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "The {{ $labels.role }} server is full, and refuses writes"
          description: Drain or delete a queue, or raise the memory limit.

      - alert: CorralRedisReadOnly
        expr: max without (instance) (corral_redis_read_only) == 1
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "The {{ $labels.role }} server takes no writes"
          description: The address leads to a replica, or the server cannot save to its disk.

      # The cache server is meant to be at its limit.
      - alert: CorralStateMemoryHigh
        expr: >-
          max without (instance) (
            corral_redis_used_memory_bytes{role="state"} / (corral_redis_max_memory_bytes{role="state"} > 0)
          ) > 0.8
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "The state server uses {{ $value | humanizePercentage }} of its memory limit"
          description: At the limit, sign-ins and new jobs are refused.

      - alert: CorralQueueStalled
        expr: >-
          max without (instance) (corral_queue_oldest_waiting_seconds) > 300
          unless max without (instance) (corral_queue_paused{queue!="(other)"}) == 1
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "A job in {{ $labels.queue }} has waited {{ $value | humanizeDuration }}"
          description: The queue has no worker, or too few.

      - alert: CorralJobsFailing
        expr: >-
          max without (instance) (
            rate(corral_queue_failed_total[10m])
            / (rate(corral_queue_failed_total[10m]) + rate(corral_queue_completed_total[10m]))
          ) > 0.1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "{{ $value | humanizePercentage }} of the attempts in {{ $labels.queue }} fail"
          description: The dashboard shows each failed job's error.

      # A cancelled job is dead too, and needs nobody's attention.
      - alert: CorralDeadJobs
        expr: >-
          max without (instance) (
            corral_queue_jobs{state="dead"} - ignoring (state) corral_queue_cancelled_jobs
          ) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "Jobs in {{ $labels.queue }} have failed for good: {{ $value }}"
          description: Retry or remove them, in the dashboard or with corral queues.

      - alert: CorralOutboxLagging
        expr: max without (instance) (corral_outbox_lag_seconds) > 60
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "A committed effect has waited {{ $value | humanizeDuration }} to reach Redis"
          description: GET /v1/outbox lists those that fail, with their errors.

      - alert: CorralLimiterWithoutRedis
        expr: sum without (instance) (rate(corral_limiter_fallbacks_total[5m])) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "The limiter {{ $labels.limiter }} decides without Redis"
          description: Its onOutage rule applies, and its shared limit does not.

      - alert: CorralServerErrors
        expr: >-
          sum without (instance, route, status) (rate(corral_http_request_duration_seconds_count{status=~"5.."}[5m]))
          / sum without (instance, route, status) (rate(corral_http_request_duration_seconds_count[5m])) > 0.05
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "{{ $value | humanizePercentage }} of requests get a 5xx reply"
          description: The log has each one's route and error code.
