$schema: https://json-schema.org/draft/2020-12/schema
title: A taorun job
type: object
additionalProperties: false
properties:
  name: {type: string, description: The start of the job's id}
  image: {type: string, description: The container image}
  command: {type: [string, array], items: &scalar {type: [string, number, boolean]}, description: 'Text for bash, or a list of arguments that no shell reads'}
  action: {type: string, description: "An action of TAO's skill bank, such as dino/train, in place of image and command"}
  spec: {type: object, description: "Laid over the action's template and spec_file, and written to {config_path}"}
  spec_file: {type: string, description: A YAML or JSON file that is laid over the action's template}
  spec_format: {enum: [yaml, toml, json], description: How the spec is written}
  parent: {type: string, description: An earlier job whose model this action starts from}
  gpu_count: {type: integer, minimum: 0, default: 1, description: GPUs per node}
  num_nodes: {type: integer, minimum: 1, maximum: 10000, default: 1, description: The number of nodes}
  cpu: {type: [string, number], description: 'Cores per node, such as 32 or 500m'}
  memory: {type: [string, integer], description: 'Memory per node, such as 200Gi'}
  disk: {type: [string, integer], description: 'Disk per node, such as 500Gi'}
  shm_size: {type: [string, integer], description: 'The size of /dev/shm, such as 16Gi'}
  timeout: {type: [string, integer], description: "The longest that the command may run in one attempt, such as 12h"}
  retries: {type: integer, minimum: 0, maximum: 100, default: 0, description: How often to start again after the loss of a pod or a node}
  resume_from: {type: [string, array], items: {type: string}, description: The results folders of earlier jobs whose outputs are restored first}
  restore: {enum: [merged, own, rank0], default: merged, description: Whose files each rank gets back in a retry or a resume}
  prune_outputs: {type: boolean, default: false, description: Delete from the store what the job has deleted}
  env_vars: {type: object, additionalProperties: *scalar, description: Variables for the job}
  secret_env: {type: [string, array], items: {type: string}, description: Names of secret variables whose values come from the submitter's environment}
  secrets: {type: object, additionalProperties: *scalar, description: Secret variables with their values}
  workdir: {type: string, description: A local folder that is shipped with the job}
  inputs: {type: object, additionalProperties: {type: string}, description: A map from a path in the job to a URI}
  outputs: {type: [string, array, object], items: {type: string}, additionalProperties: {type: [string, 'null']}, description: 'Paths to store, or a map from path to URI'}
  results_root: {type: string, description: The URI under which each job gets a folder}
  input_cache: {type: string, description: The URI of a folder in which jobs share downloaded inputs}
  keep_logs: {type: boolean, default: false, description: Store full logs although the job has no outputs}
  sync_interval: {type: [string, integer], default: 30s, description: How often changed outputs are uploaded}
  labels: {type: object, additionalProperties: *scalar, description: Labels to list jobs by}
  namespace: {type: string, description: The Kubernetes namespace}
  image_pull_secret: {type: string, description: The name of a pull secret in the namespace}
  node_selector: {type: object, additionalProperties: *scalar, description: Labels that the nodes must have}
  platform: {type: string, default: kubernetes, description: Where the job runs}
  launcher: {type: string, default: torchrun, description: 'What sets the rendezvous variables, or none'}
  options: {type: object, additionalProperties: false, description: One block per plugin}
