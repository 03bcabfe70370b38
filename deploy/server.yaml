apiVersion: v1
kind: Namespace
metadata:
  name: taorun
  labels: {pod-security.kubernetes.io/enforce: restricted}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: taorun-server, namespace: taorun}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: taorun-history, namespace: taorun}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 5Gi}}
---
apiVersion: v1
kind: Service
metadata: {name: taorun-server, namespace: taorun}
spec:
  selector: {app.kubernetes.io/name: taorun-server}
  ports: [{name: http, port: 80, targetPort: http}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: taorun-server, namespace: taorun}
spec:
  # Only one node at a time can mount the history's volume, so the old pod must stop first.
  strategy: {type: Recreate}
  selector: {matchLabels: {app.kubernetes.io/name: taorun-server}}
  template:
    metadata:
      labels: {app.kubernetes.io/name: taorun-server}
    spec:
      serviceAccountName: taorun-server
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: server
          image: taorun
          command: [/opt/taorun/bin/taorun, serve, --host, 0.0.0.0]
          envFrom:
            - configMapRef: {name: taorun-settings}
          env:
            - {name: TAORUN_HOME, value: /var/lib/taorun}
            - {name: TAORUN_API_TOKENS, value: /etc/taorun/tokens.yaml}
            - {name: TAORUN_JAVA_OPTS, value: -Xmx256m -XX:+ExitOnOutOfMemoryError}
            - name: TAORUN_WEBHOOK_URL
              valueFrom: {secretKeyRef: {name: taorun-secrets, key: webhook-url, optional: true}}
          ports: [{name: http, containerPort: 8080}]
          startupProbe: {httpGet: {path: /healthz, port: http}, periodSeconds: 2, failureThreshold: 60}
          livenessProbe: {httpGet: {path: /healthz, port: http}, timeoutSeconds: 5}
          readinessProbe: {httpGet: {path: /readyz, port: http}, periodSeconds: 5, timeoutSeconds: 5}
          resources:
            requests: {cpu: 100m, memory: 640Mi}
            limits: {memory: 640Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: history, mountPath: /var/lib/taorun}
            - {name: tokens, mountPath: /etc/taorun, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: history, persistentVolumeClaim: {claimName: taorun-history}}
        - {name: tokens, secret: {secretName: taorun-secrets, items: [{key: tokens.yaml, path: tokens.yaml}]}}
        - {name: tmp, emptyDir: {}}
