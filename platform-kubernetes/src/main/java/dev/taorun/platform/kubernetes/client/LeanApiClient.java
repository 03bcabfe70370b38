package dev.taorun.platform.kubernetes.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.taorun.platform.kubernetes.json.KubeJson;
import io.kubernetes.client.custom.V1Patch;
import io.kubernetes.client.openapi.ApiCallback;
import io.kubernetes.client.openapi.ApiClient;
import io.kubernetes.client.openapi.Pair;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import okhttp3.MediaType;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.RequestBody;
import org.jspecify.annotations.Nullable;

/**
 * Lets client-java's API classes build requests, and does nothing else. The stock client loads
 * hundreds of JSON adapters, and calls packages of OkHttp that the module path hides.
 */
final class LeanApiClient extends ApiClient {
  private static final MediaType JSON = MediaType.get("application/json");
  private static final MediaType MERGE_PATCH = MediaType.get("application/merge-patch+json");

  LeanApiClient(OkHttpClient http, String serverUrl) {
    super(http);
    setBasePath(serverUrl);
  }

  @Override
  protected void init() {
    authentications = new HashMap<>();
  }

  @Override
  @SuppressWarnings("rawtypes") // The signature is client-java's.
  public Request buildRequest(
      String baseUrl,
      String path,
      String method,
      List<Pair> query,
      List<Pair> collectionQuery,
      @Nullable Object body,
      Map<String, String> headers,
      Map<String, String> cookies,
      Map<String, Object> form,
      String[] authNames,
      ApiCallback callback) {
    return new Request.Builder()
        .url(buildUrl(baseUrl, path, query, collectionQuery))
        .header("Accept", "application/json, */*")
        .header("User-Agent", "taorun")
        .method(method, body == null ? null : encode(body))
        .build();
  }

  private static RequestBody encode(Object body) {
    if (body instanceof V1Patch patch) {
      return RequestBody.create(patch.getValue().getBytes(UTF_8), MERGE_PATCH);
    }
    return RequestBody.create(KubeJson.toTree(body).toString().getBytes(UTF_8), JSON);
  }
}
