package dev.taorun.http.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.taorun.model.Caller;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;

/** The callers and their tokens. Only the tokens' digests are kept. */
public final class Tokens {
  private final List<Entry> entries = new CopyOnWriteArrayList<>();

  @SuppressWarnings("ArrayRecordComponent") // Entries are never compared.
  private record Entry(byte[] digest, Caller caller) {}

  public static byte[] digestOf(String token) {
    try {
      return MessageDigest.getInstance("SHA-256").digest(token.getBytes(UTF_8));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("every Java has SHA-256", e);
    }
  }

  /** Throws {@link IllegalArgumentException} if another entry has the same token. */
  public void add(byte[] digest, Caller caller) {
    if (!caller.isRemote()) {
      throw new IllegalArgumentException(
          "the local user would lend the server's rights to whoever has the token");
    }
    if (entries.stream().anyMatch(entry -> MessageDigest.isEqual(entry.digest(), digest))) {
      throw new IllegalArgumentException("another entry has the same token");
    }
    entries.add(new Entry(digest.clone(), caller));
  }

  public List<Caller> callers() {
    return entries.stream().map(Entry::caller).toList();
  }

  /** Compares the token with every entry in constant time, so that timing reveals nothing. */
  Optional<Caller> find(String token) {
    byte[] digest = digestOf(token);
    Caller found = null;
    for (Entry entry : entries) {
      found = MessageDigest.isEqual(entry.digest(), digest) ? entry.caller() : found;
    }
    return Optional.ofNullable(found);
  }
}
