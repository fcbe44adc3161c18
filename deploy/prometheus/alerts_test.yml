# For `promtool test rules`: each alert fires for the sick server, and not for the well one.
rule_files: [alerts.yml]

tests:
  - interval: 1m
    input_series:
      - {series: 'posecast_ready{instance="well"}', values: 1x40}
      - {series: 'posecast_ready{instance="sick"}', values: 0x40}
      - {series: 'posecast_late_ticks_total{instance="well"}', values: 0+9x40}
      - {series: 'posecast_late_ticks_total{instance="sick"}', values: 0+36x40}
      - {series: 'posecast_tick_duration_seconds_count{instance="well"}', values: 0+1800x40}
      - {series: 'posecast_tick_duration_seconds_count{instance="sick"}', values: 0+1800x40}
      - {series: 'posecast_shedding_worlds{instance="well"}', values: 0x40}
      - {series: 'posecast_shedding_worlds{instance="sick"}', values: 1x40}
      - {series: 'posecast_unsaved_worlds{instance="well"}', values: 0x40}
      - {series: 'posecast_unsaved_worlds{instance="sick"}', values: 1x40}
      - {series: 'posecast_stranded_worlds{instance="well"}', values: 0x40}
      - {series: 'posecast_stranded_worlds{instance="sick"}', values: 1x40}
      - {series: 'posecast_refusals_total{instance="well", limit="worlds"}', values: 3x40}
      - {series: 'posecast_refusals_total{instance="sick", limit="worlds"}', values: 0+1x40}
      - {series: 'posecast_subscribers{instance="well"}', values: 89x40}
      - {series: 'posecast_subscribers{instance="sick"}', values: 91x40}
      - {series: 'posecast_max_subscribers{instance="well"}', values: 100x40}
      - {series: 'posecast_max_subscribers{instance="sick"}', values: 100x40}
      - {series: 'posecast_certificate_expiry_timestamp_seconds{instance="well"}', values: 0x40}
      - {series: 'posecast_certificate_expiry_timestamp_seconds{instance="sick"}', values: 864000x40}
      - {series: 'posecast_broken_credentials{instance="well"}', values: 0x40}
      - {series: 'posecast_broken_credentials{instance="sick"}', values: 1x40}
      - {series: 'posecast_broken_assets{instance="well"}', values: 0x40}
      - {series: 'posecast_broken_assets{instance="sick"}', values: 1x40}
    promql_expr_test:
      - expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="PosecastDown", instance="sick"}', value: 1}
          - {labels: '{alertname="PosecastLateTicks", instance="sick"}', value: 1}
          - {labels: '{alertname="PosecastShedding", instance="sick"}', value: 1}
          - {labels: '{alertname="PosecastNotSaving", instance="sick"}', value: 1}
          - {labels: '{alertname="PosecastWorldStranded", instance="sick"}', value: 1}
          - {labels: '{alertname="PosecastRefusing", instance="sick"}', value: 1}
          - {labels: '{alertname="PosecastNearlyFull", instance="sick"}', value: 1}
          - {labels: '{alertname="PosecastCertificateExpiring", instance="sick"}', value: 1}
          - {labels: '{alertname="PosecastBrokenAssets", instance="sick"}', value: 1}
          - {labels: '{alertname="PosecastBrokenCredentials", instance="sick"}', value: 1}
