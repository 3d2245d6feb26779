apiVersion: 1
providers:
  - name: podtriage
    options:
      path: /dashboards
