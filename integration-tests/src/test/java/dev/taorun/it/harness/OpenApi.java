package dev.taorun.it.harness;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.networknt.schema.JsonSchemaFactory;
import com.networknt.schema.SpecVersion;

/** The server's description, made strict: a reply may have no key that it leaves out. */
final class OpenApi {
  private static final JsonSchemaFactory SCHEMAS =
      JsonSchemaFactory.getInstance(SpecVersion.VersionFlag.V202012);

  private final JsonNode document;

  OpenApi(JsonNode document) {
    this.document = document;
    close(document);
  }

  void check(String method, String url, Api.Reply reply) {
    String path =
        url.replaceFirst("\\?.*", "")
            .replaceFirst("^/v1/jobs/[^/]+", "/v1/jobs/{id}")
            .replaceFirst("/results/.+", "/results/{path}");
    JsonNode responses = document.path("paths").path(path).path(method).path("responses");
    JsonNode response =
        reply.status() < 400
            ? responses.path(Integer.toString(reply.status()))
            : document.at("/components/responses/Problem");
    String type = reply.headers().firstValue("Content-Type").orElse("").replaceFirst(";.*", "");
    assertThat(response.path("content").has(type))
        .as("%s %s is described as giving %d %s", method, path, reply.status(), type)
        .isTrue();
    if (type.endsWith("json")) {
      ObjectNode schema = response.path("content").path(type).path("schema").deepCopy();
      schema.set("components", document.get("components"));
      assertThat(SCHEMAS.getSchema(schema).validate(reply.json())).as(reply.body()).isEmpty();
    }
  }

  private static void close(JsonNode node) {
    if (node.has("properties") && node.has("type")) {
      ((ObjectNode) node).put("additionalProperties", false);
    }
    node.forEach(OpenApi::close);
  }
}
