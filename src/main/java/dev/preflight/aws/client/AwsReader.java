package dev.preflight.aws.client;

import static dev.preflight.aws.AwsTopic.AWS;

import dev.preflight.aws.AwsTopic;
import dev.preflight.fact.Fact;
import dev.preflight.fact.Facts;
import dev.preflight.fact.Query;
import dev.preflight.fact.Scope;
import dev.preflight.io.Parallel;
import dev.preflight.io.ReadFailure;
import dev.preflight.kube.client.Login;
import java.io.File;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Answers queries from AWS with read-only calls. It never throws for what AWS does: a failure is an
 * unavailable fact. No SDK class is loaded before the first read.
 */
public final class AwsReader implements AutoCloseable {
  private static final int CALLS_AT_ONCE = 8;

  private final AwsOptions options;
  private final Map<String, Parallel<AwsSignIn>> signInsByRegion = new ConcurrentHashMap<>();
  private @Nullable Session session;

  public AwsReader(AwsOptions options) {
    this.options = options;
  }

  AwsReader(AwsOptions options, Session session) {
    this.options = options;
    this.session = session;
  }

  /** Whether the environment or a profile may hold credentials. Opens no connection. */
  public boolean credentialsAtHand() {
    return options.profile().isPresent()
        || isSet("AWS_ACCESS_KEY_ID")
        || isSet("AWS_WEB_IDENTITY_TOKEN_FILE")
        || isSet("AWS_PROFILE")
        || hasFile("AWS_SHARED_CREDENTIALS_FILE", "credentials")
        || hasFile("AWS_CONFIG_FILE", "config");
  }

  public Facts read(Collection<Query> wanted) {
    List<Query> queries = Query.merge(wanted);
    Facts.Builder facts = Facts.builder();
    Duration limit = session().patience().total();
    String late = "reading AWS took more than " + limit.toSeconds() + " seconds";
    // Two pools, because a task waits for the details that it fans out.
    try (Parallel.Pool pool = new Parallel.Pool(CALLS_AT_ONCE, limit, late);
        Parallel.Pool details = new Parallel.Pool(CALLS_AT_ONCE, limit, late)) {
      queries.forEach(query -> signIn(query.scope().region()));
      List<Runnable> tasks = new ArrayList<>();
      for (Query query : queries) {
        Fact<AwsSignIn> signIn =
            AWS.attempt(() -> pool.await(signIn(query.scope().region())).within(query.scope()));
        facts.put(AwsTopic.CALLER, query.scope(), AwsTopic.ALL, signIn.map(AwsSignIn::caller));
        signIn.missing().ifPresent(why -> facts.fail(query, why));
        signIn
            .known()
            .ifPresent(ok -> plan(new Reading(query, ok, session(), details, facts, tasks)));
      }
      try {
        pool.forEach(tasks, Runnable::run);
      } catch (ReadFailure outOfTime) {
        // What is still unanswered is marked below.
      }
      queries.forEach(query -> facts.fail(query, AWS.missing(late)));
      return facts.build();
    }
  }

  /** A cluster's endpoint, its certificate authority, and tokens for it. */
  public Fact<Login> login(Scope scope, String cluster) {
    return read(List.of(Query.in(scope).with(AwsTopic.CLUSTER, cluster)))
        .get(AwsTopic.CLUSTER, scope, cluster)
        .flatMap(described -> EksTokens.login(session(), scope, cluster, described));
  }

  private static void plan(Reading reading) {
    new NetworkReads(reading).plan();
    new ComputeReads(reading).plan();
    new QuotaReads(reading).plan();
    new ClusterReads(reading).plan();
    new UpgradeReads(reading).plan();
    new AccessReads(reading).plan();
  }

  private Parallel<AwsSignIn> signIn(String region) {
    return signInsByRegion.computeIfAbsent(
        region,
        unused ->
            Parallel.start(
                () -> Calls.call(() -> AwsSignIn.to(session().region(region), session()))));
  }

  private synchronized Session session() {
    if (session == null) {
      session = Session.open(options);
    }
    return session;
  }

  static boolean isSet(String variable) {
    String value = System.getenv(variable);
    return value != null && !value.isBlank();
  }

  private static boolean hasFile(String variable, String defaultName) {
    String home = isSet("HOME") ? System.getenv("HOME") : System.getProperty("user.home");
    File file =
        isSet(variable) ? new File(System.getenv(variable)) : new File(home, ".aws/" + defaultName);
    return file.length() > 0;
  }

  @Override
  public synchronized void close() {
    if (session != null) {
      session.close();
    }
  }
}
