# Rendered from ../chart by `make manifests`. Do not edit.
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: podtriage
  namespace: podtriage
  labels:
    app.kubernetes.io/name: podtriage
    app.kubernetes.io/instance: podtriage
    app.kubernetes.io/version: "0.1.0"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: podtriage-podtriage
  labels:
    app.kubernetes.io/name: podtriage
    app.kubernetes.io/instance: podtriage
    app.kubernetes.io/version: "0.1.0"
rules:
  - apiGroups:
    - ""
    resources:
    - pods
    - events
    - persistentvolumeclaims
    - resourcequotas
    - limitranges
    - replicationcontrollers
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - apps
    resources:
    - deployments
    - replicasets
    - statefulsets
    - daemonsets
    - controllerrevisions
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - batch
    resources:
    - jobs
    - cronjobs
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - ""
    resources:
    - services
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - networking.k8s.io
    resources:
    - networkpolicies
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - autoscaling
    resources:
    - horizontalpodautoscalers
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - policy
    resources:
    - poddisruptionbudgets
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - ""
    resources:
    - nodes
    - namespaces
    - persistentvolumes
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - storage.k8s.io
    resources:
    - storageclasses
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - metrics.k8s.io
    resources:
    - nodes
    verbs:
    - get
    - list
    - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: podtriage-podtriage
  labels:
    app.kubernetes.io/name: podtriage
    app.kubernetes.io/instance: podtriage
    app.kubernetes.io/version: "0.1.0"
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: podtriage-podtriage
subjects:
  - kind: ServiceAccount
    name: podtriage
    namespace: podtriage
---
apiVersion: v1
kind: Service
metadata:
  name: podtriage
  namespace: podtriage
  labels:
    app.kubernetes.io/name: podtriage
    app.kubernetes.io/instance: podtriage
    app.kubernetes.io/version: "0.1.0"
spec:
  selector:
    app.kubernetes.io/name: podtriage
    app.kubernetes.io/instance: podtriage
  ports:
    - name: http
      port: 9867
      targetPort: http
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: podtriage
  namespace: podtriage
  labels:
    app.kubernetes.io/name: podtriage
    app.kubernetes.io/instance: podtriage
    app.kubernetes.io/version: "0.1.0"
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: podtriage
      app.kubernetes.io/instance: podtriage
  template:
    metadata:
      labels:
        app.kubernetes.io/name: podtriage
        app.kubernetes.io/instance: podtriage
      annotations:
        prometheus.io/port: "9867"
        prometheus.io/scrape: "true"
    spec:
      serviceAccountName: podtriage
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: podtriage
              app.kubernetes.io/instance: podtriage
      containers:
        - name: podtriage
          image: "podtriage:0.1.0"
          imagePullPolicy: IfNotPresent
          args:
            - serve
            - --alert.proof=3m
            - --alert.lost-share=0.5
          ports:
            - name: http
              containerPort: 9867
          livenessProbe:
            httpGet:
              path: /-/healthy
              port: http
            timeoutSeconds: 5
          readinessProbe:
            httpGet:
              path: /-/ready
              port: http
            timeoutSeconds: 5
          resources:
            limits:
              memory: 512Mi
            requests:
              cpu: 50m
              memory: 192Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
