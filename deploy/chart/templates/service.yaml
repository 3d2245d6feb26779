apiVersion: v1
kind: Service
metadata:
  {{- include "podtriage.metadata" . | nindent 2 }}
spec:
  selector:
    {{- include "podtriage.selector" . | nindent 4 }}
  ports:
    - name: http
      port: 9867
      targetPort: http
