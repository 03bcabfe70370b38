package dev.taorun.internal.protocol;

/**
 * The lines between which the wrapper has a rank's Python processes print their stacks, before it
 * stops them. Python heads each stack with "Fatal Python error", although nothing has crashed.
 */
public final class StackDump {
  public static final String BEGIN =
      "taorun: the stacks of the Python processes follow. None has crashed, whatever their headings say";
  public static final String END = "taorun: end of the stacks";

  private StackDump() {}
}
