package dev.taorun.internal.plugin;

import dev.taorun.model.JobSpec;
import dev.taorun.model.Target;
import dev.taorun.spi.Platform;
import dev.taorun.spi.PlatformContext;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/** Opens one platform session per target, on first use, and closes them all. */
public final class Sessions implements AutoCloseable {
  private final Registry<Platform> platforms;
  private final Settings settings;
  private final Target defaultTarget;
  private final Map<Target, Platform.Session> sessions = new HashMap<>();

  public Sessions(Registry<Platform> platforms, Settings settings, Target defaultTarget) {
    this.platforms = platforms;
    this.settings = settings;
    this.defaultTarget = defaultTarget;
  }

  private record Context(Settings settings, Target target) implements PlatformContext {
    @Override
    public Map<String, String> environment() {
      return settings.environment();
    }

    @Override
    public void notice(String message) {
      settings.notices().accept(message);
    }

    @Override
    public Path stateDirectory() {
      return settings.home().resolve("platforms").resolve(target.platform());
    }
  }

  public Target defaultTarget() {
    return defaultTarget;
  }

  public Target targetOf(JobSpec job) {
    String platform = job.platform().orElse(defaultTarget.platform());
    return new Target(
        platform,
        platforms.find(platform).flatMap(found -> found.contextOf(job)).or(defaultTarget::context),
        job.namespace().or(defaultTarget::namespace));
  }

  public Platform platformOf(Target target) {
    return platforms.get(target.platform());
  }

  public synchronized Platform.Session open(Target target) {
    Platform.Session session = sessions.get(target);
    if (session == null) {
      session = platforms.get(target.platform()).open(new Context(settings, target));
      // The history names targets with their defaults filled in, so the session is cached under
      // that form too.
      Platform.Session earlier = sessions.putIfAbsent(session.target(), session);
      if (earlier != null) {
        session.close();
        session = earlier;
      }
      sessions.put(target, session);
    }
    return session;
  }

  /** Puts another session in the place of the target's open one. */
  public synchronized void replace(Target target, Platform.Session other) {
    Target resolved = open(target).target();
    sessions.replaceAll((name, session) -> session.target().equals(resolved) ? other : session);
  }

  @Override
  public synchronized void close() {
    sessions.values().stream().distinct().forEach(Platform.Session::close);
    sessions.clear();
  }
}
