# Values for the podtriage chart. kube-prometheus-stack selects only objects labelled with its own release name.
serviceMonitor:
  enabled: true
  labels:
    release: kube-prometheus-stack
prometheusRule:
  enabled: true
  labels:
    release: kube-prometheus-stack
dashboards:
  enabled: true
