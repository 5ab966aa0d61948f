package dev.preflight.aws.iam;

import dev.preflight.aws.AwsScope;
import dev.preflight.aws.AwsTopic;
import dev.preflight.aws.Iam;
import dev.preflight.fact.Fact;
import dev.preflight.fact.Facts;
import dev.preflight.fact.Query;
import dev.preflight.io.Lazy;
import dev.preflight.model.AttributeRef;
import dev.preflight.terraform.plan.Plan;
import dev.preflight.terraform.plan.Resource;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The IAM side of a plan: roles, what they trust, and the policies on them. */
public final class IamPlan {
  private final Plan plan;
  private final Facts aws;

  private final PolicyDocuments documents;
  private final IamRoles roles;
  private final ManagedPolicies policies;

  private final Map<IamRole, List<Resource>> exclusives = new HashMap<>();
  private final Map<IamRole, Trust> trusts = new HashMap<>();
  private final Map<IamRole, Grants> grants = new HashMap<>();
  private final List<IamRole> destroyed = new ArrayList<>();
  private final List<IamRole> withSameTrust = new ArrayList<>();
  private final Set<IamRole> withEditedTrust = new LinkedHashSet<>();
  private final Set<IamRole> withEditedGrants = new LinkedHashSet<>();
  private final Lazy<Attachments> attachments;

  public IamPlan(Plan plan, Facts aws) {
    this.plan = plan;
    this.aws = aws;

    documents = new PolicyDocuments(plan);
    roles = new IamRoles(plan);
    policies = new ManagedPolicies(plan, documents);
    attachments = new Lazy<>(() -> new Attachments(plan, roles, policies));
    for (Resource list : plan.ofType(GrantLedger.ONLY_ATTACHED, GrantLedger.ONLY_INLINE)) {
      list.latest("role_name")
          .text()
          .map(name -> roles.namedAfter(name, list))
          .ifPresent(
              role -> exclusives.computeIfAbsent(role, absent -> new ArrayList<>()).add(list));
    }
    boolean anyGrantChanges =
        Attachments.changeIn(plan)
            || plan.changesAny(
                ManagedPolicies.TYPE, GrantLedger.ONLY_ATTACHED, GrantLedger.ONLY_INLINE)
            || plan.updates(IamRoles.TYPE, GrantLedger.OWN_POLICIES);
    if (anyGrantChanges) {
      // Attachments also name roles of other Terraform states, which then join the plan's own.
      attachments.get();
    }
    for (IamRole role : roles.all()) {
      classify(role, anyGrantChanges);
    }
  }

  private void classify(IamRole role, boolean anyGrantChanges) {
    if (role.isDestroyed()) {
      destroyed.add(role);
    }
    if (role.trustChanges()) {
      Trust trust = plannedTrust(role);
      (trust.before().isEquivalentTo(trust.after()) ? withSameTrust : withEditedTrust).add(role);
    }
    if (anyGrantChanges && role.fate() != IamRole.Fate.CREATED && ledger(role).isEdited()) {
      withEditedGrants.add(role);
    }
  }

  public IamRoles roles() {
    return roles;
  }

  public List<IamRole> destroyed() {
    return destroyed;
  }

  /** The roles whose trust policy shows as changed, and is proved to come out equivalent. */
  public List<IamRole> withSameTrust() {
    return withSameTrust;
  }

  /** The roles whose trust policy changes, with no such proof. */
  public Set<IamRole> withEditedTrust() {
    return withEditedTrust;
  }

  /** The existing roles of which the apply may change what they are allowed to do. */
  public Set<IamRole> withEditedGrants() {
    return withEditedGrants;
  }

  /** The roles that are destroyed, or whose trust or permissions may change. */
  public List<IamRole> touched() {
    return Stream.of(destroyed, withEditedTrust, withEditedGrants)
        .flatMap(Collection::stream)
        .distinct()
        .toList();
  }

  /** The ARNs that Terraform ran as when it made the plan. */
  public List<String> planners() {
    return plan.ofType("data.aws_caller_identity").stream()
        .flatMap(caller -> caller.latest("arn").text().stream())
        .toList();
  }

  public boolean isPlanner(String arn) {
    return planners().stream().map(Arns::principal).anyMatch(Arns.principal(arn)::equals);
  }

  public List<Attachment> attachments(IamRole role) {
    return attachments.get().of(role);
  }

  /** From the plan, or from AWS for a role that the plan only names. */
  public Fact<Trust> trust(IamRole role) {
    boolean inPlan =
        role.resource().isPresent()
            || role.anchor().before().get(IamRoles.TRUST).text().isPresent();
    return inPlan
        ? Fact.of(plannedTrust(role))
        : aws.get(AwsTopic.ROLE, role.arn()).map(IamPlan::trustOf);
  }

  /** For a role that the plan manages or looks up. */
  public Trust plannedTrust(IamRole role) {
    return trusts.computeIfAbsent(role, this::readTrust);
  }

  private Trust readTrust(IamRole role) {
    Resource anchor = role.anchor();
    Policy before =
        anchor.existsBefore()
            ? documents.shared(anchor.before().get(IamRoles.TRUST))
            : Policy.EMPTY;
    if (role.trustChanges() || anchor.action().creates()) {
      return new Trust(before, documents.after(anchor, IamRoles.TRUST));
    }
    return new Trust(before, anchor.existsAfter() ? before : Policy.EMPTY);
  }

  public static Trust trustOf(Iam.Role live) {
    return Trust.unchanged(Policy.parse(live.trustPolicy()).orElse(Policy.OPAQUE));
  }

  /** The deferred document that the role's trust policy comes from. */
  public Optional<AttributeRef> trustDocument(IamRole role) {
    return documents
        .source(role.anchor(), IamRoles.TRUST)
        .map(document -> AttributeRef.of(document, "statement"));
  }

  public Grants grants(IamRole role) {
    return grants.computeIfAbsent(
        role, key -> ledger(role).settle(aws.get(AwsTopic.ATTACHED_POLICIES, role.arn())));
  }

  private GrantLedger ledger(IamRole role) {
    return new GrantLedger(
        role, attachments(role), exclusives.getOrDefault(role, List.of()), policies, documents);
  }

  /** Whether a KMS key's policy comes to allow a role, or its AWS account, less use of the key. */
  public Truth narrowsKey(Resource key, Resource holder, String role) {
    Policy before = PolicyDocuments.parse(key.before().get("policy"));
    Policy after = documents.after(holder, "policy");
    Truth narrowed = Truth.NO;
    for (String principal : List.of(role, Arns.account(role))) {
      for (String action : List.of("kms:Decrypt", "kms:Encrypt", "kms:DescribeKey")) {
        Request request = new Request(Statement.principal("AWS", principal), action, Map.of());
        narrowed =
            narrowed.or(
                before
                    .allows(request, any -> Truth.YES)
                    .and(after.allows(request, any -> Truth.YES).not()));
      }
    }
    return narrowed;
  }

  /** How an edited trust policy changes, as evidence. */
  public List<String> trustDifferences(IamRole role) {
    return quote(plannedTrust(role).differences(), role, trustDocument(role).stream().toList());
  }

  /**
   * Lines that quote parts of a role's policies, unless one is sensitive: masking knows only the
   * whole.
   */
  public List<String> quote(List<String> lines, IamRole role, List<AttributeRef> sources) {
    boolean sensitive =
        Stream.concat(role.addresses().stream(), sources.stream().map(AttributeRef::address))
            .flatMap(address -> plan.at(address).stream())
            .anyMatch(source -> source.before().hasSensitive() || source.after().hasSensitive());
    return sensitive ? List.of("the policy is sensitive, so it is not quoted") : lines;
  }

  /**
   * What to ask AWS about a role that lives in another Terraform state, if its AWS account is
   * known.
   */
  public static List<Query> questionsAbout(IamRole role) {
    return role.resource().isPresent() || Arns.account(role.arn()).isEmpty()
        ? List.of()
        : List.of(
            Query.in(AwsScope.ofArn(role.arn()))
                .with(AwsTopic.ROLE, role.arn())
                .with(AwsTopic.ATTACHED_POLICIES, role.arn()));
  }
}
