"""Fits a line on all workers together, each of which has its own half of the data."""

import json
import os
import time

import tensorflow as tf

strategy = tf.distribute.MultiWorkerMirroredStrategy()
index = json.loads(os.environ["TF_CONFIG"])["task"]["index"]
with strategy.scope():
    slope = tf.Variable(0.0)
optimum = 2.0 + 2 * index


@tf.function
def step() -> None:
    def of_replica() -> tf.Tensor:
        with tf.GradientTape() as tape:
            loss = (slope - optimum) ** 2
        return tape.gradient(loss, slope)

    slope.assign_sub(0.25 * strategy.reduce("MEAN", strategy.run(of_replica), axis=None))


for _ in range(30):
    step()
attempt = os.environ["TAORUN_ATTEMPT"]
print(f"attempt {attempt}: worker {index} of {strategy.num_replicas_in_sync} has {slope.numpy():.2f}")
if attempt == os.environ.get("STAY_IN"):
    time.sleep(600)
