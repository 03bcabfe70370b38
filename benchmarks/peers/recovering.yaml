# Training.java fills in the job's name. An evicted pod is replaced, and the other rank starts torchrun again.
apiVersion: v1
kind: Service
metadata: {name: NAME}
spec: {clusterIP: None, publishNotReadyAddresses: true, selector: {job-name: NAME}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: NAME}
spec:
  backoffLimit: 3
  podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget}]}]}
  completionMode: Indexed
  completions: 2
  parallelism: 2
  template:
    spec:
      restartPolicy: Never
      subdomain: NAME
      volumes: [{name: code, configMap: {name: code}}]
      containers:
        - name: main
          image: images.test/torch:1
          volumeMounts: [{name: code, mountPath: /code}]
          command:
            - bash
            - -c
            - |
              trap 'kill $!; wait; exit 143' TERM
              until torchrun --nnodes=2 --node-rank=$JOB_COMPLETION_INDEX --master-addr=NAME-0.NAME --master-port=29500 /code/steps.py & wait $!; do :; done
