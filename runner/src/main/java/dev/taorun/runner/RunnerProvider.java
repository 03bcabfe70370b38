package dev.taorun.runner;

import com.google.protobuf.CodedInputStream;
import de.siegmar.fastcsv.reader.CsvReader;
import dev.taorun.InvalidInputException;
import dev.taorun.TaorunException;
import dev.taorun.internal.protocol.RunnerProgram;
import dev.taorun.model.Problem;
import dev.taorun.spi.Authorities;
import dev.taorun.spi.Network;
import dev.taorun.spi.Proxies;
import java.util.List;

/** Tells core which classes to start. */
public final class RunnerProvider implements RunnerProgram {
  /** For {@link java.util.ServiceLoader}. */
  public RunnerProvider() {}

  @Override
  public Class<?> mainClass() {
    return RunnerMain.class;
  }

  @Override
  public List<Class<?>> essentials() {
    return List.of(RunnerMain.class, CodedInputStream.class, CsvReader.class);
  }

  @Override
  public Class<?> bootstrapClass() {
    return Bootstrap.class;
  }

  @Override
  public List<Class<?>> bootstrapLibrary() {
    return List.of(
        Network.class,
        Proxies.class,
        Authorities.class,
        InvalidInputException.class,
        TaorunException.class,
        Problem.class);
  }
}
