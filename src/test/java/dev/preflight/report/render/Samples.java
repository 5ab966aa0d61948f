package dev.preflight.report.render;

import dev.preflight.config.AcceptedGap;
import dev.preflight.config.Suppressions;
import dev.preflight.fact.Fact;
import dev.preflight.fact.MissingInput;
import dev.preflight.fact.Remedy;
import dev.preflight.kube.WorkloadId;
import dev.preflight.model.AccessChain;
import dev.preflight.model.AccessChain.Outcome;
import dev.preflight.model.AttributeRef;
import dev.preflight.model.GroupId;
import dev.preflight.model.KubeVersion;
import dev.preflight.model.NodeShape;
import dev.preflight.model.Requester;
import dev.preflight.model.SubnetLoad;
import dev.preflight.model.change.Change;
import dev.preflight.platform.Occasion;
import dev.preflight.rehearsal.Timeline;
import dev.preflight.rehearsal.Timeline.Step;
import dev.preflight.report.ClusterSummary;
import dev.preflight.report.GroupSummary;
import dev.preflight.report.Ownership;
import dev.preflight.report.PlanReport;
import dev.preflight.report.Report;
import dev.preflight.report.Reported;
import dev.preflight.rules.Concern;
import dev.preflight.rules.Fault;
import dev.preflight.rules.Finding;
import dev.preflight.rules.NotChecked;
import dev.preflight.rules.Severity;
import dev.preflight.runbook.Fixes;
import dev.preflight.runbook.Runbook;
import dev.preflight.terraform.plan.Action;
import dev.preflight.terraform.plan.ResourceAddress;
import dev.preflight.terraform.source.Location;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * Reports that use every part of every format, so that tests do not depend on the rules' wording.
 */
final class Samples {
  /** Something that acts in each format, were it not escaped. */
  static final List<String> HOSTILE_NAMES =
      List.of(
          "</title></style></pre></code>\"'><script>parent.document.title='ran'</script><img src=/beacon>",
          "a | b \\| c \\\\| ``` ~~~ `d` *e* _f_ ~~g~~ $h$ &amp; <b>i</b> <!-- \\",
          "@octocat #12 [x](https://example.com) ![y](/beacon) www.example.com me@example.com [^1]",
          "x\n::error::forged\r\n  ::add-mask::y ##[error]z ##vso[task.complete]\n```\n# heading",
          "::stop-commands::x %0A,line=9 ]]> {0}",
          "\033[2J\033]0;t\007\0"
              + Character.toString(0x9b)
              + Character.toString(0x202e)
              + Character.toString(0xd800)
              + Character.toString(0xffff),
          "1. # - + " + "long".repeat(60));

  private final UnaryOperator<String> spelling;
  private final String module;

  private Samples(UnaryOperator<String> spelling, String module) {
    this.spelling = spelling;
    this.module = module;
  }

  static Report upgrade() {
    return new Report(List.of(new Samples(text -> text, "").plan(3)));
  }

  /** Two plans, in which every text that could come from outside is {@code name}. */
  static Report allNamed(String name) {
    PlanReport plan = new Samples(text -> name, "").plan(3);
    return new Report(List.of(plan, plan));
  }

  /** One cluster a plan; the first has {@code nodes} nodes. */
  static Report large(int clusters, int nodes) {
    return new Report(
        IntStream.range(0, clusters)
            .mapToObj(
                i -> new Samples(text -> text, "module.cluster" + i + ".").plan(i == 0 ? nodes : 3))
            .toList());
  }

  static Report nothingFound(NotChecked... gaps) {
    return new Report(List.of(planWith(List.of(), List.of(gaps))));
  }

  static PlanReport planWith(List<Reported> findings, List<NotChecked> gaps) {
    return new PlanReport(
        "plan.json",
        Occasion.Question.APPLY,
        List.of("plan"),
        Ownership.NONE,
        List.of(),
        findings,
        gaps,
        List.of(),
        List.of("pdb-missing"),
        List.of(),
        List.of(),
        new Suppressions(List.of(), List.of(), List.of()),
        List.of(),
        List.of(),
        Runbook.EMPTY,
        Fixes.NONE);
  }

  static Reported reported(Finding finding, String sourceDir, Optional<Location> location) {
    return new Reported(
        "0a1b2c3d",
        finding,
        List.of(),
        finding.severity(),
        "plan.json",
        sourceDir,
        location,
        Optional.empty());
  }

  static List<String> rules(Report report) {
    return report.findings().stream().map(reported -> reported.finding().rule()).toList();
  }

  private PlanReport plan(int nodes) {
    Finding stalls =
        new Finding(
            "pdb-blocks-drain",
            Severity.BLOCKER,
            address(),
            List.of(new ResourceAddress(text("aws_launch_template.web"))),
            List.of(workload()),
            text("Rolling \"web\" stalls: a budget allows no disruption."),
            List.of(
                text("budget orders has maxUnavailable 0"), text("see `kubectl get pdb -n shop`")),
            text("set maxUnavailable to 1"),
            AttributeRef.block(address()),
            Optional.of(new GroupId(address(), text("web"))),
            Concern.STALLED_DRAIN);
    Finding pinned =
        finding(
            "node-version-pinned",
            Severity.WARNING,
            "\"batch\" stays on 1.30 while the cluster moves to 1.31.");
    Fault fault = new Fault("api-removed", text("IllegalStateException: no table"));
    Finding own =
        finding("team-change-window", Severity.NOTE, "Rolls belong in the change window.");
    return new PlanReport(
        text(module + "infra/plan.json"),
        Occasion.Question.APPLY,
        List.of("plan", "cluster", "AWS"),
        new Ownership(List.of(clusterName()), Map.of()),
        List.of(cluster(nodes)),
        List.of(
            at(stalls, 12),
            at(pinned, 19),
            new Reported(
                id(own),
                own,
                List.of(clusterName()),
                Severity.BLOCKER,
                text(module + "infra/plan.json"),
                "",
                Optional.empty(),
                Optional.empty())),
        List.of(
            new NotChecked(
                "addon-incompatible",
                text("add-on versions"),
                MissingInput.from(
                    "aws", text("eks:DescribeAddonVersions was denied"), Remedy.NONE)),
            fault.asGap()),
        List.of(
            new Change(
                new ResourceAddress("helm_release.ingress"),
                Action.UPDATE,
                Change.Status.NOT_UNDERSTOOD,
                List.of(text("values")),
                text("The plan does not show what the chart renders."))),
        List.of("node-version-pinned", "pdb-blocks-drain", "version-skew"),
        List.of(fault),
        List.of(text("The listing holds no volumes, so the cluster is taken to have none.")),
        new Suppressions(
            List.of(
                new Suppressions.Suppressed(
                    finding("pdb-missing", Severity.WARNING, "A workload has no budget."),
                    Severity.BLOCKER,
                    text("it is a cache"),
                    text(".preflight.yaml:4"))),
            List.of(text("The suppression at .preflight.yaml:9 has expired.")),
            List.of(
                new AcceptedGap(
                    "aws", text("the role may not read add-ons"), text(".preflight.yaml:12")))),
        List.of(subnet("subnet-roomy", 200), subnet("subnet-full", 8)),
        List.of(chain()),
        runbook(),
        Fixes.NONE);
  }

  private Finding finding(String rule, Severity severity, String message) {
    return new Finding(
        rule,
        severity,
        address(),
        List.of(),
        List.of(),
        text(message),
        List.of(),
        "",
        AttributeRef.block(address()),
        Optional.empty(),
        Concern.OTHER);
  }

  private Reported at(Finding finding, int line) {
    return new Reported(
        id(finding),
        finding,
        List.of(clusterName()),
        finding.severity(),
        text(module + "infra/plan.json"),
        "infra/",
        Optional.of(new Location(text("nodes.tf"), line, text("version = var.release"))),
        Optional.of(new Runbook.Place(0, 0, text("Loosen the budget")))
            .filter(step -> finding.severity() == Severity.BLOCKER));
  }

  private String id(Finding finding) {
    return "%08x".formatted((module + finding.rule()).hashCode());
  }

  private String clusterName() {
    return text("shop" + module.replaceAll("\\D", ""));
  }

  private ClusterSummary cluster(int nodes) {
    List<Step> steps = new ArrayList<>(List.of(step(Timeline.Kind.CORDON, nodes, List.of())));
    for (int node = 0; node < nodes; node++) {
      steps.add(step(Timeline.Kind.ADD, 1, List.of()));
      steps.add(
          step(
              Timeline.Kind.DRAIN,
              1,
              node == nodes / 2
                  ? List.of(
                      new Timeline.Stuck(workload(), text("pod orders-1 is refused by its budget")))
                  : List.of()));
      steps.add(step(Timeline.Kind.TERMINATE, 1, List.of()));
    }
    Timeline timeline = new Timeline(address(), text("web"), steps, Duration.ofMinutes(nodes));
    return new ClusterSummary(
        clusterName(),
        Optional.empty(),
        "EKS",
        KubeVersion.parse("1.30"),
        KubeVersion.parse("1.31"),
        Action.UPDATE,
        List.of(
            new GroupSummary(
                address(),
                text("web"),
                nodes,
                GroupSummary.Kind.ROLL,
                text("rolls, 1 at a time"),
                text("version 1.30 → 1.31"),
                shape("1.30"),
                shape("1.31"),
                Optional.of(timeline)),
            new GroupSummary(
                address(),
                text("batch"),
                1,
                GroupSummary.Kind.LEFT_BEHIND,
                text("stays on 1.30"),
                text("pinned at nodes.tf:19"),
                shape("1.30"),
                shape("1.30"),
                Optional.empty())));
  }

  private Step step(Timeline.Kind kind, int nodes, List<Timeline.Stuck> stuck) {
    boolean drains = kind == Timeline.Kind.DRAIN;
    return new Step(kind, nodes, drains ? List.of(text("node")) : List.of(), drains ? 7 : 0, stuck);
  }

  private Optional<NodeShape> shape(String version) {
    return Optional.of(
        new NodeShape(
            Optional.empty(),
            KubeVersion.parse(version),
            Optional.of(
                new NodeShape.Image(
                    text("ami-" + version), Optional.empty(), AttributeRef.block(address()))),
            List.of(text("m5.large")),
            new NodeShape.Size(3, 1, 6, false),
            List.of(text("us-west-2a")),
            List.of(),
            new NodeShape.Registration(Map.of(), Map.of(), List.of(), true),
            Optional.empty()));
  }

  private SubnetLoad subnet(String id, int free) {
    SubnetLoad.Demand demand =
        new SubnetLoad.Demand(
            AttributeRef.block(address()),
            Requester.controlPlane(text("Rolling web")),
            new SubnetLoad.Need(10, 0),
            new SubnetLoad.Need(40, 0),
            0,
            List.of(),
            "");
    return new SubnetLoad(
        text(id),
        Optional.of(text("us-west-2a")),
        Optional.of(text("10.0.0.0/24")),
        Fact.of(new SubnetLoad.Room(251, free, true, Fact.of(0))),
        List.of(demand));
  }

  private AccessChain chain() {
    AccessChain.Account account =
        new AccessChain.Account(text("shop/orders"), Outcome.LOST, List.of(workload()));
    return new AccessChain(
        text("oidc.example"),
        Outcome.KEPT,
        List.of(
            new AccessChain.Role(
                text("orders-role"), Optional.of(address()), Outcome.LOST, List.of(account))));
  }

  private Runbook runbook() {
    Runbook.Comparison ways =
        new Runbook.Comparison(
            List.of(text("In place"), text("Blue-green")),
            List.of(new Runbook.Row(text("Extra nodes"), List.of(text("1"), text("3")))));
    Runbook.Step step =
        new Runbook.Step(
            text("Loosen the budget"),
            Runbook.Passage.of(text("Let one pod go."), text("kubectl -n shop edit pdb orders")),
            Runbook.Passage.of(
                text("It allows one disruption."), text("kubectl -n shop get pdb orders")),
            Runbook.Passage.of(text("Edit it back.")));
    return new Runbook(
        List.of(
            new Runbook.Procedure(
                text("Upgrade shop"),
                text("Clear the blocker first."),
                Optional.of(ways),
                List.of(step),
                List.of(address()))));
  }

  private ResourceAddress address() {
    return new ResourceAddress(module + text("aws_eks_node_group.this[\"web\"]"));
  }

  private WorkloadId workload() {
    return new WorkloadId(text("shop"), "Deployment", text("orders"));
  }

  private String text(String usual) {
    return spelling.apply(usual);
  }
}
