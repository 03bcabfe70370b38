# FirstAllReduce.java fills in the job's name and its script.
apiVersion: v1
kind: Service
metadata: {name: NAME}
spec: {clusterIP: None, publishNotReadyAddresses: true, selector: {job-name: NAME}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: NAME}
spec:
  backoffLimit: 0
  completionMode: Indexed
  completions: 2
  parallelism: 2
  template:
    spec:
      restartPolicy: Never
      subdomain: NAME
      containers:
        - name: main
          image: images.test/torch:1
          env: [{name: TRAIN, value: "SCRIPT"}]
          command:
            - bash
            - -c
            - echo "$TRAIN" >/tmp/train.py; torchrun --nnodes=2 --node-rank=$JOB_COMPLETION_INDEX --master-addr=NAME-0.NAME --master-port=29500 /tmp/train.py
