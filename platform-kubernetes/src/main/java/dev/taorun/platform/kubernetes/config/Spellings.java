package dev.taorun.platform.kubernetes.config;

import com.google.gson.JsonParseException;
import com.google.gson.TypeAdapter;
import com.google.gson.stream.JsonReader;
import com.google.gson.stream.JsonToken;
import com.google.gson.stream.JsonWriter;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Base64;
import java.util.Locale;

/** Reads the fields of a kubeconfig for which kubectl accepts several spellings. */
final class Spellings {
  private Spellings() {}

  /** A boolean of YAML 1.1, in which {@code yes} and {@code on} are true. */
  static final class Flag extends TypeAdapter<Boolean> {
    @Override
    public Boolean read(JsonReader in) throws IOException {
      if (in.peek() == JsonToken.NULL) {
        in.nextNull();
        return false;
      }
      String path = in.getPath();
      return switch (in.nextString().toLowerCase(Locale.ROOT)) {
        case "true", "yes", "y", "on" -> true;
        case "false", "no", "n", "off" -> false;
        default -> throw new JsonParseException("Expected true or false at path " + path);
      };
    }

    @Override
    public void write(JsonWriter out, Boolean value) throws IOException {
      out.value(value);
    }
  }

  /** Bytes in base64. Go also reads them from a list of numbers, as PowerShell writes an array. */
  static final class Data extends TypeAdapter<String> {
    @Override
    public String read(JsonReader in) throws IOException {
      if (in.peek() != JsonToken.BEGIN_ARRAY) {
        return in.nextString();
      }
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      in.beginArray();
      while (in.hasNext()) {
        bytes.write(in.nextInt());
      }
      in.endArray();
      return Base64.getEncoder().encodeToString(bytes.toByteArray());
    }

    @Override
    public void write(JsonWriter out, String value) throws IOException {
      out.value(value);
    }
  }
}
