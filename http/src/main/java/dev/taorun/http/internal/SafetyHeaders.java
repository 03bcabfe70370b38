package dev.taorun.http.internal;

import java.util.Map;

/**
 * The headers that every reply has. They keep a browser from running or caching what a job wrote.
 */
final class SafetyHeaders {
  static final Map<String, String> ALL =
      Map.of(
          "Content-Security-Policy",
              "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
          "X-Content-Type-Options", "nosniff",
          "Referrer-Policy", "no-referrer",
          "Cache-Control", "no-store");

  private SafetyHeaders() {}
}
