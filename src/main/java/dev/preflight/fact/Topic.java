package dev.preflight.fact;

import dev.preflight.io.ReadFailure;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One kind of question for a cluster or a cloud, with the type of its answer.
 *
 * @param id its name in a snapshot
 * @param element the type of the answer, or of each item if it is a list
 * @param remedy how to supply an answer that was not read
 */
public record Topic<T>(
    String source, String id, Class<?> element, boolean isList, Key key, Remedy remedy) {

  /** What tells one answer from another. */
  public enum Key {
    /** The name, such as an id or an ARN. */
    UNIQUE,
    /** The name, in upper or lower case. */
    CASELESS,
    /** The name within an account and a region. */
    SCOPED,
    /** Nothing: answers are kept side by side, in the order of their arrival. */
    NONE
  }

  /** The topics of one cloud, or of clusters. Its name is what its gaps are accepted by. */
  public record Source(String name, List<Topic<?>> topics) {
    public Source(String name) {
      this(name, new ArrayList<>());
    }

    public <T> Topic<T> one(String id, Class<T> type, Key key) {
      return one(id, type, key, Remedy.READ_LIVE);
    }

    public <T> Topic<T> one(String id, Class<T> type, Key key, Remedy remedy) {
      return add(new Topic<>(name, id, type, false, key, remedy));
    }

    public <T> Topic<List<T>> many(String id, Class<T> element, Key key) {
      return many(id, element, key, Remedy.READ_LIVE);
    }

    public <T> Topic<List<T>> many(String id, Class<T> element, Key key, Remedy remedy) {
      return add(new Topic<>(name, id, element, true, key, remedy));
    }

    private <T> Topic<T> add(Topic<T> topic) {
      topics.add(topic);
      return topic;
    }

    public MissingInput missing(String cause) {
      return MissingInput.from(name, cause, Remedy.NONE);
    }

    /** What a read gives, or why it gave nothing. */
    public <T> Fact<T> attempt(Supplier<T> read) {
      try {
        return Fact.of(read.get());
      } catch (ReadFailure failure) {
        String gap = failure.denied.isEmpty() ? name : failure.denied;
        return failure.status == ReadFailure.NOT_FOUND
            ? Fact.absent()
            : Fact.unavailable(new MissingInput(name, gap, failure.reason(), Remedy.NONE));
      }
    }
  }

  // A source makes each of its topics once.
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Topic<?> that && id.equals(that.id) && source.equals(that.source);
  }

  @Override
  public int hashCode() {
    return id.hashCode();
  }

  @SuppressWarnings("unchecked") // Facts files only a Fact<T> under a Topic<T>.
  Map<String, Fact<T>> typed(Map<String, ?> table) {
    return (Map<String, Fact<T>>) table;
  }

  String keyOf(Scope scope, String name) {
    return switch (key) {
      case UNIQUE, NONE -> name;
      case CASELESS -> name.toLowerCase(Locale.ROOT);
      case SCOPED -> scope.account() + "/" + scope.region() + "/" + name;
    };
  }
}
