# JOB and SCRIPT are filled in.
apiVersion: v1
kind: Service
metadata: {name: JOB}
spec: {clusterIP: None, publishNotReadyAddresses: true, selector: {job-name: JOB}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: JOB}
spec:
  backoffLimit: 0
  completionMode: Indexed
  completions: 2
  parallelism: 2
  template:
    spec:
      restartPolicy: Never
      subdomain: JOB
      containers:
        - name: main
          image: images.test/torch:1
          env: [{name: TRAIN, value: "SCRIPT"}]
          command:
            - bash
            - -c
            - echo "$TRAIN" >/tmp/train.py; torchrun --nnodes=2 --node-rank=$JOB_COMPLETION_INDEX --master-addr=JOB-0.JOB --master-port=29500 /tmp/train.py
