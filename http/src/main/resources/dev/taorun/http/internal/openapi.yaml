# Documents.java adds the schema Job. Tests check this file against the routes and their replies.
openapi: 3.1.0
info:
  title: taorun
  version: '1'
  description: Runs training containers as Kubernetes Jobs. Later releases may add routes, parameters and keys.
  license: {name: Apache-2.0, identifier: Apache-2.0}
security: [{token: []}]
paths:
  /v1/jobs:
    post:
      operationId: submit
      summary: Submit a job, a sweep or a pipeline
      parameters: &creating
        - {name: dry_run, in: query, schema: {type: boolean}, description: 'Answer with what would be created, and create nothing'}
        - {name: Idempotency-Key, in: header, schema: {type: string, maxLength: 255}, description: The same job with the same key is created once}
      requestBody: {required: true, content: &job {application/json: {schema: {$ref: '#/components/schemas/Job'}}, application/yaml: {schema: {$ref: '#/components/schemas/Job'}}}}
      responses: &created
        '200': {description: 'A dry run: the objects, with secrets masked', content: {application/json: {schema: {type: array, items: {type: object}}}}}
        '201':
          description: The job exists
          headers: {Location: {schema: {type: string}}}
          content: {application/json: {schema: {$ref: '#/components/schemas/Status'}}}
        default: {$ref: '#/components/responses/Problem'}
    get:
      operationId: list
      summary: List your jobs, newest first
      parameters:
        - {name: label, in: query, schema: {type: array, items: {type: string}}, description: KEY=VALUE; a job must have all}
        - {name: status, in: query, schema: {type: array, items: {$ref: '#/components/schemas/State'}}, description: A job must have one}
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 100}}
        - {name: after, in: query, schema: {type: string}, description: As the Link header gives it}
      responses:
        '200':
          description: One page
          headers: {Link: {schema: {type: string}, description: 'The next page, if there is one'}}
          content: {application/json: {schema: {type: array, items: {$ref: '#/components/schemas/Status'}}}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/jobs/{id}:
    parameters: &ofJob
      - {$ref: '#/components/parameters/Id'}
      - {$ref: '#/components/parameters/AccessKey'}
      - {$ref: '#/components/parameters/SecretKey'}
      - {$ref: '#/components/parameters/SessionToken'}
    get:
      operationId: status
      summary: Where the job stands, and why
      responses: &status
        '200': {description: The status, content: {application/json: {schema: {$ref: '#/components/schemas/Status'}}}}
        default: {$ref: '#/components/responses/Problem'}
    delete:
      operationId: delete
      summary: Forget an ended job, and delete its results if asked. A job that is live gets 400
      parameters: &deleting
        - {name: results, in: query, schema: {type: boolean}, description: "Also the job's own folder under the results root"}
      responses: &deletion
        '200': {description: 'What goes, and what stays', content: {application/json: {schema: {$ref: '#/components/schemas/Deletion'}}}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/jobs/{id}/deletion:
    parameters: *ofJob
    get: {operationId: deletion, summary: What deleting the job would remove, parameters: *deleting, responses: *deletion}
  /v1/jobs/{id}/job-file:
    parameters: *ofJob
    get:
      operationId: jobFile
      summary: The job as it was submitted. Its secrets appear only by name, under secret_env
      responses:
        '200': {description: 'JSON, or YAML if the Accept header names it', content: *job}
        default: {$ref: '#/components/responses/Problem'}
  /v1/jobs/{id}/logs:
    parameters: *ofJob
    get:
      operationId: logs
      summary: The log. Lines carry their rank when there are several
      parameters:
        - {name: tail, in: query, schema: {type: integer, minimum: 0}, description: Only the last lines of each rank}
        - {name: rank, in: query, schema: {type: integer, minimum: 0}}
        - {name: attempt, in: query, schema: {type: integer, minimum: 1}, description: By default the newest}
        - {name: follow, in: query, schema: {type: boolean}, description: Go on until the job has ended}
      responses:
        '200': {description: The log, content: {text/plain: {schema: {type: string}}}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/jobs/{id}/replicas:
    parameters: *ofJob
    get:
      operationId: replicas
      summary: Each rank
      responses:
        '200': {description: One entry per rank, content: {application/json: {schema: {type: array, items: {$ref: '#/components/schemas/Replica'}}}}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/jobs/{id}/failure-analysis:
    parameters: *ofJob
    get:
      operationId: failureAnalysis
      summary: Why the job died, or cannot get on
      responses:
        '200':
          description: Null for a job that is healthy, complete or canceled
          content: {application/json: {schema: {oneOf: [{$ref: '#/components/schemas/FailureAnalysis'}, {type: 'null'}]}}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/jobs/{id}/metrics:
    parameters: *ofJob
    get:
      operationId: metricsByEpoch
      summary: The figures of TAO's status file, by epoch
      responses:
        '200':
          description: One entry per epoch
          content:
            application/json:
              schema: {type: array, items: {type: object, required: [epoch, metrics], properties: {epoch: {type: integer}, metrics: {$ref: '#/components/schemas/Figures'}}}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/jobs/{id}/series:
    parameters: *ofJob
    get:
      operationId: series
      summary: The history of every metric, from any framework
      parameters:
        - {name: points, in: query, schema: {type: integer, minimum: 10}, description: The most points to give of one metric. By default all}
      responses:
        '200': {description: 'One entry per metric, sorted by name', content: {application/json: {schema: {type: array, items: {$ref: '#/components/schemas/Series'}}}}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/jobs/{id}/results:
    parameters: *ofJob
    get:
      operationId: results
      summary: The output files that are stored so far
      parameters:
        - &merge {name: merge, in: query, schema: {type: boolean}, description: "All ranks' files as one tree, as a resume would get them"}
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000}, description: 'The size of a page. Without it, every file is listed'}
        - {name: folder, in: query, schema: {type: string}, description: "With limit: only this folder's subfolders and then its files. The top one is /"}
        - {name: after, in: query, schema: {type: string}, description: As the Link header gives it}
      responses:
        '200':
          description: One entry per file. Subfolders appear only if a folder is asked for
          headers: {Link: {schema: {type: string}, description: 'The next page, if there is one'}}
          content: {application/json: {schema: {type: array, items: {oneOf: [{$ref: '#/components/schemas/Result'}, {$ref: '#/components/schemas/Folder'}]}}}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/jobs/{id}/results/{path}:
    parameters: *ofJob
    get:
      operationId: download
      summary: One result, or the file that a link among them points to
      parameters:
        - {name: path, in: path, required: true, schema: {type: string}, description: 'As the list gives it, percent-encoded but for its slashes'}
        - *merge
        - {name: Range, in: header, schema: {type: string}, description: bytes=FIRST- or bytes=FIRST-LAST}
      responses:
        '200': {description: The file, content: {application/octet-stream: {}}}
        '206': {description: The range, content: {application/octet-stream: {}}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/jobs/{id}/cancel:
    parameters: *ofJob
    post: {operationId: cancel, summary: Stop the job. One that has ended is left as it is, responses: *status}
  /v1/jobs/{id}/resume:
    parameters: *ofJob
    post:
      operationId: resume
      summary: Submit a job that starts from this ended one's outputs
      parameters: *creating
      requestBody: &changes {description: 'Keys to change, and the secrets and the env_vars that look like secrets, which were not stored', content: *job}
      responses: *created
  /v1/jobs/{id}/rerun:
    parameters: *ofJob
    post: {operationId: rerun, summary: Submit the same job afresh, parameters: *creating, requestBody: *changes, responses: *created}
  /v1/caller:
    get:
      operationId: caller
      summary: Whose token this is
      responses:
        '200': {description: The caller, content: {application/json: {schema: {type: object, required: [user], properties: {user: {type: string}}}}}}
        default: {$ref: '#/components/responses/Problem'}
  /metrics:
    get:
      operationId: serverMetrics
      summary: The server's figures, for Prometheus
      responses: &text
        '200': {description: Text, content: {text/plain: {schema: {type: string}}}}
        default: {$ref: '#/components/responses/Problem'}
  /healthz:
    get: {operationId: health, summary: Whether the server runs, security: [], responses: *text}
  /readyz:
    get: {operationId: readiness, summary: Whether it can see every namespace and is not stopping, security: [], responses: *text}
  /openapi.json:
    get:
      operationId: description
      summary: This description
      security: []
      responses:
        '200': {description: OpenAPI 3.1, content: {application/json: {schema: {type: object}}}}
        default: {$ref: '#/components/responses/Problem'}
components:
  securitySchemes:
    token: {type: http, scheme: bearer}
  parameters:
    Id: {name: id, in: path, required: true, schema: {type: string}}
    AccessKey: {name: Taorun-Access-Key, in: header, schema: {type: string}, description: For the results of a job that is gone from the cluster}
    SecretKey: {name: Taorun-Secret-Key, in: header, schema: {type: string}}
    SessionToken: {name: Taorun-Session-Token, in: header, schema: {type: string}, description: With temporary keys}
  responses:
    Problem:
      description: >-
        400 bad input; 401 no valid token; 403 not allowed, or your own keys are needed; 404 no such job of yours;
        409 the cluster or the store refused; 413 the body is too large; 416 no such range; 422 the key was used for another job;
        429 too many requests or streams; 500 a fault; 503 the cluster or the store cannot be reached, or the server is stopping
      content: {application/problem+json: {schema: {$ref: '#/components/schemas/Problem'}}}
  schemas:
    State: {enum: [Pending, Running, Complete, Error, Canceled, Unknown]}
    Figures: {type: object, additionalProperties: {type: [number, 'null']}}
    Status:
      type: object
      required: [job_id, status, message]
      properties:
        job_id: {type: string}
        status: {$ref: '#/components/schemas/State'}
        message: {type: string}
        nodes: {type: integer}
        attempt: {type: integer}
        lost_attempts: {type: array, items: {type: object, required: [attempt, message], properties: {attempt: {type: integer}, message: {type: string}}}}
        labels: {type: object, additionalProperties: {type: string}}
        created_at: {type: string, format: date-time}
        started_at: {type: string, format: date-time}
        finished_at: {type: string, format: date-time}
        results_dir: {type: string}
        progress: {type: object, required: [epoch], properties: {epoch: {type: integer}, max_epoch: {type: [integer, 'null']}, eta_seconds: {type: [integer, 'null']}}}
        metrics: {$ref: '#/components/schemas/Figures'}
        driven: {type: boolean, description: Whether some process is starting the members of a sweep or a pipeline}
        members: {type: array, items: {$ref: '#/components/schemas/Member'}}
        best: {oneOf: [{$ref: '#/components/schemas/Member'}, {type: 'null'}]}
    Member:
      type: object
      required: [job_id, status, message, metrics]
      properties:
        job_id: {type: string}
        status: {$ref: '#/components/schemas/State'}
        message: {type: string}
        metrics: {$ref: '#/components/schemas/Figures'}
        step: {type: string}
        parameters: {type: object, additionalProperties: true}
        value: {type: [number, 'null'], description: A trial's best value of the sweep's metric}
    Replica:
      type: object
      required: [rank, name, status]
      properties:
        rank: {type: integer}
        name: {type: string}
        status:
          type: object
          required: [phase, node, readiness_issue]
          properties:
            phase: {enum: [Pending, Running, Succeeded, Failed, Unknown]}
            node: {type: [string, 'null']}
            readiness_issue: {type: [object, 'null'], required: [reason, message], properties: {reason: {type: string}, message: {type: string}}}
    FailureAnalysis:
      type: object
      required: [err_class, suggestion, job_failure_by_node_event, root_cause_rank, evidence]
      properties:
        err_class: {enum: [ERR_PROGRAM, ERR_INFRA]}
        suggestion: {type: string}
        job_failure_by_node_event: {type: array, items: {type: object, required: [node_event_name, message], properties: {node_event_name: {type: string}, message: {type: string}}}}
        root_cause_rank: {type: [integer, 'null']}
        evidence: {type: array, items: {type: object, required: [rank, line], properties: {rank: {type: integer}, line: {type: string}}}}
    Result:
      type: object
      required: [path, uri, size, checkpoint, deleted]
      properties: {path: {type: string}, uri: {type: string}, size: {type: integer}, checkpoint: {type: boolean}, deleted: {type: boolean}}
    Folder:
      type: object
      required: [path, files, size]
      properties:
        path: {type: string, description: It ends with a slash}
        files: {type: integer, description: With those of its subfolders}
        size: {type: integer}
    Series:
      type: object
      required: [name, thinned, points]
      properties:
        name: {type: string}
        thinned: {type: boolean, description: Whether points were left out}
        points:
          type: array
          items:
            type: object
            required: [step, epoch, value]
            properties: {step: {type: [integer, 'null']}, epoch: {type: [integer, 'null']}, value: {type: [number, 'null'], description: Null for NaN or infinity}}
    Deletion:
      type: object
      required: [job_id, results_dir, files, bytes, kept]
      properties:
        job_id: {type: string}
        results_dir: {type: [string, 'null'], description: The folder that is deleted}
        files: {type: integer, description: 'In that folder, with the stored logs and records'}
        bytes: {type: integer}
        kept: {type: array, items: {type: string}, description: Where the job stored things that stay}
    Problem:
      type: object
      required: [type, title, status, detail, errors]
      properties:
        type: {type: string}
        title: {type: string}
        status: {type: integer}
        detail: {type: string}
        errors:
          type: array
          items:
            type: object
            required: [field, message]
            properties:
              field: {type: string, description: The dotted path of a job key or the name of a parameter}
              message: {type: string}
              line: {type: integer, description: "The line of the request's body, if it is known"}
