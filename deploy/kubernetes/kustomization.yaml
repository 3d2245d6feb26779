apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - namespace.yaml
  - podtriage.yaml
# No image is published. Name the one that you have built and pushed.
images:
  - name: podtriage
    newName: podtriage
