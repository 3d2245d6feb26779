global:
  scrape_interval: 15s
rule_files: [/etc/prometheus/rules.yaml]
scrape_configs:
  - job_name: podtriage
    honor_labels: true
    static_configs:
      - targets: ["podtriage:9867"]
alerting:
  alertmanagers:
    - static_configs:
        - targets: ["alertmanager:9093"]
