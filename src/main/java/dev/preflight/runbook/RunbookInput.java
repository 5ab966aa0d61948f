package dev.preflight.runbook;

import dev.preflight.model.AttributeRef;
import dev.preflight.model.Cluster;
import dev.preflight.rules.Finding;
import dev.preflight.rules.Rule;
import dev.preflight.rules.Severity;
import dev.preflight.rules.SharedAnalysis;
import dev.preflight.terraform.Edit;
import dev.preflight.terraform.plan.Plan;
import dev.preflight.terraform.source.Sources;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * What advice is written from: the analysis, what the rules found in it, and the user's code.
 *
 * @param sites each cluster, with the platform that knows it
 */
public record RunbookInput(
    SharedAnalysis analysis,
    List<Finding> findings,
    Sources sources,
    List<Site> sites,
    Judge judge,
    Options options) {
  public record Site(Cluster cluster, RunbookSteps platform) {}

  /** Runs the rules again, with the team's suppressions and severities. */
  public interface Judge {
    Outlook plan(Plan other, Predicate<Rule<?>> rules);

    /** The rules about drains alone. */
    List<Finding> drains(SharedAnalysis other);
  }

  /**
   * What the user asked for.
   *
   * @param alternative take the way that is not recommended, wherever there are two
   * @param access the user's options that say which cluster and account to read
   * @param kubectl those of them that kubectl takes too
   * @param aws those that the AWS CLI takes
   */
  public record Options(
      boolean alternative, List<String> access, List<String> kubectl, List<String> aws) {}

  Plan plan() {
    return analysis.plan();
  }

  /** The blockers and warnings. */
  List<Finding> alarms() {
    return findings.stream().filter(it -> it.severity() != Severity.NOTE).toList();
  }

  /** The edits that give these settings their planned values. */
  List<Edit> asPlanned(List<AttributeRef> settings) {
    return settings.stream()
        .map(
            it ->
                Edit.of(
                    Edit.Kind.SET,
                    it.address(),
                    it.path(),
                    plan().at(it.address()).orElseThrow().after().path(it.path())))
        .toList();
  }

  /** Such as {@code nodes.tf:19}, or the attribute's address when the line is not known. */
  public String whereIs(AttributeRef setting) {
    return sources
        .locate(setting.address(), setting.path())
        .map(place -> place.file() + ":" + place.line())
        .orElse(setting.address() + (setting.path().isEmpty() ? "" : "." + setting.path()));
  }

  /** What to do in place of an edit that preflight cannot make, and why. */
  String byHand(Edit edit, String why) {
    String line =
        sources
            .locate(edit.address(), edit.path())
            .filter(any -> plan().at(edit.address()).isPresent())
            .map(at -> " (" + at + ")")
            .orElse(" (in " + edit.address() + ")");
    return !edit.isForAPerson()
        ? edit.instruction()
            + (plan().at(edit.address()).isPresent() ? line : "")
            + ", and change nothing else. preflight cannot, as "
            + why
        : edit.note() + line;
  }

  Optional<Repair> repair(Finding finding) {
    return sites.stream()
        .flatMap(site -> site.platform().repair(site.cluster(), finding).stream())
        .findFirst();
  }
}
