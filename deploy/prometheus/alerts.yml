groups:
  - name: posecast
    rules:
      - alert: PosecastDown
        # The last is for a pod that is gone, or is scraped under another job's name.
        expr: up{job="posecast"} == 0 or posecast_ready == 0 or (posecast_ready offset 10m unless posecast_ready)
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} is not serving, and its worlds are waiting for it."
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
