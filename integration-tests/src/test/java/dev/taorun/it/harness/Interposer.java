package dev.taorun.it.harness;

import dev.taorun.spi.Platform;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;

/** Lets a test come between core and a platform, its sessions and their plans. */
public final class Interposer {
  private static final List<Class<?>> WRAPPED =
      List.of(Platform.Session.class, Platform.Plan.class);

  private final Map<String, Interception> byMethod = new ConcurrentHashMap<>();

  /** Takes the place of one method. It may change the arguments before it makes the real call. */
  public interface Interception {
    Object call(Object[] arguments, Callable<Object> real) throws Exception;
  }

  public Platform around(Platform platform) {
    return wrap(Platform.class, platform);
  }

  public void on(String method, Interception interception) {
    byMethod.put(method, interception);
  }

  /** Intercepts only the next call of the method. */
  public void once(String method, Interception interception) {
    on(
        method,
        (arguments, real) ->
            byMethod.remove(method) == null ? real.call() : interception.call(arguments, real));
  }

  public void restore(String method) {
    byMethod.remove(method);
  }

  private <T> T wrap(Class<T> type, Object target) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) -> {
              try {
                Object result =
                    byMethod
                        .getOrDefault(method.getName(), (unused, real) -> real.call())
                        .call(arguments, () -> method.invoke(target, arguments));
                return WRAPPED.contains(method.getReturnType())
                    ? wrap(method.getReturnType(), result)
                    : result;
              } catch (InvocationTargetException e) {
                throw e.getCause();
              }
            }));
  }
}
