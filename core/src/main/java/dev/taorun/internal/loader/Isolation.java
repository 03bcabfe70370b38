package dev.taorun.internal.loader;

import static java.util.Objects.requireNonNull;

import dev.taorun.TaorunException;
import dev.taorun.spi.Advisor;
import dev.taorun.spi.Changes;
import dev.taorun.spi.Platform;
import dev.taorun.spi.Plugin;
import dev.taorun.spi.StorageBackend;
import dev.taorun.spi.Watch;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A proxy for a plugin's objects. During each call it makes the plugin's loader the thread's
 * context class loader, because many libraries use that to find their own classes.
 */
public record Isolation(Object target, PluginLoader loader) implements InvocationHandler {
  private static final Set<Class<?>> HANDED_OUT =
      Set.of(
          Advisor.class,
          Platform.Session.class,
          Platform.Plan.class,
          Watch.class,
          Changes.Feed.class,
          StorageBackend.Store.class);

  static <T> T around(Class<T> type, Object target, PluginLoader loader) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(), new Class<?>[] {type}, new Isolation(target, loader)));
  }

  /**
   * Returns the plugin's class loader. It is empty for a plugin that is built in, or that the
   * embedding program supplied.
   */
  public static Optional<PluginLoader> loaderOf(Plugin plugin) {
    return of(plugin).map(Isolation::loader);
  }

  public static Class<?> classOf(Plugin plugin) {
    return of(plugin).map(Isolation::target).orElse(plugin).getClass();
  }

  private static Optional<Isolation> of(Plugin plugin) {
    return Proxy.isProxyClass(plugin.getClass())
            && Proxy.getInvocationHandler(plugin) instanceof Isolation isolation
        ? Optional.of(isolation)
        : Optional.empty();
  }

  @Override
  public @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] arguments)
      throws Throwable {
    if (method.getName().equals("equals") && arguments != null) {
      return proxy == arguments[0];
    }
    Thread thread = Thread.currentThread();
    ClassLoader before = thread.getContextClassLoader();
    thread.setContextClassLoader(loader);
    try {
      Object result = method.invoke(target, arguments);
      return result != null && HANDED_OUT.contains(method.getReturnType())
          ? around(method.getReturnType(), result, loader)
          : result;
    } catch (InvocationTargetException e) {
      Throwable failure = requireNonNull(e.getCause());
      throw failure instanceof LinkageError
          ? new TaorunException(
              "The plugin in "
                  + loader.folder()
                  + " lacks a library, or needs a newer taorun: "
                  + failure,
              failure)
          : failure;
    } finally {
      thread.setContextClassLoader(before);
    }
  }
}
