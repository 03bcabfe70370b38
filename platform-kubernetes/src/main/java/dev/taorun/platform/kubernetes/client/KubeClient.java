package dev.taorun.platform.kubernetes.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.JsonParseException;
import dev.taorun.PlatformException;
import dev.taorun.model.JobId;
import dev.taorun.platform.kubernetes.config.ClusterAccess;
import dev.taorun.platform.kubernetes.json.KubeJson;
import io.kubernetes.client.common.KubernetesListObject;
import io.kubernetes.client.custom.V1Patch;
import io.kubernetes.client.openapi.ApiClient;
import io.kubernetes.client.openapi.ApiException;
import io.kubernetes.client.openapi.apis.AuthorizationV1Api;
import io.kubernetes.client.openapi.apis.BatchV1Api;
import io.kubernetes.client.openapi.apis.CoreV1Api;
import io.kubernetes.client.openapi.apis.CustomObjectsApi;
import io.kubernetes.client.openapi.apis.NetworkingV1Api;
import io.kubernetes.client.openapi.apis.VersionApi;
import io.kubernetes.client.openapi.models.V1Job;
import io.kubernetes.client.openapi.models.V1JobList;
import io.kubernetes.client.openapi.models.V1ListMeta;
import io.kubernetes.client.openapi.models.V1Pod;
import io.kubernetes.client.openapi.models.V1PodList;
import io.kubernetes.client.openapi.models.V1ResourceAttributes;
import io.kubernetes.client.openapi.models.V1Secret;
import io.kubernetes.client.openapi.models.V1SelfSubjectAccessReview;
import io.kubernetes.client.openapi.models.V1SelfSubjectAccessReviewSpec;
import io.kubernetes.client.openapi.models.V1SubjectAccessReviewStatus;
import io.kubernetes.client.openapi.models.VersionInfo;
import java.io.IOException;
import java.io.InputStreamReader;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import okhttp3.Call;
import okhttp3.HttpUrl;
import okhttp3.Request;
import org.jspecify.annotations.Nullable;

/**
 * Makes calls to one namespace. client-java's API classes build the requests, and this class sends
 * them and parses the replies.
 */
public final class KubeClient implements AutoCloseable {
  private static final int PAGE_SIZE = 2000;

  private final Transport transport;
  private final String namespace;
  private final ApiClient requests;

  /** One of the API classes' {@code buildCall} methods, with its arguments. */
  public interface Operation {
    Call build() throws ApiException;
  }

  public KubeClient(ClusterAccess access, String namespace) {
    this.transport = new Transport(access);
    this.namespace = namespace;
    this.requests = new LeanApiClient(transport.http(), access.endpoint().url());
  }

  public String namespace() {
    return namespace;
  }

  public BatchV1Api batch() {
    return new BatchV1Api(requests);
  }

  public CoreV1Api core() {
    return new CoreV1Api(requests);
  }

  public CustomObjectsApi custom() {
    return new CustomObjectsApi(requests);
  }

  public NetworkingV1Api networking() {
    return new NetworkingV1Api(requests);
  }

  public AuthorizationV1Api authorization() {
    return new AuthorizationV1Api(requests);
  }

  public VersionInfo version() {
    return call(() -> new VersionApi(requests).getCode().buildCall(null), VersionInfo.class);
  }

  public Optional<V1Job> job(JobId id) {
    return find(
        () -> batch().readNamespacedJob(id.value(), namespace).buildCall(null), V1Job.class);
  }

  /** Applies a JSON merge patch. Returns the updated Job, or empty if it is gone. */
  public Optional<V1Job> patchJob(JobId id, String json) {
    return find(
        () -> batch().patchNamespacedJob(id.value(), namespace, new V1Patch(json)).buildCall(null),
        V1Job.class);
  }

  public Optional<V1Secret> secret(String name) {
    return find(() -> core().readNamespacedSecret(name, namespace).buildCall(null), V1Secret.class);
  }

  public List<V1Job> jobs(String labels) {
    return list(selectJobs(labels), V1JobList.class, V1JobList::getItems);
  }

  public List<V1Pod> pods(String labels) {
    return list(selectPods(labels), V1PodList.class, V1PodList::getItems);
  }

  /** Builds the request that lists or watches the Jobs that match a label selector. */
  public Operation selectJobs(String labels) {
    return () -> batch().listNamespacedJob(namespace).labelSelector(labels).buildCall(null);
  }

  /** Builds the request that lists or watches the pods that match a label selector. */
  public Operation selectPods(String labels) {
    return () -> core().listNamespacedPod(namespace).labelSelector(labels).buildCall(null);
  }

  /** Makes the call, and returns empty if the object does not exist. */
  public <T> Optional<T> find(Operation operation, Class<T> type) {
    return callUnless(404, operation, type);
  }

  public <T> T call(Operation operation, Class<T> type) {
    return send(request(operation), reply -> false, type).orElseThrow();
  }

  /** Creates an object, and returns empty if one of that name exists already. */
  public <T> Optional<T> create(Operation operation, Class<T> type) {
    return send(request(operation), Reply::isDuplicate, type);
  }

  /** Makes the call, and returns empty if the reply has the given status code, such as 409. */
  public <T> Optional<T> callUnless(int expectedCode, Operation operation, Class<T> type) {
    return callUnless(Set.of(expectedCode), operation, type);
  }

  /** Makes the call, and returns empty if the reply has any of the given status codes. */
  public <T> Optional<T> callUnless(
      Set<Integer> expectedCodes, Operation operation, Class<T> type) {
    return send(request(operation), reply -> expectedCodes.contains(reply.code()), type);
  }

  /** Every item of a list, from all its pages. */
  public <L extends KubernetesListObject, T> List<T> list(
      Operation operation, Class<L> type, Function<L, @Nullable List<T>> items) {
    Request first = withParameter(request(operation), "limit", Integer.toString(PAGE_SIZE));
    List<T> all = new ArrayList<>();
    Optional<Request> next = Optional.of(first);
    while (next.isPresent()) {
      L page = send(next.get(), reply -> false, type).orElseThrow();
      all.addAll(KubeJson.list(items.apply(page)));
      next =
          Optional.ofNullable(page.getMetadata())
              .map(V1ListMeta::getContinue)
              .filter(token -> !token.isEmpty())
              .map(token -> withParameter(first, "continue", token));
    }
    return all;
  }

  /**
   * Opens a watch or a log. The caller checks the reply's code and closes it.
   *
   * @param parameters query parameters that the API classes have no setter for
   */
  public Reply stream(Operation operation, Map<String, String> parameters, Duration idleLimit) {
    Request request = request(operation);
    for (Map.Entry<String, String> parameter : parameters.entrySet()) {
      request = withParameter(request, parameter.getKey(), parameter.getValue());
    }
    return transport.send(request, Optional.of(idleLimit), reply -> reply);
  }

  /** Opens a WebSocket to a pod's {@code exec} or {@code portforward}. */
  public PodSocket connect(
      String pod,
      String subresource,
      List<Map.Entry<String, String>> parameters,
      List<String> protocols,
      PodSocket.Receiver receiver) {
    Request ofPod = request(() -> core().readNamespacedPod(pod, namespace).buildCall(null));
    HttpUrl.Builder url = ofPod.url().newBuilder().addPathSegment(subresource);
    parameters.forEach(
        parameter -> url.addQueryParameter(parameter.getKey(), parameter.getValue()));
    Request request =
        ofPod
            .newBuilder()
            .url(url.build())
            .header("Accept", "*/*")
            .header("Sec-WebSocket-Protocol", String.join(", ", protocols))
            .build();
    return transport.upgrade(request, "pods/" + subresource, receiver);
  }

  /**
   * Asks the API server whether the user may do this in the namespace.
   *
   * @param resource such as {@code jobs} or {@code pods/log}
   */
  public boolean isAllowed(String verb, String group, String resource) {
    String[] parts = resource.split("/", 2);
    V1ResourceAttributes action =
        new V1ResourceAttributes()
            .namespace(namespace)
            .group(group)
            .resource(parts[0])
            .subresource(parts.length > 1 ? parts[1] : null)
            .verb(verb);
    V1SelfSubjectAccessReview question =
        new V1SelfSubjectAccessReview()
            .apiVersion("authorization.k8s.io/v1")
            .kind("SelfSubjectAccessReview")
            .spec(new V1SelfSubjectAccessReviewSpec().resourceAttributes(action));
    V1SubjectAccessReviewStatus answer =
        call(
                () -> authorization().createSelfSubjectAccessReview(question).buildCall(null),
                V1SelfSubjectAccessReview.class)
            .getStatus();
    return answer != null && Boolean.TRUE.equals(answer.getAllowed());
  }

  /** Builds the exception for a user who may not connect to a pod. */
  public static PlatformException lacking(String right, String refusal) {
    return PlatformException.refused(
        "Kubernetes refused: %s\nAsk for the rights 'get' and 'create' on %s; see docs/kubernetes.md."
            .formatted(refusal, right));
  }

  /** Returns empty if the API server refuses the read. An outage is still thrown. */
  public static <T> Optional<T> unlessRefused(Supplier<T> read) {
    try {
      return Optional.of(read.get());
    } catch (PlatformException e) {
      if (e.isUnreachable()) {
        throw e;
      }
      return Optional.empty();
    }
  }

  /** Builds the exception for a reply that refuses the request, with a fix where one is known. */
  public static PlatformException refusal(Reply reply) {
    String message = reply.message();
    if (reply.code() == 403 && message.contains("exceeded quota")) {
      return PlatformException.full("Kubernetes refused: " + message);
    }
    String fix = "";
    if (reply.code() == 403 && message.contains(" cannot ")) {
      fix = "\nAsk for the Role in docs/kubernetes.md, or choose another namespace with -n.";
    } else if (reply.code() == 404 && message.startsWith("namespaces ")) {
      fix = "\nCreate the namespace, or choose another with -n.";
    }
    return PlatformException.refused("Kubernetes refused: " + message + fix);
  }

  @Override
  public void close() {
    transport.close();
  }

  private <T> Optional<T> send(Request request, Predicate<Reply> givesNothing, Class<T> type) {
    return transport.send(
        request,
        Optional.empty(),
        reply -> {
          try (reply) {
            if (givesNothing.test(reply)) {
              return Optional.empty();
            }
            if (!reply.isSuccessful()) {
              throw refusal(reply);
            }
            T parsed = KubeJson.parse(new InputStreamReader(reply.body(), UTF_8), type);
            return Optional.of(
                Optional.ofNullable(parsed)
                    .orElseThrow(() -> new IOException("its reply was empty")));
          } catch (JsonParseException e) {
            throw new IOException(
                "its reply was cut short, or is not from a Kubernetes API server", e);
          }
        });
  }

  private static Request request(Operation operation) {
    try {
      return operation.build().request();
    } catch (ApiException e) {
      throw new IllegalStateException("a required argument is missing", e);
    }
  }

  private static Request withParameter(Request request, String name, String value) {
    return request
        .newBuilder()
        .url(request.url().newBuilder().setQueryParameter(name, value).build())
        .build();
  }
}
