apiVersion: 1
providers:
  - name: Posecast
    type: file
    options: {path: /etc/grafana/dashboards}
