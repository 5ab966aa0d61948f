package dev.preflight.rehearsal.iam;

import java.util.Comparator;

/** A Kubernetes service account. With wildcards in either part, it stands for all that match. */
public record Account(String namespace, String name) implements Comparable<Account> {
  public static final Account ANY = new Account("*", "*");

  static final String SUBJECT_PREFIX = "system:serviceaccount:";

  private static final Comparator<Account> ORDER =
      Comparator.comparing(Account::namespace).thenComparing(Account::name);

  /** The accounts that a value of a token's {@code sub} claim is about. */
  static Account ofSubject(String pattern) {
    String rest =
        pattern.startsWith(SUBJECT_PREFIX) ? pattern.substring(SUBJECT_PREFIX.length()) : pattern;
    String[] parts = rest.split(":", -1);
    if (parts.length > 1) {
      return new Account(parts[parts.length - 2], parts[parts.length - 1]);
    }
    return rest.startsWith("*") ? new Account("*", rest) : new Account(rest, "*");
  }

  public boolean includes(Account other) {
    return Glob.covers(namespace, other.namespace) && Glob.covers(name, other.name);
  }

  /** One account of those meant, named so that only a wildcard in a policy can match it. */
  Account example() {
    return new Account(filled(namespace), filled(name));
  }

  private static String filled(String pattern) {
    return pattern.replace("*", "<any>").replace('?', '_');
  }

  @Override
  public int compareTo(Account other) {
    return ORDER.compare(this, other);
  }

  @Override
  public String toString() {
    return namespace + "/" + name;
  }
}
