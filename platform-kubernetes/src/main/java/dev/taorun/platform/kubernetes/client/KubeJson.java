package dev.taorun.platform.kubernetes.client;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonPrimitive;
import dev.taorun.model.Value;
import io.kubernetes.client.openapi.JSON;
import java.time.OffsetDateTime;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * JSON for client-java's models. Its own mapper throws on any field that a newer server adds, and
 * takes long to load; a plain reflective one does neither.
 */
public final class KubeJson {
  static final Gson GSON =
      new GsonBuilder()
          .disableHtmlEscaping()
          .registerTypeAdapter(OffsetDateTime.class, new JSON.OffsetDateTimeTypeAdapter())
          .registerTypeAdapter(byte[].class, new JSON.ByteArrayAdapter())
          .create();

  /** Fields whose presence is their meaning. */
  private static final Set<String> KEPT_WHEN_EMPTY = Set.of("emptyDir");

  private KubeJson() {}

  public static <T> T parse(String json, Class<T> type) {
    return GSON.fromJson(json, type);
  }

  /** The model as it is sent: without the empty lists and maps with which models start. */
  public static JsonObject toTree(Object model) {
    JsonObject tree = GSON.toJsonTree(model).getAsJsonObject();
    prune(tree);
    return tree;
  }

  public static Value toValue(JsonElement json) {
    if (json instanceof JsonObject object) {
      Map<String, Value> entries = new LinkedHashMap<>();
      object.asMap().forEach((key, value) -> entries.put(key, toValue(value)));
      return new Value.Mapping(entries);
    }
    if (json instanceof JsonArray array) {
      return new Value.Sequence(array.asList().stream().map(KubeJson::toValue).toList());
    }
    if (json instanceof JsonPrimitive scalar && !scalar.isString()) {
      return new Value.Scalar(
          scalar.getAsString(), scalar.isBoolean() ? Value.Type.BOOLEAN : Value.Type.NUMBER);
    }
    return json.isJsonNull() ? Value.ofNull() : Value.of(json.getAsString());
  }

  /** Absent, null and empty are all the same in a reply. */
  public static <T> List<T> list(@Nullable List<T> items) {
    return items == null ? List.of() : items;
  }

  public static <T> Map<String, T> map(@Nullable Map<String, T> entries) {
    return entries == null ? Map.of() : entries;
  }

  private static void prune(JsonElement json) {
    if (json instanceof JsonArray array) {
      array.forEach(KubeJson::prune);
    } else if (json instanceof JsonObject object) {
      object.asMap().values().forEach(KubeJson::prune);
      object
          .entrySet()
          .removeIf(
              entry -> isEmpty(entry.getValue()) && !KEPT_WHEN_EMPTY.contains(entry.getKey()));
    }
  }

  private static boolean isEmpty(JsonElement json) {
    return (json instanceof JsonArray array && array.isEmpty())
        || (json instanceof JsonObject object && object.isEmpty());
  }
}
