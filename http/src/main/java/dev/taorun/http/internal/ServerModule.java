package dev.taorun.http.internal;

import com.google.inject.AbstractModule;
import com.google.inject.Provides;
import dev.taorun.Monitor;
import dev.taorun.Taorun;
import jakarta.inject.Singleton;

/**
 * Binds the server's parts. Those that are not bound here are singletons with an injected
 * constructor.
 */
final class ServerModule extends AbstractModule {
  private final Taorun taorun;
  private final Tokens tokens;
  private final ServerSettings settings;

  ServerModule(Taorun taorun, Tokens tokens, ServerSettings settings) {
    this.taorun = taorun;
    this.tokens = tokens;
    this.settings = settings;
  }

  @Override
  protected void configure() {
    binder().requireAtInjectOnConstructors();
    binder().disableCircularProxies();
    bind(Taorun.class).toInstance(taorun);
    bind(Tokens.class).toInstance(tokens);
    bind(ServerSettings.class).toInstance(settings);
  }

  @Provides
  @Singleton
  Monitor monitor(Webhook webhook) {
    return taorun.monitor(tokens.callers(), webhook);
  }
}
