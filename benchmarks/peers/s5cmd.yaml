# PodTransfers.java fills in the words in capitals. The containers that run s5cmd have the limits of a runner.
apiVersion: batch/v1
kind: Job
metadata: {name: NAME}
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      volumes: [{name: data, emptyDir: {}}, {name: results, emptyDir: {}}, {name: store, secret: {secretName: store}}]
      initContainers:
        - &s5cmd
          name: fetch
          image: images.test/s5cmd:1
          resources: {limits: {memory: 512Mi}}
          envFrom: [{secretRef: {name: store}}]
          env:
            - {name: AWS_REGION, value: us-east-1}
            - {name: AWS_EC2_METADATA_DISABLED, value: "true"}
            - {name: SSL_CERT_FILE, value: /store/AUTHORITY}
          volumeMounts: &mounts
            - {name: data, mountPath: /data}
            - {name: results, mountPath: /results}
            - {name: store, mountPath: /store}
          command: [bash, -c, 'TIMEFORMAT="fetched %R %U %S"; time s5cmd --log error --endpoint-url $S3_ENDPOINT_URL SETTING "INPUT*" /data/']
        - name: work
          image: images.test/s5cmd:1
          volumeMounts: *mounts
          command: [bash, -c, 'WORK']
      containers:
        - <<: *s5cmd
          name: send
          command: [bash, -c, 'TIMEFORMAT="sent %R %U %S"; time s5cmd --log error --endpoint-url $S3_ENDPOINT_URL SETTING /results/ OUTPUT']
