package dev.taorun.platform.kubernetes.config;

import dev.taorun.CredentialException;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * The chosen cluster and namespace. They are known even when there are no usable credentials,
 * because a dry run needs none.
 *
 * @param context empty inside a pod, and when there is no kubeconfig
 * @param access reads the credentials, or throws {@link CredentialException} with what was tried
 */
public record ClusterChoice(
    Optional<String> context, String namespace, Supplier<ClusterAccess> access) {}
