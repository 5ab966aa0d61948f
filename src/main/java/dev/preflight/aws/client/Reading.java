package dev.preflight.aws.client;

import dev.preflight.fact.Fact;
import dev.preflight.fact.Facts;
import dev.preflight.fact.Query;
import dev.preflight.fact.Topic;
import dev.preflight.io.Parallel;
import java.util.List;
import java.util.Optional;
import java.util.SortedSet;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import software.amazon.awssdk.awscore.client.builder.AwsClientBuilder;
import software.amazon.awssdk.awscore.client.builder.AwsSyncClientBuilder;
import software.amazon.awssdk.core.SdkClient;

/** The work on one query: each service adds its tasks, and a task that fails costs only its own. */
record Reading(
    Query query,
    AwsSignIn signIn,
    Session session,
    Parallel.Pool details,
    Facts.Builder facts,
    List<Runnable> tasks) {

  /** Adds a task for each name that was asked of a topic. */
  <T> void answerEach(Topic<T> topic, Function<String, T> lookup) {
    asked(topic).forEach(name -> add(() -> answer(topic, name, () -> lookup.apply(name))));
  }

  /** Adds one task for all the names of a topic, which are answered from one listing. */
  <L, T> void answerTogether(Topic<T> topic, Supplier<L> listing, BiFunction<L, String, T> lookup) {
    if (!asked(topic).isEmpty()) {
      add(
          () -> {
            Fact<L> listed = Calls.attempt(listing);
            for (String name : asked(topic)) {
              put(topic, name, listed.flatMap(all -> Calls.attempt(() -> lookup.apply(all, name))));
            }
          });
    }
  }

  void add(Runnable task) {
    tasks.add(task);
  }

  <T> void answer(Topic<T> topic, String name, Supplier<T> lookup) {
    put(topic, name, Calls.attempt(lookup));
  }

  <T> void put(Topic<T> topic, String name, Fact<T> answer) {
    facts.put(topic, query.scope(), name, answer);
  }

  SortedSet<String> asked(Topic<?> topic) {
    return query.names(topic);
  }

  /** A result for each item, in order, without those that vanished since they were listed. */
  <A, B> List<B> each(Stream<A> items, Function<A, B> call) {
    return details.map(items.toList(), item -> Calls.ifFound(() -> call.apply(item))).stream()
        .flatMap(Optional::stream)
        .toList();
  }

  String account() {
    return signIn.caller().account();
  }

  <C extends SdkClient, B extends AwsClientBuilder<B, C> & AwsSyncClientBuilder<B, C>> C client(
      Class<C> service, Supplier<B> builder) {
    return session.client(service, builder, signIn.region());
  }
}
