apiVersion: batch/v1
kind: Job
metadata:
  labels:
    team: vision
    app.kubernetes.io/managed-by: taorun
    taorun.dev/format-version: '1'
  name: live-pw67z
  namespace: default
spec:
  backoffLimit: 0
  template:
    metadata:
      annotations:
        linkerd.io/inject: disabled
      labels:
        app.kubernetes.io/managed-by: taorun
        sidecar.istio.io/inject: 'false'
        taorun.dev/format-version: '1'
        team: vision
    spec:
      containers:
      - command:
        - /bin/bash
        - -c
        - |
          _taorun_report=/dev/termination-log
          _taorun_kill_after=150
          _taorun_linger=0
          exec 2>/dev/null
          if _taorun_sleep=$$(command -v sleep); then
            _taorun_pause() { "$$_taorun_sleep" "$$1"; }
          else
            _taorun_pause() { read -rt "$$1" <> <(:) || :; }
          fi
          _taorun_exit() { exit "$$1"; }
          _taorun_on_stop() { :; }
          _taorun_on_signal() { :; }
          _taorun_on_beat() { :; }
          _taorun_conclude() { :; }
          _taorun_before_command() { :; }
          _taorun_after_command() { :; }
          _taorun_tell() {
            echo "taorun: $$2"
            echo "$$1: $$2" >>"$$_taorun_report"
            _taorun_reported+="$$1: $$2"$$'\n'
          }
          _taorun_fail() {
            _taorun_tell "$$2" "$$3"
            _taorun_exit "$$1"
          }
          _taorun_spawn() {
            set -m
            "$$@" &
            set +m
          }
          _taorun_after() {
            _taorun_pause "$$1"
            "$${@:2}"
          }
          _taorun_stop() {
            _taorun_woken=1
            [[ $$_taorun_cause ]] && return
            _taorun_cause=$$1
            [[ $$_taorun_group ]] || _taorun_exit 143
            kill -TERM -- "-$$_taorun_group"
            _taorun_on_stop
            _taorun_spawn _taorun_after "$$_taorun_kill_after" kill -KILL -- "-$$_taorun_group"
          }
          _taorun_end_children() {
            for _taorun_child in $$(jobs -p); do kill -KILL -- "-$$_taorun_child"; done
            disown -a
          }
          _taorun_supervise() {
            _taorun_spawn "$${@:2}"
            _taorun_group=$$!
            (($$1 == 0)) || _taorun_spawn _taorun_after "$$1" kill -VTALRM $$$$
            while _taorun_woken=; wait "$$_taorun_group"; _taorun_code=$$?; [[ $$_taorun_woken ]]; do :; done
            _taorun_patience=20
            [[ $$_taorun_cause ]] && _taorun_patience=$$((_taorun_kill_after * 20))
            while kill -0 -- "-$$_taorun_group" && ((_taorun_patience-- > 0)); do _taorun_pause 0.05; done
            kill -KILL -- "-$$_taorun_group"
            _taorun_group=
            _taorun_end_children
          }
          _taorun_find_host() {
            _taorun_peer_barrier
            until (: >"/dev/udp/$$1/9"); do _taorun_pause 0.5; done
          }
          _taorun_await_host() {
            _taorun_spawn _taorun_after 10 echo "taorun: waiting for every rank to start and for $$1 to resolve"
            _taorun_supervise "$$2" _taorun_find_host "$$1"
            [[ $$_taorun_cause == timeout ]] && _taorun_fail 1 PeerTimeout "$$3"
            [[ -z $$_taorun_cause ]] || _taorun_exit 143
          }
          _taorun_exec() { exec -- "$$@" 2>&1 7<&- 8>&- 9>&-; }
          _taorun_run() {
            _taorun_before_command
            _taorun_supervise "$$1" _taorun_exec "$${@:3}"
            _taorun_after_command
            [[ $$_taorun_cause == timeout ]] && _taorun_fail 124 Timeout "$$2"
            [[ $$_taorun_cause ]] && _taorun_pause "$$_taorun_linger"
            [[ $$_taorun_cause && $$_taorun_code == 0 ]] &&
              _taorun_fail 143 Stopped 'the command was told to stop, so its exit code 0 does not count as success'
            _taorun_exit "$$_taorun_code"
          }
          echo 'taorun: the log begins'
          _taorun_cause= _taorun_group=
          trap '_taorun_on_signal; _taorun_stop signal' TERM INT
          trap '_taorun_stop timeout' VTALRM
          trap _taorun_end_children EXIT
          export NODE_RANK="$${JOB_COMPLETION_INDEX:-0}"
          export PET_NODE_RANK="$${JOB_COMPLETION_INDEX:-0}"
          _taorun_run 0 '' "$$@"
        - taorun
        - /bin/bash
        - -c
        - --
        - echo alive; sleep 600
        env:
        - name: WORLD_SIZE
          value: '1'
        - name: NUM_GPU_PER_NODE
          value: '0'
        - name: NNODES
          value: '1'
        - name: NPROC_PER_NODE
          value: '1'
        - name: MASTER_ADDR
          value: '127.0.0.1'
        - name: MASTER_PORT
          value: '29500'
        - name: PET_NNODES
          value: '1'
        - name: PET_NPROC_PER_NODE
          value: '1'
        - name: PET_MASTER_ADDR
          value: '127.0.0.1'
        - name: PET_MASTER_PORT
          value: '29500'
        - name: TORCH_ELASTIC_SHUTDOWN_TIMEOUT
          value: '150'
        - name: TAO_JOB_ID
          value: live-pw67z
        - name: NVIDIA_VISIBLE_DEVICES
          value: void
        image: images.test/base:1
        name: main
        volumeMounts:
        - mountPath: /dev/shm
          name: taorun-shm
      enableServiceLinks: false
      restartPolicy: Never
      terminationGracePeriodSeconds: 300
      volumes:
      - emptyDir:
          medium: Memory
        name: taorun-shm
  ttlSecondsAfterFinished: 3600
