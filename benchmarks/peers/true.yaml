apiVersion: batch/v1
kind: Job
metadata: {generateName: peer-}
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      containers: [{name: main, image: images.test/base:1, command: ['true']}]
