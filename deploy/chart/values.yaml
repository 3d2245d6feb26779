image:
  # No image is published. Build the Dockerfile, and push it to a registry of yours.
  repository: podtriage
  # Defaults to the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# Two replicas give one alert, and keep watching when a node fails.
replicas: 1

# Watch only these namespaces, with a Role in each and nothing cluster-wide. Empty watches the cluster.
namespaces: []

# Read the end of failing containers' logs, to name the cause of a crash. This grants get on pods/log.
# No text from a log leaves the exporter: see docs/logs.md.
readLogs: false

# Labels to copy from a workload, or else its namespace, onto findings and alerts.
findingLabels: []

alerts:
  # If not empty, only these namespaces can reach critical.
  pagingNamespaces: []
  # A workload pages when it loses more than this share of its available replicas.
  lostShare: 0.5
  # How long a fix must hold.
  proof: 3m
  # By alert name. For example, PodtriageImagePullSlow: {wait: 10m, severity: info}
  overrides: {}
  # Where people reach podtriage's page and Grafana. Alerts link to those that are known. The first defaults to expose's address.
  podtriageUrl: ""
  grafanaUrl: ""

# Serves the page outside the cluster, through an Ingress or an HTTPRoute.
expose:
  host: ""
  scheme: https
  # password: podtriage asks for one, and does not start unless webConfigSecret has basic_auth_users.
  # proxy: your ingress controller or gateway signs people in. none: anyone who can reach the host sees the page.
  authentication: password
  ingress:
    enabled: false
    className: ""
    annotations: {}
    tlsSecret: ""
  httpRoute:
    enabled: false
    # For example, [{name: public, namespace: gateways, sectionName: https}]
    parentRefs: []

# The request covers 150,000 pods, and the limit their worst day. See docs/performance.md.
resources:
  requests:
    cpu: 50m
    memory: 192Mi
  limits:
    memory: 512Mi

# These two need the Prometheus Operator's CRDs.
serviceMonitor:
  enabled: false
  labels: {}
  interval: 15s
  # Merged into the endpoint. For example scheme, tlsConfig and basicAuth, to go with webConfigSecret.
  endpoint: {}
prometheusRule:
  enabled: false
  labels: {}

# ConfigMaps for Grafana's dashboard sidecar.
dashboards:
  enabled: false
  labels:
    grafana_dashboard: "1"

# Adds prometheus.io annotations to the pod, for a Prometheus without the Operator.
scrapeAnnotations: false

# Limits who can reach the metrics and the page. With no peers listed, only this namespace can.
networkPolicy:
  enabled: false
  from: []

# A Secret with an exporter-toolkit file under the key web-config.yaml, for TLS and authentication.
# Its other keys, such as certificates, are mounted beside it.
webConfigSecret: ""

rbac:
  create: true
serviceAccount:
  create: true
  # Defaults to the release's full name.
  name: ""

extraArgs: []
podAnnotations: {}
podLabels: {}
podSecurityContext:
  runAsNonRoot: true
  seccompProfile:
    type: RuntimeDefault
priorityClassName: ""
nodeSelector: {}
tolerations: []
affinity: {}
