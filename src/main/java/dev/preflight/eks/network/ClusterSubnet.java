package dev.preflight.eks.network;

import dev.preflight.aws.AwsScope;
import dev.preflight.aws.vpc.Egress;
import dev.preflight.aws.vpc.Egress.Kind;
import dev.preflight.eks.cluster.EksCluster;
import dev.preflight.terraform.plan.Resource;
import java.util.List;
import java.util.Set;

/**
 * A subnet that exists on both sides of the apply and that Kubernetes uses, or seems to.
 *
 * @param name its resource address where the plan has it, else its id
 * @param vpc empty when nothing tells it
 * @param publicHosts whether instances in it get a public IP address; true when that is not known
 * @param clusters those whose node groups, Fargate profiles or nodes are shown to run in it
 * @param use why it matters, as a line of evidence
 */
record ClusterSubnet(
    String id,
    String name,
    String vpc,
    AwsScope scope,
    boolean publicHosts,
    Set<EksCluster> clusters,
    String use,
    Egress before,
    Egress after) {
  boolean hasNodes() {
    return !clusters.isEmpty();
  }

  /** The resources on either way out that the apply changes. */
  List<Resource> changedHops() {
    return Cuts.changed(before.hops(), after.hops());
  }

  /** Whether it had a way out, or may have had, and is left with none that its nodes can use. */
  boolean isCutOff() {
    boolean needsPublicIp =
        after.kind() == Kind.INTERNET && before.kind() != Kind.INTERNET && !publicHosts;
    return !changedHops().isEmpty()
        && after.kind() != Kind.UNKNOWN
        && (before.isOpen() || before.kind() == Kind.UNKNOWN)
        && (!after.isOpen() || needsPublicIp);
  }
}
