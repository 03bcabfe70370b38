package dev.taorun.platform.kubernetes.json;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonNull;
import com.google.gson.JsonObject;
import com.google.gson.JsonPrimitive;
import dev.taorun.model.Value;
import io.kubernetes.client.openapi.JSON;
import java.io.Reader;
import java.time.OffsetDateTime;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes client-java's models as JSON. client-java's own mapper throws on any field that
 * a newer server adds, and is slow to load. This plain reflective mapper has neither problem.
 */
public final class KubeJson {
  private static final Gson GSON =
      new GsonBuilder()
          .disableHtmlEscaping()
          .registerTypeAdapterFactory(new LazyAdapters())
          .registerTypeAdapter(OffsetDateTime.class, new JSON.OffsetDateTimeTypeAdapter())
          .registerTypeAdapter(byte[].class, new JSON.ByteArrayAdapter())
          .create();

  /** Fields that must be sent even when empty, because their presence alone has a meaning. */
  private static final Set<String> KEPT_WHEN_EMPTY =
      Set.of("emptyDir", "labelSelector", "namespaceSelector");

  private KubeJson() {}

  public static <T> T parse(String json, Class<T> type) {
    return GSON.fromJson(json, type);
  }

  public static <T> T parse(Reader json, Class<T> type) {
    return GSON.fromJson(json, type);
  }

  public static JsonElement toFullTree(Object model) {
    return GSON.toJsonTree(model);
  }

  public static JsonElement fromValue(Value value) {
    if (value instanceof Value.Mapping mapping) {
      JsonObject object = new JsonObject();
      mapping.entries().forEach((key, entry) -> object.add(key, fromValue(entry)));
      return object;
    }
    if (value instanceof Value.Sequence sequence) {
      JsonArray array = new JsonArray();
      sequence.items().forEach(item -> array.add(fromValue(item)));
      return array;
    }
    Value.Scalar scalar = (Value.Scalar) value;
    // Any number but a plain positive integer is passed as a string. A numeric field can still
    // parse it, and a string field keeps the spelling that the user typed.
    return switch (scalar.type()) {
      case NULL -> JsonNull.INSTANCE;
      case BOOLEAN -> new JsonPrimitive(Boolean.valueOf(scalar.text()));
      case NUMBER ->
          scalar.text().matches("[1-9]\\d{0,17}")
              ? new JsonPrimitive(Long.valueOf(scalar.text()))
              : new JsonPrimitive(scalar.text());
      case STRING -> new JsonPrimitive(scalar.text());
    };
  }

  /** Converts a model for sending, without the empty lists and maps that models have by default. */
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

  /** An object with one member, as patches are built from. */
  public static JsonObject object(String key, JsonElement value) {
    JsonObject object = new JsonObject();
    object.add(key, value);
    return object;
  }

  /** Treats a null list in a reply as empty. */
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
