package dev.preflight.plan;

import dev.preflight.io.InputException;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;

/** Streams {@code terraform show -json}, one resource at a time. */
final class PlanParser {
  private final JsonParser json;
  private final String name;
  private final List<Resource> changes = new ArrayList<>();
  private final List<Resource> prior = new ArrayList<>();
  private final Set<String> changed = new HashSet<>();
  private final Set<String> secrets = new HashSet<>();
  private final Map<String, Value> sections = new HashMap<>();

  PlanParser(JsonParser json, String name) {
    this.json = json;
    this.name = name;
  }

  Plan parse() {
    json.nextToken();
    eachField(
        section -> {
          switch (section) {
            case "resource_changes" -> eachItem(() -> addChange(ValueParser.read(json)));
            case "prior_state", "planned_values" -> readState(section);
            case "resource_drift", "relevant_attributes", "checks" -> json.skipChildren();
            default -> sections.put(section, ValueParser.read(json));
          }
        });
    Value top = new Value.Fields(sections);
    if (top.get("errored").isTrue()) {
      throw new InputException(name + " is an errored plan. Fix the error and plan again.");
    }
    if (changes.isEmpty() && !sections.containsKey("planned_values")) {
      throw new InputException(name + " is not a plan. Run: terraform show -json tfplan");
    }
    collectSensitiveVariables(top);
    prior.stream().filter(r -> !changed.contains(r.address().text())).forEach(changes::add);
    return new Plan(header(top), changes, top, new Secrets(secrets));
  }

  private void readState(String section) {
    sections.put(section, Value.ABSENT);
    if (section.equals("prior_state")) {
      readModule();
    } else {
      json.skipChildren();
    }
  }

  private void readModule() {
    eachField(
        field -> {
          switch (field) {
            case "values", "root_module" -> readModule();
            case "child_modules" -> eachItem(this::readModule);
            case "resources" -> eachItem(this::readPriorResource);
            default -> json.skipChildren();
          }
        });
  }

  private void readPriorResource() {
    Map<String, Value> fields = new HashMap<>();
    Value entry = new Value.Fields(fields);
    eachField(
        field -> {
          if (isChanged(entry)) {
            json.skipChildren();
          } else {
            fields.put(field, ValueParser.read(json));
          }
        });
    if (!isChanged(entry)) {
      Value values = concealed(entry, entry.get("values"), entry.get("sensitive_values"));
      prior.add(resource(entry, Action.UNPLANNED, values, values));
    }
  }

  private boolean isChanged(Value entry) {
    return changed.contains(entry.get("address").text().orElse(""));
  }

  private void addChange(Value entry) {
    if (entry.get("mode").text().equals(Optional.of("ephemeral"))) {
      return;
    }
    Value change = entry.get("change");
    Action action =
        Action.of(change.get("actions").texts())
            .orElseThrow(() -> new InputException(name + " has a change with unknown actions"));
    Value before = concealed(entry, change.get("before"), change.get("before_sensitive"));
    Value planned = Masks.unknown(change.get("after"), change.get("after_unknown"));
    Value after = concealed(entry, planned, change.get("after_sensitive"));
    boolean stays = action == Action.FORGET || (action == Action.NO_OP && before != Value.ABSENT);
    Resource resource = resource(entry, action, before, stays ? before : after);
    changes.add(resource);
    changed.add(resource.address().text());
  }

  private Value concealed(Value entry, Value values, Value mask) {
    // The provider marks every SSM value sensitive, even AWS's public AMI ids and releases.
    boolean published =
        entry.get("type").text().equals(Optional.of("aws_ssm_parameter"))
            && values.get("name").text().orElse("").startsWith("/aws/service/");
    return published ? values : Masks.sensitive(values, mask, secrets::add);
  }

  private static Resource resource(Value entry, Action action, Value before, Value after) {
    return new Resource(
        new Address(entry.get("address").text().orElse("")),
        entry.get("mode").text().equals(Optional.of("data")),
        entry.get("type").text().orElse(""),
        action,
        before,
        after,
        entry.path("change.replace_paths").items().stream().map(PlanParser::dotted).toList(),
        entry.get("action_reason").text(),
        !entry.get("deposed").isUnset() || !entry.get("deposed_key").isUnset());
  }

  private static String dotted(Value path) {
    return path.items().stream()
        .filter(Value.Text.class::isInstance)
        .flatMap(step -> step.text().stream())
        .collect(Collectors.joining("."));
  }

  private void collectSensitiveVariables(Value top) {
    top.path("configuration.root_module.variables")
        .fields()
        .forEach(
            (variable, declaration) -> {
              if (declaration.get("sensitive").isTrue()) {
                Masks.conceal(top.get("variables").get(variable).get("value"), secrets::add);
                Masks.conceal(declaration.get("default"), secrets::add);
              }
            });
  }

  private static Plan.Header header(Value top) {
    List<Address> deferred =
        top.get("deferred_changes").items().stream()
            .flatMap(entry -> entry.path("resource_change.address").text().stream())
            .map(Address::new)
            .toList();
    return new Plan.Header(timestamp(top), !top.get("complete").isFalse(), deferred);
  }

  private static Optional<Instant> timestamp(Value top) {
    try {
      return top.get("timestamp").text().map(Instant::parse);
    } catch (DateTimeParseException notATime) {
      return Optional.empty();
    }
  }

  private void eachField(Consumer<String> reader) {
    if (json.currentToken() != JsonToken.START_OBJECT) {
      json.skipChildren();
      return;
    }
    for (String field = json.nextName(); field != null; field = json.nextName()) {
      json.nextToken();
      reader.accept(field);
    }
  }

  private void eachItem(Runnable reader) {
    if (json.currentToken() != JsonToken.START_ARRAY) {
      json.skipChildren();
      return;
    }
    while (json.nextToken() != JsonToken.END_ARRAY) {
      reader.run();
    }
  }
}
