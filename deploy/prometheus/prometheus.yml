global:
  scrape_interval: 5s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: posecast
    static_configs:
      - targets: ["shard-0:7421", "shard-1:7421", "shard-2:7421"]
