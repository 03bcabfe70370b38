# Data-parallel training on two "nodes" of this machine. It needs no cluster, GPU or Python.
name: quickstart
platform: local
num_nodes: 2
gpu_count: 0
workdir: quickstart
command: '"${JAVA_HOME:+$JAVA_HOME/bin/}java" Train.java'
