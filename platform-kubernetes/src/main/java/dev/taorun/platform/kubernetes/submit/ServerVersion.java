package dev.taorun.platform.kubernetes.submit;

import dev.taorun.PlatformException;
import io.kubernetes.client.openapi.models.VersionInfo;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A cluster's version. Hosted ones report it with suffixes, as in {@code v1.28.3-eks-4f4795d}. */
public record ServerVersion(int major, int minor) {
  public static final int OLDEST_MULTI_NODE_MINOR = 28;
  public static final int OLDEST_SIDECAR_MINOR = 29;

  private static final Pattern NUMBERS = Pattern.compile("(\\d{1,4})\\.(\\d{1,4})");

  public static ServerVersion of(VersionInfo info) {
    Matcher numbers =
        NUMBERS.matcher(info.getMajor() + "." + info.getMinor() + " " + info.getGitVersion());
    if (!numbers.find()) {
      throw PlatformException.refused(
          "The server does not report a Kubernetes version; check the kubeconfig's server.");
    }
    return new ServerVersion(
        Integer.parseInt(numbers.group(1)), Integer.parseInt(numbers.group(2)));
  }

  public boolean isBefore(int oldestMinor) {
    return major == 1 && minor < oldestMinor;
  }

  /** Refuses a feature if the cluster is older than {@code 1.minor}. */
  public void require(int oldestMinor, String feature, String alternative) {
    if (isBefore(oldestMinor)) {
      throw PlatformException.refused(
          "%s needs Kubernetes 1.%d or newer, and this cluster runs %s. Upgrade it, or %s."
              .formatted(feature, oldestMinor, this, alternative));
    }
  }

  @Override
  public String toString() {
    return major + "." + minor;
  }
}
