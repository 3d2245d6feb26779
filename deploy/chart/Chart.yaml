apiVersion: v2
name: podtriage
description: Pages once per incident, with the root cause and the fix, when a pod is stuck or crashing.
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.29.0-0"
