package dev.preflight.terraform.plan;

import dev.preflight.io.Parallel;
import dev.preflight.io.json.Value;
import dev.preflight.io.json.ValueParser;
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
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;

/** Streams {@code terraform show -json}, one resource at a time. */
final class PlanParser {
  private static final int BATCH = 500;

  private final JsonParser json;
  private final ValueParser values;
  private final PlanErrors refusals;
  private final SecretFinder secrets = new SecretFinder();
  private final Entries entries;

  private final List<Resource> prior = new ArrayList<>();

  /** The resources whose change has already given their prior values, as its {@code before}. */
  private final Set<String> withBefore = new HashSet<>();

  /** Whether the rest of the object that is being read only repeats what is known. */
  private boolean repeats;

  private final Set<String> keys = new HashSet<>();
  private final Map<String, Value> sections = new HashMap<>();

  /** Makes resources of the changes, a batch after another, while the parser reads on. */
  private final Parallel.Pool maker = new Parallel.Pool(1);

  private final List<Parallel<List<Resource>>> batches = new ArrayList<>();

  PlanParser(JsonParser json, PlanErrors refusals) {
    this.json = json;
    this.values = ValueParser.sharing(json);
    this.refusals = refusals;
    this.entries = new Entries(secrets, refusals);
  }

  /** Reads the object that starts at the parser's current token. */
  Plan parse() {
    List<Resource> changes = new ArrayList<>();
    try (maker) {
      eachField(this::readSection);
      batches.forEach(batch -> changes.addAll(batch.await()));
    }
    Value top = new Value.Fields(sections);
    if (top.get("errored").isTrue()) {
      throw refusals.errored();
    }
    if (!keys.contains("planned_values") && !keys.contains("resource_changes")) {
      throw refusals.otherDocument(keys);
    }
    secrets.inConfiguration(top.get("configuration"), top.get("variables"));
    top.get("deferred_changes").items().forEach(it -> secrets.inEntry(it.get("resource_change")));
    Set<ResourceAddress> listed = new HashSet<>();
    changes.forEach(it -> listed.add(it.address()));
    prior.stream().filter(it -> !listed.contains(it.address())).forEach(changes::add);
    return new Plan(header(top), changes, top, secrets.secrets(changes));
  }

  private void readSection(String name) {
    keys.add(name);
    switch (name) {
      case "format_version" -> checkFormat(values.next().text().orElse("1"));
      case "resource_changes" -> readChanges();
      case "prior_state" -> readModule();
      case "resource_drift" -> eachItem(() -> secrets.inEntry(values.next()));
      case "output_changes" -> secrets.inOutputChanges(values.next());
      case "configuration",
          "variables",
          "deferred_changes",
          "timestamp",
          "complete",
          "terraform_version",
          "errored" ->
          sections.put(name, values.next());
      default -> json.skipChildren();
    }
  }

  private void checkFormat(String version) {
    if (!version.matches("[01](\\..*)?")) {
      throw refusals.unknownFormat(version);
    }
  }

  private void readChanges() {
    if (json.currentToken() != JsonToken.START_ARRAY
        && json.currentToken() != JsonToken.VALUE_NULL) {
      throw refusals.because("has a resource_changes that is not a list");
    }
    List<Value> batch = new ArrayList<>();
    eachItem(
        () -> {
          Value entry = values.nextFields(this::readEntryField);
          batch.add(entry);
          if (entry.get("change").get("before") instanceof Value.Fields) {
            entry.get("address").text().ifPresent(withBefore::add);
          }
          if (batch.size() == BATCH) {
            handOver(batch);
          }
        });
    handOver(batch);
  }

  private Value readEntryField(String name) {
    repeats = false;
    return switch (name) {
      case "change" -> values.nextFields(this::readChangeField);
      case "module_address", "name", "index", "provider_name" -> skip();
      default -> values.next();
    };
  }

  /** Of a resource that stays as it is, {@code after} is {@code before} again. */
  private Value readChangeField(String name) {
    if (name.endsWith("_identity") || (repeats && name.equals("after"))) {
      return skip();
    }
    Value value = values.next();
    if (name.equals("actions")) {
      repeats = value.texts().equals(List.of("no-op"));
    } else if (name.equals("before")) {
      repeats &= value instanceof Value.Fields;
    }
    return value;
  }

  private void handOver(List<Value> batch) {
    List<Value> read = List.copyOf(batch);
    batch.clear();
    batches.add(
        maker.start(
            () ->
                read.stream()
                    .map(entries::change)
                    .<Resource>mapMulti(Optional::ifPresent)
                    .toList()));
  }

  private void readModule() {
    eachField(
        field -> {
          switch (field) {
            case "values", "root_module" -> readModule();
            case "outputs" -> secrets.inStateOutputs(values.next());
            case "child_modules" -> eachItem(this::readModule);
            case "resources" -> eachItem(this::readPriorResource);
            default -> json.skipChildren();
          }
        });
  }

  /** Most are in {@code resource_changes} too, and are skipped from their address on. */
  private void readPriorResource() {
    repeats = false;
    Value entry = values.nextFields(this::readPriorField);
    if (!repeats && entry.get("address").text().isPresent()) {
      prior.add(entries.unplanned(entry));
    }
  }

  private Value readPriorField(String name) {
    Value value = repeats ? skip() : values.next();
    repeats |= name.equals("address") && withBefore.contains(value.text().orElse(""));
    return value;
  }

  private Value skip() {
    json.skipChildren();
    return Value.ABSENT;
  }

  private static Plan.Header header(Value top) {
    List<ResourceAddress> deferred =
        top.get("deferred_changes").items().stream()
            .flatMap(entry -> entry.path("resource_change.address").text().stream())
            .map(ResourceAddress::new)
            .toList();
    return new Plan.Header(timestamp(top), !top.get("complete").isFalse(), deferred);
  }

  private static Optional<Instant> timestamp(Value top) {
    try {
      // A signed year is past what a calendar can hold.
      return top.get("timestamp")
          .text()
          .filter(it -> Character.isDigit(it.charAt(0)))
          .map(Instant::parse);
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
