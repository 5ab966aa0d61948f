package dev.preflight.rules;

import dev.preflight.fact.Fact;
import dev.preflight.fact.Facts;
import dev.preflight.io.Lazy;
import dev.preflight.model.Model;
import dev.preflight.model.objects.PlannedObjects;
import dev.preflight.model.usage.UsageGraph;
import dev.preflight.rehearsal.Rehearsals;
import dev.preflight.rules.objects.EditedWorkload;
import dev.preflight.terraform.plan.Plan;
import java.time.LocalDate;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** What the rules that hold on every platform look at. */
public final class SharedAnalysis {
  private final Plan plan;
  private final Facts facts;
  private final Model model;
  private final Lazy<Rehearsals> rehearsals;

  private final Lazy<UsageGraph> usage;

  private final PlannedObjects objects;
  private final Lazy<List<Fact<EditedWorkload>>> editedWorkloads;

  public SharedAnalysis(
      Plan plan, Facts facts, Model model, PlannedObjects objects, Supplier<UsageGraph> usage) {
    this.objects = objects;
    this.editedWorkloads =
        new Lazy<>(() -> objects.changed().stream().flatMap(EditedWorkload::in).toList());
    this.usage = new Lazy<>(usage);
    this.plan = plan;
    this.facts = facts;
    this.model = model;
    this.rehearsals = new Lazy<>(() -> new Rehearsals(model));
  }

  public Plan plan() {
    return plan;
  }

  public Facts facts() {
    return facts;
  }

  public Model model() {
    return model;
  }

  public Rehearsals rehearsals() {
    return rehearsals.get();
  }

  /** The same plan and facts, where the nodes do something else. */
  public SharedAnalysis withModel(Model other) {
    return new SharedAnalysis(plan, facts, other, objects, usage::get);
  }

  public PlannedObjects objects() {
    return objects;
  }

  /** Each is unavailable where its cluster's nodes or pods are. */
  public List<Fact<EditedWorkload>> editedWorkloads() {
    return editedWorkloads.get();
  }

  public UsageGraph usage() {
    return usage.get();
  }

  public Optional<LocalDate> today() {
    return plan.day();
  }
}
