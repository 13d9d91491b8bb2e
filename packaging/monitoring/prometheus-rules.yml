# Alerts on the metrics of `weirctl run --metrics`. Name this file under rule_files in prometheus.yml.
# Those that read weir_alert_firing take their thresholds from [alerts] in the project file.
groups:
  - name: weir
    rules:
      - alert: WeirEngineGone
        expr: last_over_time(weir_last_reload_successful[1h]) unless weir_last_reload_successful
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "The engine at {{ $labels.instance }} has stopped answering."

      - alert: WeirStageUnhealthy
        expr: weir_stage_healthy == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "The stage {{ $labels.stage }} at {{ $labels.instance }} keeps reconnecting or waiting."

      - alert: WeirConsumerPausedItself
        expr: weir_alert_firing{alert="consumer_paused"}
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "The consumer {{ $labels.subject }} at {{ $labels.instance }} has paused itself. Is its backend down?"

      - alert: WeirStageLeftPaused
        expr: max by (job, stage) (weir_stage_paused) == 1
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "The stage {{ $labels.stage }} was paused over an hour ago."

      - alert: WeirDeadLettersGrowing
        expr: max by (job, subject) (weir_alert_firing{alert="dead_letter_growth"})
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.subject }} is gaining dead letters."

      - alert: WeirBacklog
        expr: max by (job, subject) (weir_alert_firing{alert="backlog"})
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Messages are piling up in {{ $labels.subject }}."

      - alert: WeirDeletionsHeld
        expr: max by (job, subject) (weir_alert_firing{alert="deletions_held"})
        labels: {severity: warning}
        annotations:
          summary: "Deletions of {{ $labels.subject }} wait for a decision."

      - alert: WeirDeletionsStuck
        expr: max by (job, subject) (weir_alert_firing{alert="deletions_stuck"})
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "The stage {{ $labels.subject }} cannot send its deletions."

      - alert: WeirFeedLate
        expr: max by (job, subject) (weir_alert_firing{alert="feed_late"})
        labels: {severity: warning}
        annotations:
          summary: "The feed {{ $labels.subject }} is late."

      - alert: WeirFeedSmall
        expr: max by (job, subject) (weir_alert_firing{alert="feed_small"})
        labels: {severity: warning}
        annotations:
          summary: "The feed {{ $labels.subject }} is small or was cut short."

      - alert: WeirDuplicateRateFell
        expr: max by (job, subject) (weir_alert_firing{alert="duplicate_rate_fall"})
        labels: {severity: warning}
        annotations:
          summary: "The duplicate rate of {{ $labels.subject }} has fallen."

      - alert: WeirReloadFailed
        expr: weir_last_reload_successful == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The engine at {{ $labels.instance }} runs an older project than its file, and may not start again."

      # Some brokers never give counts.
      - alert: WeirCountsLost
        expr: weir_counts_available == 0 and max_over_time(weir_counts_available[1d]) == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The engine at {{ $labels.instance }} cannot read the bus's counts, so it sees no backlog or dead letters."

      - alert: WeirControlMessagesIgnored
        expr: increase(weir_team_notes_ignored_total[15m]) > 10
        labels: {severity: info}
        annotations:
          summary: "The engine at {{ $labels.instance }} ignores control messages. Is a clock wrong?"
