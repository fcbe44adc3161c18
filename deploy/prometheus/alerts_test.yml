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
      - {series: 'posecast_held_worlds{instance="well"}', values: 0x28 1 0x10}
      - {series: 'posecast_held_worlds{instance="sick"}', values: 1x40}
    promql_expr_test:
      - expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="PosecastDown", instance="sick"}', value: 1}
          - {labels: '{alertname="PosecastStepHeld", instance="sick"}', value: 1}
          - {labels: '{alertname="PosecastLateTicks", instance="sick"}', value: 1}
          - {labels: '{alertname="PosecastShedding", instance="sick"}', value: 1}
          - {labels: '{alertname="PosecastNotSaving", instance="sick"}', value: 1}
          - {labels: '{alertname="PosecastWorldStranded", instance="sick"}', value: 1}
          - {labels: '{alertname="PosecastRefusing", instance="sick"}', value: 1}
          - {labels: '{alertname="PosecastNearlyFull", instance="sick"}', value: 1}
          - {labels: '{alertname="PosecastCertificateExpiring", instance="sick"}', value: 1}
          - {labels: '{alertname="PosecastBrokenAssets", instance="sick"}', value: 1}
          - {labels: '{alertname="PosecastBrokenCredentials", instance="sick"}', value: 1}

  - name: A pod that is replaced within two minutes is no outage, and nor is one that overlaps its replacement.
    interval: 1m
    input_series:
      - {series: 'haproxy_configured_shards{namespace="a"}', values: 2x90}
      - {series: 'posecast_ready{namespace="a", instance="stays"}', values: 1x90}
      - {series: 'posecast_ready{namespace="a", instance="old"}', values: 1x19 0 stale}
      - {series: 'up{namespace="a", instance="old", job="posecast"}', values: 1x20 0 stale}
      - {series: 'posecast_ready{namespace="a", instance="new"}', values: _x21 0 1x70}
      - {series: 'posecast_ready{namespace="no-proxy", instance="first"}', values: 1x19 stale}
      - {series: 'posecast_ready{namespace="no-proxy", instance="second"}', values: _x22 1x20}
      - {series: 'posecast_ready{namespace="no-proxy", instance="third"}', values: _x42 1x50}
    promql_expr_test:
      - expr: count_over_time(ALERTS{alertstate="firing"}[90m])
        eval_time: 90m
        exp_samples: []

  - name: A pod that is gone is an outage until it is back, and another release does not make up for it.
    interval: 1m
    input_series:
      - {series: 'haproxy_configured_shards{namespace="a"}', values: 2x700}
      - {series: 'posecast_ready{namespace="a", instance="stays"}', values: 1x700}
      - {series: 'posecast_ready{namespace="a", instance="old"}', values: 1x19 stale}
      - {series: 'posecast_ready{namespace="a", instance="new"}', values: _x620 1x80}
      - {series: 'posecast_ready{namespace="no-proxy", instance="old"}', values: 1x19 stale}
      - {series: 'posecast_ready{namespace="no-proxy", instance="new"}', values: _x620 1x80}
      - {series: 'haproxy_configured_shards{namespace="never-started"}', values: 1x700}
      - {series: 'posecast_ready{namespace="never-started", instance="new"}', values: _x620 1x80}
    promql_expr_test:
      # The minutes for which it fired: all but the first three of each outage.
      - expr: sum by (namespace) (count_over_time(ALERTS{alertname="PosecastDown", alertstate="firing"}[1d]))
        eval_time: 700m
        exp_samples:
          - {labels: '{namespace="a"}', value: 597}
          - {labels: '{namespace="no-proxy"}', value: 597}
          - {labels: '{namespace="never-started"}', value: 617}

  - name: A shard or a proxy that does not answer is down for days, under any job's name. Other programs are not ours.
    interval: 1m
    input_series:
      - {series: 'up{job="pods", instance="shard"}', values: 1x9 0x3000}
      - {series: 'posecast_ready{job="pods", instance="shard"}', values: 1x9 stale}
      - {series: 'up{job="pods", instance="proxy"}', values: 1x9 0x3000}
      - {series: 'haproxy_configured_shards{job="pods", instance="proxy"}', values: 1x9 stale}
      - {series: 'up{job="pods", instance="other"}', values: 1x9 0x3000}
      - {series: 'up{job="posecast", instance="never-seen"}', values: 0x3000}
    promql_expr_test:
      - expr: count by (instance) (ALERTS{alertname="PosecastDown", alertstate="firing", cause=""})
        eval_time: 3000m
        exp_samples:
          - {labels: '{instance="shard"}', value: 1}
          - {labels: '{instance="proxy"}', value: 1}
          - {labels: '{instance="never-seen"}', value: 1}

  - name: A shard that is taken out of the proxy is not missed.
    interval: 1m
    input_series:
      - {series: haproxy_configured_shards, values: 2x29 1x30}
      - {series: 'posecast_ready{instance="stays"}', values: 1x60}
      - {series: 'posecast_ready{instance="removed"}', values: 1x29 stale}
    promql_expr_test:
      - expr: count_over_time(ALERTS{alertstate="firing"}[60m])
        eval_time: 60m
        exp_samples: []
