import org.jspecify.annotations.NullMarked;

/** TensorFlow's TF_CONFIG. */
@NullMarked
module dev.taorun.launcher.tensorflow {
  requires dev.taorun.core;

  provides dev.taorun.spi.DistributedLauncher with
      dev.taorun.launcher.tensorflow.TensorflowLauncher;
}
