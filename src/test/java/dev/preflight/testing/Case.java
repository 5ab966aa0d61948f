package dev.preflight.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.preflight.cli.Catalogue;
import dev.preflight.fact.Facts;
import dev.preflight.fact.Needs;
import dev.preflight.model.Model;
import dev.preflight.platform.Analysis;
import dev.preflight.platform.PlanAnalysis;
import dev.preflight.report.PlanReport;
import dev.preflight.report.PlanReports;
import dev.preflight.report.Report;
import dev.preflight.rules.Check;
import dev.preflight.rules.Rule;
import dev.preflight.rules.SharedAnalysis;
import dev.preflight.snapshot.StateFiles;
import dev.preflight.terraform.plan.Plan;
import dev.preflight.terraform.plan.PlanReader;
import dev.preflight.terraform.plan.ResourceAddress;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** A folder under {@code fixtures/}, edited in memory to make a variant, and then checked. */
public final class Case {
  /** In the name of the folder that state files are read from, which differs in each run. */
  public static final String SCRATCH = "preflight-case";

  private static final JsonMapper JSON = new JsonMapper();

  private final Path folder;
  private final ObjectNode plan;
  private final Map<String, JsonNode> states = new TreeMap<>();
  private UnaryOperator<Facts> moreFacts = facts -> facts;

  private Case(Path folder) {
    this.folder = folder;
    this.plan = (ObjectNode) JSON.readTree(folder.resolve("plan.json"));
    String[] names = folder.resolve("state").toFile().list();
    for (String name : names == null ? new String[0] : names) {
      states.put(name, JSON.readTree(folder.resolve("state").resolve(name)));
    }
  }

  /** Such as {@code Case.of("eks/upgrade")}. */
  public static Case of(String fixture) {
    return new Case(Path.of("fixtures", fixture));
  }

  public static JsonNode json(String text) {
    return JSON.readTree(text);
  }

  public Case editPlan(Consumer<ObjectNode> edit) {
    edit.accept(plan);
    return this;
  }

  /** The {@code change} object of an entry in {@code resource_changes}. */
  public ObjectNode change(String address) {
    for (JsonNode entry : plan.path("resource_changes")) {
      if (entry.path("address").asString().equals(address)) {
        return (ObjectNode) entry.get("change");
      }
    }
    throw new AssertionError(folder + " has no change at " + address);
  }

  public Case actions(String address, String... actions) {
    ArrayNode list = change(address).putArray("actions");
    Stream.of(actions).forEach(list::add);
    return this;
  }

  /** Sets a planned value, at a JSON pointer such as {@code /scaling_config/0/min_size}. */
  public Case after(String address, String pointer, String json) {
    ObjectNode change = change(address);
    set(change, "/after" + pointer, json);
    if (change.at("/after_unknown" + pointer).isBoolean()) {
      set(change, "/after_unknown" + pointer, "false");
    }
    return change.at("/actions/0").asString().equals("no-op") ? actions(address, "update") : this;
  }

  public Case before(String address, String pointer, String json) {
    set(change(address), "/before" + pointer, json);
    return this;
  }

  /** Sets a value that the apply leaves as it is. */
  public Case standing(String address, String pointer, String json) {
    set(change(address), "/after" + pointer, json);
    return before(address, pointer, json);
  }

  /** Adds an entry to {@code resource_changes}. Either side may be "null". */
  public Case add(String address, String before, String after, String... actions) {
    List<ResourceAddress.Step> steps = new ResourceAddress(address).steps();
    ObjectNode entry =
        plan.withArrayProperty("resource_changes").addObject().put("address", address);
    entry.put(
        "mode", new ResourceAddress(address).block().startsWith("data.") ? "data" : "managed");
    entry.put("type", steps.get(steps.size() - 2).name());
    entry.putObject("change").set("before", json(before)).set("after", json(after));
    return actions(address, actions);
  }

  /** Edits a file of {@code state/}; a new name starts as an empty object. */
  public Case editState(String file, Consumer<ObjectNode> edit) {
    edit.accept((ObjectNode) states.computeIfAbsent(file, name -> JSON.createObjectNode()));
    return this;
  }

  /** Edits every object of a kind in {@code state/cluster.json}. */
  public Case editEach(String kind, Consumer<ObjectNode> edit) {
    return editState(
        "cluster.json",
        list ->
            list.path("items")
                .valueStream()
                .filter(item -> item.path("kind").asString().equals(kind))
                .forEach(item -> edit.accept((ObjectNode) item)));
  }

  public Case addObject(String json) {
    return editState("cluster.json", list -> list.withArrayProperty("items").add(json(json)));
  }

  public Case withoutState() {
    states.clear();
    return this;
  }

  /** For facts that no file can hold: {@code withFacts(facts -> facts.merge(...))}. */
  public Case withFacts(UnaryOperator<Facts> change) {
    moreFacts = change;
    return this;
  }

  public byte[] planBytes() {
    return JSON.writeValueAsBytes(plan);
  }

  public PlanAnalysis analysis() {
    Facts facts =
        moreFacts.apply(states.isEmpty() ? Facts.none("--offline was given") : readStates());
    return new PlanAnalysis(Catalogue.PLATFORMS, plan(), facts);
  }

  public Plan plan() {
    return PlanReader.read(new ByteArrayInputStream(planBytes()), "plan.json");
  }

  public Model model() {
    return analysis().shared().model();
  }

  /** What the platforms read for this plan, whatever the rules add. */
  public Needs needs() {
    return Needs.all(
        new PlanAnalysis(Catalogue.PLATFORMS, plan(), Facts.none(""))
            .parts().stream().map(Analysis::needs).toList());
  }

  public Needs needs(Rule<?> rule) {
    return Needs.all(checksOf(rule).stream().map(Check::needs).toList());
  }

  private List<Check<?>> checksOf(Rule<?> rule) {
    return analysis().checks().stream()
        .filter(
            check ->
                check.rule().getClass() == rule.getClass() && check.rule().id().equals(rule.id()))
        .toList();
  }

  /** What one rule says. */
  public Checked check(Rule<?> rule) {
    return Checked.by(checksOf(rule));
  }

  /** What a rule that is not built in says. */
  public Checked checkCustom(Rule<SharedAnalysis> rule) {
    return Checked.by(List.of(new Check<>(rule, analysis().shared())));
  }

  /** What all the rules say. */
  public Checked check() {
    return Checked.by(analysis().checks());
  }

  /** The whole report, with locations and the runbook. */
  public Report report() {
    return report(EnumSet.allOf(PlanReports.Extra.class));
  }

  public Report report(Set<PlanReports.Extra> extras) {
    PlanAnalysis analysis = analysis();
    PlanReport report = Reports.of(analysis, folder.resolve("tf"), extras);
    assertThat(report.faults()).isEmpty();
    return new Report(List.of(report));
  }

  private Facts readStates() {
    try {
      Path scratch = Files.createTempDirectory(SCRATCH);
      List<Path> files = states.keySet().stream().map(scratch::resolve).toList();
      states.forEach((name, state) -> JSON.writeValue(scratch.resolve(name), state));
      try {
        return StateFiles.read(files);
      } finally {
        FileUtils.deleteDirectory(scratch.toFile());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void set(ObjectNode root, String pointer, String json) {
    int slash = pointer.lastIndexOf('/');
    root.withObject(pointer.substring(0, slash))
        .set(pointer.substring(slash + 1).replace("~1", "/"), json(json));
  }
}
