package dev.preflight.aws.iam;

import dev.preflight.io.json.Value;
import dev.preflight.terraform.References;
import dev.preflight.terraform.Side;
import dev.preflight.terraform.plan.Plan;
import dev.preflight.terraform.plan.Resource;
import dev.preflight.terraform.plan.ResourceAddress;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Whether a role may put a KMS key on an EBS volume, by the key's policy and grants in the plan.
 */
public record KeyAccess(Plan plan, Resource key) {
  private static final String TYPE = "aws_kms_key";
  private static final String ALIAS = "aws_kms_alias";
  private static final List<String> FOR_VOLUMES =
      List.of("kms:CreateGrant", "kms:Decrypt", "kms:GenerateDataKeyWithoutPlaintext");

  /** The key that a value names by id, ARN or alias, or that its expression refers to. */
  public static Optional<KeyAccess> of(
      Plan plan, Side side, Resource holder, String path, Value named) {
    Optional<Resource> key =
        named.isUnknown()
            ? Optional.of(References.newObject(plan, holder, path, TYPE))
                .filter(found -> !found.equals(Side.UNRESOLVED))
                .flatMap(address -> plan.at(new ResourceAddress(address)))
            : side.all(plan, TYPE).stream()
                .filter(one -> isCalled(side.of(one), named, "arn", "id"))
                .findFirst();
    if (key.isPresent() || holder.type().equals(ALIAS)) {
      return key.map(found -> new KeyAccess(plan, found));
    }
    return side.all(plan, ALIAS).stream()
        .filter(alias -> isCalled(side.of(alias), named, "arn", "name"))
        .findFirst()
        .flatMap(
            alias -> of(plan, side, alias, "target_key_id", side.of(alias).get("target_key_id")));
  }

  private static boolean isCalled(Value object, Value named, String... attributes) {
    return named.text().isPresent()
        && Stream.of(attributes)
            .anyMatch(attribute -> object.get(attribute).text().equals(named.text()));
  }

  /** The resource whose {@code policy} counts. */
  public Resource policyHolder(Side side) {
    return attached(side, "aws_kms_key_policy").findFirst().orElse(key);
  }

  /** A condition is taken to hold: those on such keys name the service and the account. */
  public Truth allows(String roleArn, Side side) {
    if (attached(side, "aws_kms_grant")
        .map(grant -> side.of(grant).get("grantee_principal"))
        .anyMatch(
            grantee ->
                grantee.isUnknown()
                    || Arns.name(grantee.text().orElse("")).equals(Arns.name(roleArn)))) {
      return Truth.YES;
    }
    Resource holder = policyHolder(side);
    // The default policy leaves it to IAM, where a service-linked role cannot be given more.
    if (holder.action().creates()
        && holder.after().get("policy").isUnknown()
        && plan.configuration().expression(holder.address(), "policy").isUnset()) {
      return Truth.NO;
    }
    Policy policy =
        side == Side.AFTER
            ? new PolicyDocuments(plan).after(holder, "policy")
            : PolicyDocuments.parse(holder.before().get("policy"));
    Policy allowing =
        new Policy(
            policy.statements().stream()
                .filter(one -> one.allows() != Truth.NO || one.conditions().isEmpty())
                .toList());
    return FOR_VOLUMES.stream()
        .map(
            action ->
                allowing.allows(
                    new Request(Statement.principal("AWS", roleArn), action, Map.of()),
                    condition -> Truth.YES))
        .reduce(Truth.YES, Truth::and);
  }

  private Stream<Resource> attached(Side side, String type) {
    return side.all(plan, type).stream()
        .filter(
            one ->
                of(plan, side, one, "key_id", side.of(one).get("key_id"))
                    .filter(found -> found.key.equals(key))
                    .isPresent());
  }
}
