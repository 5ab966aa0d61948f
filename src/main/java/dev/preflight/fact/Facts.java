package dev.preflight.fact;

import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Everything read from clusters, clouds and --state files, by topic and name. Immutable: all
 * reading ends before a rule runs.
 */
public final class Facts {
  private static final Comparator<MissingInput> CLUSTER_FIRST =
      Comparator.comparing((MissingInput it) -> it.source().replace(MissingInput.CLUSTER, ""))
          .thenComparing(MissingInput::reason);

  private final Map<Topic<?>, SortedMap<String, Fact<?>>> answers;
  private final String whyNotRead;

  private Facts(Builder from, String whyNotRead) {
    this.answers = new Builder().addAll(from.answers).answers;
    this.whyNotRead = whyNotRead;
  }

  /** No facts, for a reason such as "--offline was given". Each topic adds how to supply it. */
  public static Facts none(String reason) {
    return new Facts(new Builder(), reason);
  }

  public static Builder builder() {
    return new Builder();
  }

  public <T> Fact<T> get(Topic<T> topic, Scope scope, String name) {
    Map<String, Fact<?>> table = answers.get(topic);
    Fact<T> answer = table == null ? null : topic.typed(table).get(topic.keyOf(scope, name));
    return answer == null
        ? Fact.unavailable(MissingInput.from(topic.source(), whyNotRead, topic.remedy()))
        : answer;
  }

  /** The answer for a name that needs no scope. */
  public <T> Fact<T> get(Topic<T> topic, String name) {
    return get(topic, Scope.NONE, name);
  }

  /** Every answer of a topic, in the order of their keys. */
  public <T> Map<String, Fact<T>> table(Topic<T> topic) {
    return Collections.unmodifiableMap(
        topic.typed(answers.getOrDefault(topic, Collections.emptySortedMap())));
  }

  public <T> Stream<T> allKnown(Topic<T> topic) {
    return table(topic).values().stream().flatMap(fact -> fact.known().stream());
  }

  /** Whether the source, or a file, answered anything. */
  public boolean anyKnown(Topic.Source source) {
    return source.topics().stream().anyMatch(topic -> allKnown(topic).findAny().isPresent());
  }

  /** Each thing that was asked for and could not be read, for want of credentials too. */
  public List<MissingInput> failures() {
    return answers.values().stream()
        .flatMap(table -> table.values().stream())
        .flatMap(fact -> fact.missing().stream())
        .distinct()
        .sorted(CLUSTER_FIRST)
        .toList();
  }

  /** Both sets of facts. The later answer wins, unless it is no answer. */
  public Facts merge(Facts later) {
    return new Facts(new Builder().addAll(answers).addAll(later.answers), whyNotRead);
  }

  public Facts without(Topic<?> topic) {
    Builder rest = new Builder().addAll(answers);
    rest.answers.remove(topic);
    return new Facts(rest, whyNotRead);
  }

  @Override
  public String toString() {
    return answers.toString();
  }

  /** Collects answers, from several threads if need be. A failure never replaces an answer. */
  public static final class Builder {
    private final Map<Topic<?>, SortedMap<String, Fact<?>>> answers = new HashMap<>();

    private Builder() {}

    public <T> Builder put(Topic<T> topic, Scope scope, String name, Fact<T> answer) {
      return file(topic, topic.keyOf(scope, name), answer);
    }

    /** A known answer for a name that needs no scope. */
    public <T> Builder put(Topic<T> topic, String name, T value) {
      return put(topic, Scope.NONE, name, Fact.of(value));
    }

    /** Answers under the keys that {@link Facts#table} gave them. */
    public <T> Builder putAll(Topic<T> topic, Map<String, Fact<T>> table) {
      table.forEach((key, answer) -> file(topic, key, answer));
      return this;
    }

    /** Says why, for each of the query's questions that has no answer yet. */
    public Builder fail(Query query, MissingInput why) {
      query
          .questions()
          .forEach(it -> put(it.topic(), query.scope(), it.name(), Fact.unavailable(why)));
      return this;
    }

    private synchronized Builder file(Topic<?> topic, String key, Fact<?> answer) {
      SortedMap<String, Fact<?>> table = answers.computeIfAbsent(topic, unused -> new TreeMap<>());
      table.merge(
          topic.key() == Topic.Key.NONE ? Integer.toString(1_000_000 + table.size()) : key,
          answer,
          (old, next) -> next instanceof Fact.Unavailable ? old : next);
      return this;
    }

    private Builder addAll(Map<Topic<?>, SortedMap<String, Fact<?>>> others) {
      others.forEach((topic, table) -> table.forEach((key, answer) -> file(topic, key, answer)));
      return this;
    }

    public synchronized Facts build() {
      return new Facts(this, "it was not read");
    }
  }
}
