# Jobs get their own namespace, so that they cannot reach the server's token file or its service account.
apiVersion: v1
kind: Namespace
metadata:
  name: taorun-jobs
---
# This role grants nothing until it is bound. Bind it in each namespace that the token file names.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: taorun-server-jobs}
rules:
  - {apiGroups: [batch], resources: [jobs], verbs: [create, get, list, watch, patch, delete]}
  - {apiGroups: [""], resources: [pods], verbs: [get, list, watch]}
  - {apiGroups: [""], resources: [pods/log, persistentvolumeclaims], verbs: [get]}
  - {apiGroups: [""], resources: [events], verbs: [list]}
  - {apiGroups: [""], resources: [services], verbs: [create]}
  - {apiGroups: [""], resources: [configmaps, secrets], verbs: [create, get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: taorun-server, namespace: taorun-jobs}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: taorun-server-jobs}
subjects: [{kind: ServiceAccount, name: taorun-server, namespace: taorun}]
---
# Lets the server refuse a job that could never fit on the nodes. Without this role, it skips that check.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: taorun-server-nodes}
rules:
  - {apiGroups: [""], resources: [nodes], verbs: [list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: taorun-server-nodes}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: taorun-server-nodes}
subjects: [{kind: ServiceAccount, name: taorun-server, namespace: taorun}]
