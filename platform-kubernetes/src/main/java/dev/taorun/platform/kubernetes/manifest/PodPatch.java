package dev.taorun.platform.kubernetes.manifest;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParseException;
import dev.taorun.model.Value;
import dev.taorun.platform.kubernetes.json.KubeJson;
import io.kubernetes.client.custom.QuantityFormatException;
import io.kubernetes.client.openapi.models.V1PodTemplateSpec;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A strategic merge patch on the pod template. It is applied here, so that a dry run shows the
 * result.
 */
record PodPatch(JsonObject patch) {
  /**
   * Maps each list whose items are merged to the field that identifies an item. Other lists are
   * replaced.
   */
  private static final Map<String, String> MERGE_KEYS =
      Map.of(
          "containers",
          "name",
          "initContainers",
          "name",
          "volumes",
          "name",
          "env",
          "name",
          "imagePullSecrets",
          "name",
          "volumeMounts",
          "mountPath",
          "ports",
          "containerPort",
          "hostAliases",
          "ip",
          "schedulingGates",
          "name",
          "resourceClaims",
          "name");

  private static final String DIRECTIVE = "$patch";

  static PodPatch parse(Value value) {
    JsonObject patch = KubeJson.fromValue(Block.mapping(value)).getAsJsonObject();
    try {
      JsonElement alone = merge("", new JsonObject(), patch);
      requireKnown(
          "",
          alone,
          KubeJson.toFullTree(KubeJson.parse(alone.toString(), V1PodTemplateSpec.class)));
    } catch (JsonParseException
        | IllegalStateException
        | UnsupportedOperationException
        | QuantityFormatException e) {
      throw new IllegalArgumentException(
          "has a value that does not fit a pod template: "
              + String.valueOf(e.getMessage()).lines().findFirst().orElse(""),
          e);
    }
    return new PodPatch(patch);
  }

  V1PodTemplateSpec applyTo(V1PodTemplateSpec template) {
    return KubeJson.parse(
        merge("", KubeJson.toTree(template), patch).toString(), V1PodTemplateSpec.class);
  }

  private static JsonElement merge(String field, @Nullable JsonElement base, JsonElement change) {
    if (change instanceof JsonArray items && MERGE_KEYS.containsKey(field)) {
      return mergeItems(
          MERGE_KEYS.get(field), base instanceof JsonArray old ? old : new JsonArray(), items);
    }
    if (!(change instanceof JsonObject fields)) {
      return change;
    }
    JsonObject merged =
        base instanceof JsonObject old && !says(fields, "replace")
            ? old.deepCopy()
            : new JsonObject();
    fields
        .asMap()
        .forEach(
            (name, value) -> {
              if (value.isJsonNull() || says(value, "delete")) {
                merged.remove(name);
              } else if (!name.equals(DIRECTIVE)) {
                merged.add(name, merge(name, merged.get(name), value));
              }
            });
    return merged;
  }

  private static JsonArray mergeItems(String key, JsonArray base, JsonArray changes) {
    Map<JsonElement, JsonElement> byKey = new LinkedHashMap<>();
    base.forEach(item -> byKey.put(item.getAsJsonObject().get(key), item));
    for (JsonElement change : changes) {
      JsonElement id = change.getAsJsonObject().get(key);
      if (id == null) {
        throw new IllegalArgumentException(
            "has an item without '"
                + key
                + "'; the job's own container is named "
                + Marks.MAIN_CONTAINER);
      }
      if (says(change, "delete")) {
        byKey.remove(id);
      } else {
        byKey.put(id, merge("", byKey.get(id), change));
      }
    }
    JsonArray merged = new JsonArray();
    byKey.values().forEach(merged::add);
    return merged;
  }

  private static boolean says(JsonElement value, String directive) {
    return value instanceof JsonObject object
        && object.has(DIRECTIVE)
        && object.get(DIRECTIVE).getAsString().equals(directive);
  }

  /** Refuses unknown fields, because the model classes would silently drop a misspelt one. */
  private static void requireKnown(
      String path, JsonElement given, @Nullable JsonElement understood) {
    if (understood == null) {
      throw new IllegalArgumentException("a pod template has no field '" + path.substring(1) + "'");
    }
    if (given instanceof JsonObject fields && understood instanceof JsonObject known) {
      fields
          .asMap()
          .forEach((name, value) -> requireKnown(path + "." + name, value, known.get(name)));
    } else if (given instanceof JsonArray items && understood instanceof JsonArray known) {
      IntStream.range(0, items.size())
          .forEach(index -> requireKnown(path, items.get(index), known.get(index)));
    }
  }
}
