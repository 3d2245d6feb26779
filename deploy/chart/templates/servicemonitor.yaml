{{- if .Values.serviceMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "podtriage.metadata" . | nindent 2 }}
    {{- with .Values.serviceMonitor.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  selector:
    matchLabels:
      {{- include "podtriage.selector" . | nindent 6 }}
  endpoints:
    {{- $endpoint := dict "port" "http" "honorLabels" true "interval" .Values.serviceMonitor.interval }}
    {{- list (merge $endpoint .Values.serviceMonitor.endpoint) | toYaml | nindent 4 }}
{{- end }}
