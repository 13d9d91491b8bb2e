# Cases for `promtool test rules`, which tests/scripts/monitoring runs.
rule_files: [../../packaging/monitoring/prometheus-rules.yml]
tests:
  - name: an engine that goes is missed, and a standby is no fault
    interval: 1m
    input_series:
      - {series: 'weir_last_reload_successful{instance="a"}', values: 1 1 1 stale}
      - {series: 'weir_last_reload_successful{instance="b"}', values: 1+0x10}
      - {series: 'weir_stage_running{instance="b",stage="s"}', values: 0+0x10}
      - {series: 'weir_stage_standby{instance="b",stage="s"}', values: 1+0x10}
      - {series: 'weir_stage_healthy{instance="b",stage="s"}', values: 1+0x10}
    promql_expr_test:
      - expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 10m
        exp_samples: [{labels: '{alertname="WeirEngineGone",instance="a"}', value: 1}]

  - name: only lasting trouble alerts
    interval: 1m
    input_series:
      - {series: 'weir_stage_healthy{instance="a",stage="brief"}', values: 1 1 0 0 1}
      - {series: 'weir_stage_healthy{instance="a",stage="stuck"}', values: 1 0 0 0 0}
    alert_rule_test:
      - alertname: WeirStageUnhealthy
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: critical, instance: a, stage: stuck}
            exp_annotations: {summary: The stage stuck at a keeps reconnecting or waiting.}

  - name: two engines that see the same dead letters raise one alert
    interval: 1m
    input_series:
      - {series: 'weir_alert_firing{instance="a",alert="dead_letter_growth",subject="q"}', values: 1 1}
      - {series: 'weir_alert_firing{instance="b",alert="dead_letter_growth",subject="q"}', values: 1 1}
    alert_rule_test:
      - alertname: WeirDeadLettersGrowing
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: warning, subject: q}
            exp_annotations: {summary: q is gaining dead letters.}

  - name: counts that were never there are not lost
    interval: 1m
    input_series:
      - {series: 'weir_counts_available{instance="never"}', values: 0+0x20}
      - {series: 'weir_counts_available{instance="lost"}', values: 1 0+0x20}
    promql_expr_test:
      - expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples: [{labels: '{alertname="WeirCountsLost",instance="lost"}', value: 1}]
