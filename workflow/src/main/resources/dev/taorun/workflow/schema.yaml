sweep: &sweep
  description: Runs the job many times, with different values of some of its keys
  type: object
  additionalProperties: false
  required: [metric, parameters]
  properties:
    method: {enum: [grid, random, tpe]}
    trials: {type: integer, minimum: 1, maximum: 5000}
    parallel: {type: integer, minimum: 1, maximum: 256, default: 4}
    metric:
      type: object
      additionalProperties: false
      required: [name, goal]
      properties: {name: {type: string}, goal: {enum: [min, max]}}
    early_stop:
      type: object
      additionalProperties: false
      properties: {min_epochs: {type: integer, minimum: 1, default: 1}, factor: {type: integer, minimum: 2, default: 3}}
    seed: {type: integer}
    parameters:
      description: 'By job key: a list of values, or uniform, log_uniform or int with two bounds'
      type: object
      additionalProperties: {type: [array, object]}
steps:
  description: Jobs by name, each of which starts when those that it needs are complete
  type: object
  additionalProperties:
    type: object
    properties:
      after: {type: [array, string], description: Steps that must be complete first}
      sweep: *sweep
