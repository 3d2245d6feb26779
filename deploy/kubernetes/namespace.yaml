apiVersion: v1
kind: Namespace
metadata:
  name: podtriage
  labels:
    pod-security.kubernetes.io/enforce: restricted
