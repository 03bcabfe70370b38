import org.jspecify.annotations.NullMarked;

/** The {@code taorun} command. It only translates between a terminal and the facade. */
@NullMarked
module dev.taorun.cli {
  requires dev.taorun.core;
  requires dev.taorun.http;
  requires info.picocli;

  opens dev.taorun.cli to
      info.picocli;
}
