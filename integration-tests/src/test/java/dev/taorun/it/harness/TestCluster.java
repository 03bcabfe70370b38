package dev.taorun.it.harness;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A real Kubernetes cluster with 16 counted GPUs and a real S3 server, started for the tests. */
public interface TestCluster extends AutoCloseable {
  /** What the tests' containers hold. */
  enum Image {
    /** Bash and small tools; no Python, no Java. */
    BASE,
    /** The same, run as a user other than root. */
    NONROOT,
    JRE,
    TORCH,
    /** PyTorch with Hugging Face's Accelerate. */
    ACCELERATE,
    /** Open MPI 4 with mpi4py. Like the next four, it has no ssh. */
    OPENMPI4,
    OPENMPI5,
    MPICH,
    /** Horovod with PyTorch, MPICH and Gloo. */
    HOROVOD,
    /** DeepSpeed with pdsh and Open MPI. */
    DEEPSPEED,
    TENSORFLOW
  }

  /** {@code KUBECONFIG} and the S3 variables. The bucket exists, and pods can reach it too. */
  Map<String, String> environment();

  /** The image's name. Builds it first if need be. */
  String image(Image image);

  /** Runs kubectl as the administrator, with this file as its standard input. */
  Run kubectl(Path input, List<String> arguments);

  @Override
  void close();
}
