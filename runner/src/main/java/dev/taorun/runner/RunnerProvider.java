package dev.taorun.runner;

import dev.taorun.internal.protocol.RunnerProgram;

/** Tells core which classes to start. */
public final class RunnerProvider implements RunnerProgram {
  /** For {@link java.util.ServiceLoader}. */
  public RunnerProvider() {}

  @Override
  public Class<?> mainClass() {
    return RunnerMain.class;
  }

  @Override
  public Class<?> bootstrapClass() {
    return Bootstrap.class;
  }
}
