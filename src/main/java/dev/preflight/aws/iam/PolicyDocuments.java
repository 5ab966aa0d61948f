package dev.preflight.aws.iam;

import dev.preflight.io.json.Value;
import dev.preflight.terraform.plan.Action;
import dev.preflight.terraform.plan.Plan;
import dev.preflight.terraform.plan.Resource;
import dev.preflight.terraform.plan.ResourceAddress;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Reads a resource's policy attribute. Where that is unknown because an {@code
 * aws_iam_policy_document} is read during apply, the document's arguments say what it will be.
 */
final class PolicyDocuments {
  private static final String TYPE = "aws_iam_policy_document";
  private static final int DEEPEST_NESTING = 8;

  private final Plan plan;
  private final Map<String, Policy> byText = new HashMap<>();

  PolicyDocuments(Plan plan) {
    this.plan = plan;
  }

  static Policy parse(Value json) {
    return Policy.parse(json.text().orElse("")).orElse(Policy.OPAQUE);
  }

  /** Many roles have the very same trust policy. */
  Policy shared(Value json) {
    return byText.computeIfAbsent(json.text().orElse(""), first -> parse(json));
  }

  Policy after(Resource resource, String path) {
    Optional<Resource> document = source(resource, path);
    return document.isPresent()
        ? render(document.get(), DEEPEST_NESTING)
        : shared(resource.after().path(path));
  }

  /** The deferred document that an attribute waits for, when it waits for that alone. */
  Optional<Resource> source(Resource resource, String path) {
    List<Resource> awaited =
        resource.after().path(path).isUnknown() ? awaited(resource, path) : List.of();
    return awaited.size() == 1 && awaited.get(0).type().equals(TYPE)
        ? Optional.of(awaited.get(0))
        : Optional.empty();
  }

  /** The references of a {@code for_each} block omit the key, so namesakes are paired by key. */
  private List<Resource> awaited(Resource resource, String path) {
    List<Resource> referenced = plan.configuration().referencedBy(resource.address(), path);
    if (referenced.isEmpty()) {
      return iteratedOver(resource.address(), path);
    }
    Optional<String> key = innermostKey(resource.address());
    Set<String> paired = new HashSet<>();
    for (Resource other : referenced) {
      if (key.isPresent() && other.address().key().equals(key)) {
        paired.add(other.address().block());
      }
    }
    List<Resource> awaited = new ArrayList<>();
    for (Resource other : referenced) {
      boolean meant =
          other.address().key().equals(key) || !paired.contains(other.address().block());
      if (meant && (other.action() == Action.READ || other.action().creates())) {
        awaited.add(other);
      }
    }
    return awaited;
  }

  /** The document that is {@code each.value} in a block whose {@code for_each} is the documents. */
  private List<Resource> iteratedOver(ResourceAddress address, String path) {
    List<String> used = plan.configuration().expression(address, path).get("references").texts();
    List<String> over =
        plan.configuration().block(address).path("for_each_expression.references").texts();
    if (over.size() != 1
        || !(used.contains("each.value.json") || used.contains("each.value.minified_json"))) {
      return List.of();
    }
    String key =
        address.text().substring(address.modulePrefix().length() + address.block().length());
    return plan.at(new ResourceAddress(address.modulePrefix() + over.get(0) + key)).stream()
        .toList();
  }

  private static Optional<String> innermostKey(ResourceAddress address) {
    Optional<String> key = Optional.empty();
    for (ResourceAddress.Step step : address.steps()) {
      key = step.key().isPresent() ? step.key() : key;
    }
    return key;
  }

  private Policy render(Resource document, int depth) {
    List<Statement> statements = new ArrayList<>();
    for (Policy source : merged(document, "source", depth)) {
      statements.addAll(source.statements());
    }
    Value own = document.after().get("statement");
    if (own.isUnknown()) {
      statements.add(Statement.UNKNOWN);
    }
    for (Value block : own.items()) {
      override(statements, StatementBlocks.read(block));
    }
    for (Policy later : merged(document, "override", depth)) {
      later.statements().forEach(statement -> override(statements, statement));
    }
    return new Policy(statements);
  }

  private List<Policy> merged(Resource document, String kind, int depth) {
    String path = kind + "_policy_documents";
    Value list = document.after().get(path);
    List<Value> texts = list.isUnknown() ? List.of(list) : list.items();
    int unknown = Collections.frequency(texts, Value.UNKNOWN);
    List<Resource> nested = unknown == 0 || depth == 0 ? List.of() : awaited(document, path);
    boolean traced =
        unknown > 0
            && nested.size() == unknown
            && nested.stream().allMatch(one -> one.type().equals(TYPE));
    List<Policy> policies = new ArrayList<>();
    Value legacy = document.after().get(kind + "_json");
    if (!legacy.isUnset()) {
      policies.add(parse(legacy));
    }
    int next = 0;
    for (Value text : texts) {
      if (!text.isUnset()) {
        policies.add(
            text.isUnknown() && traced ? render(nested.get(next++), depth - 1) : parse(text));
      }
    }
    return policies;
  }

  /** A later statement takes the place of one with the same, non-empty {@code sid}. */
  private static void override(List<Statement> statements, Statement later) {
    if (!later.sid().isEmpty()) {
      statements.removeIf(old -> old.sid().equals(later.sid()));
    }
    statements.add(later);
  }
}
