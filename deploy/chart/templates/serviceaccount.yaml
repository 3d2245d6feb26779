{{- if .Values.serviceAccount.create }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ include "podtriage.serviceAccount" . }}
  namespace: {{ .Release.Namespace }}
  labels:
    {{- include "podtriage.labels" . | nindent 4 }}
{{- end }}
