# Runs the server in the namespace taorun, and its callers' jobs in taorun-jobs. See docs/hosting.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [server.yaml, rights.yaml]
images:
  - {name: taorun, newName: registry.example/taorun, newTag: 0.1.0}
configMapGenerator:
  - name: taorun-settings
    namespace: taorun
    # Add S3_ENDPOINT_URL, S3_BUCKET_NAME and TAORUN_RUNNER_IMAGE here as needed. The server needs no S3 keys.
    literals: [TAO_K8S_NAMESPACE=taorun-jobs]
