groups:
  - name: posecast
    rules:
      # A target that has once answered as a shard or a proxy is remembered for as long as Prometheus lists it, whatever
      # its job is called.
      - record: posecast:target
        expr: >-
          up * 0 + 1 and (posecast_ready or haproxy_configured_shards or last_over_time(posecast:target[1d]))
      # A replaced pod has a new address and a missing pod has none, so shards are also counted. The labels tell one
      # Helm release from another, and may be absent.
      - record: posecast:ready_shards
        expr: sum by (namespace, app_kubernetes_io_instance) (posecast_ready)
      # This leaves out the moments in which a pod and its replacement are both counted.
      - record: posecast:steady_shards
        expr: min_over_time(posecast:ready_shards[10m])
      # The proxy knows how many shards there should be. Without a proxy, take the most that have run in the last week.
      - record: posecast:expected_shards
        expr: >-
          min by (namespace, app_kubernetes_io_instance) (haproxy_configured_shards)
          or max_over_time(posecast:steady_shards[1w])

      - alert: PosecastDown
        expr: up{job=~"posecast|posecast-proxy"} == 0 or (up == 0 and posecast:target) or posecast_ready == 0
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} is not serving, and its clients are waiting for it."
      - alert: PosecastDown
        expr: posecast:expected_shards - (posecast:ready_shards or posecast:expected_shards * 0) > 0
        for: 3m
        labels: {severity: critical, cause: too_few_shards}
        annotations:
          summary: "{{ $value }} of the shards are missing or not ready, and their worlds are waiting for them."
      - alert: PosecastStepHeld
        expr: posecast_held_worlds > 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "A world on {{ $labels.instance }} is frozen in a held step. Has its game server gone without FinishStep?"
      - alert: PosecastLateTicks
        expr: rate(posecast_late_ticks_total[5m]) / rate(posecast_tick_duration_seconds_count[5m]) > 0.01
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "Over 1% of the ticks on {{ $labels.instance }} are late. Move a world away."
      - alert: PosecastShedding
        expr: posecast_shedding_worlds > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "A world on {{ $labels.instance }} is giving up stream detail to stay on time."
      - alert: PosecastNotSaving
        expr: posecast_unsaved_worlds > 0
        for: 30s
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot write its state folder, so a restart would lose play. Is the disk full?"
      - alert: PosecastWorldStranded
        expr: posecast_stranded_worlds > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "A world on {{ $labels.instance }} could not be brought back, or is half moved. `posecast status` says why."
      - alert: PosecastRefusing
        expr: rate(posecast_refusals_total[5m]) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} keeps meeting its limit on {{ $labels.limit }}."
      - alert: PosecastNearlyFull
        expr: >-
          posecast_characters > 0.9 * posecast_max_characters
          or posecast_subscribers > 0.9 * posecast_max_subscribers
          or posecast_worlds > 0.9 * posecast_max_worlds
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} is within a tenth of a limit."
      # The proxy gives this metric too, for the certificate that it shows to clients.
      - alert: PosecastCertificateExpiring
        expr: (posecast_certificate_expiry_timestamp_seconds > 0) - time() < 14 * 86400
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The certificate of {{ $labels.instance }} expires within two weeks."
      - alert: PosecastBrokenCredentials
        expr: posecast_broken_credentials > 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "New TLS or token files on {{ $labels.instance }} cannot be used, and it would not start with them."
      - alert: PosecastBrokenAssets
        expr: posecast_broken_assets > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The asset files on {{ $labels.instance }} have errors, and it would not start with them."
