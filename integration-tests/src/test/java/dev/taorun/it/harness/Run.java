package dev.taorun.it.harness;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.util.List;

/** A finished process. */
public record Run(int exitCode, String out, String err) {
  private static final ObjectMapper JSON = new ObjectMapper();

  /** Asserts the exit code, showing all output if it is another. */
  public Run exits(int expected) {
    assertThat(exitCode).as("exit code%nout: %s%nerr: %s", end(out), end(err)).isEqualTo(expected);
    return this;
  }

  public Run ok() {
    return exits(0);
  }

  public List<String> lines() {
    return out.lines().toList();
  }

  /** Returns the output without taorun's own lines, some of which appear only on a slow machine. */
  public List<String> commandLines() {
    return out.lines().filter(line -> !line.matches("(\\[rank \\d+] )?taorun: .*")).toList();
  }

  public JsonNode json() {
    try {
      return JSON.readTree(out);
    } catch (IOException e) {
      throw new AssertionError("not JSON: " + out + err, e);
    }
  }

  private static String end(String text) {
    return text.substring(Math.max(0, text.length() - 5000));
  }
}
