{{- if .Values.prometheusRule.enabled }}
{{- $rules := .Files.Get "files/rules.yaml"
  | replace "http://localhost:9867" (trimSuffix "/" .Values.alerts.podtriageUrl)
  | replace "http://localhost:3000" (trimSuffix "/" .Values.alerts.grafanaUrl)
  | fromYaml }}
{{- range $rules.groups }}
{{- range $rule := .rules }}
{{- if hasKey $rule "for" }}
{{- with get $.Values.alerts.overrides $rule.alert }}
{{- $_ := set $rule "for" (.wait | default $rule.for) }}
{{- $_ := set $rule.labels "severity" (.severity | default $rule.labels.severity) }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "podtriage.metadata" . | nindent 2 }}
    {{- with .Values.prometheusRule.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  {{- toYaml $rules | nindent 2 }}
{{- end }}
