global:
  scrape_interval: 5s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: posecast
    static_configs:
      - targets: ["shard-0:7421", "shard-1:7421", "shard-2:7421"]

  # This is the port that clients use, so that the expiry is that of the certificate which they are shown.
  - job_name: posecast-proxy
    scheme: https
    # The certificate must be read even once it has expired. Nothing secret is sent.
    tls_config: {insecure_skip_verify: true}
    # HTTP/2 would keep one connection, and with it an old certificate.
    enable_http2: false
    static_configs:
      - targets: ["haproxy:7420"]
