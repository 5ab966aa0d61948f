package dev.preflight.rules.eks.access;

import dev.preflight.platform.eks.identity.Grants;
import dev.preflight.rehearsal.iam.Permissions;
import dev.preflight.rehearsal.iam.Policy;
import dev.preflight.rehearsal.iam.Truth;
import java.util.List;

/**
 * Something that EKS needs a role to be allowed to do.
 *
 * @param policy the policy of AWS's that usually allows it; any other that does will do
 * @param harm what happens without it
 */
record Duty(String policy, List<String> actions, String harm) {
  static final Duty JOIN =
      new Duty(
          "AmazonEKSWorkerNodePolicy",
          List.of("ec2:DescribeInstances", "eks:DescribeCluster"),
          "new nodes cannot join");
  static final Duty JOIN_AUTO_MODE =
      new Duty(
          "AmazonEKSWorkerNodeMinimalPolicy",
          List.of("eks-auth:AssumeRoleForPodIdentity"),
          "pods get no Pod Identity credentials");
  static final Duty PULL =
      new Duty(
          "AmazonEC2ContainerRegistryPullOnly",
          List.of("ecr:GetAuthorizationToken", "ecr:BatchGetImage", "ecr:GetDownloadUrlForLayer"),
          "image pulls from ECR fail, those of EKS's own add-ons too");
  static final Duty ADDRESS_PODS =
      new Duty(
          "AmazonEKS_CNI_Policy",
          List.of(
              "ec2:AssignPrivateIpAddresses",
              "ec2:AttachNetworkInterface",
              "ec2:CreateNetworkInterface"),
          "the VPC CNI runs on the node's role, so new pods get no address");
  static final Duty ATTACH_VOLUMES =
      new Duty(
          "AmazonEBSCSIDriverPolicy",
          List.of("ec2:AttachVolume", "ec2:CreateVolume"),
          "the EBS driver runs on the node's role, so volumes no longer attach");
  static final Duty RUN_CLUSTER =
      new Duty(
          "AmazonEKSClusterPolicy",
          List.of("ec2:CreateTags", "ec2:DescribeInstances", "ec2:DescribeNetworkInterfaces"),
          "the control plane cannot look up or register nodes");
  static final List<Duty> RUN_AUTO_MODE =
      List.of(
          new Duty(
              "AmazonEKSComputePolicy",
              List.of("ec2:CreateFleet", "ec2:RunInstances"),
              "Auto Mode cannot start nodes"),
          new Duty(
              "AmazonEKSNetworkingPolicy",
              List.of("ec2:AssignPrivateIpAddresses"),
              "Auto Mode cannot give pods addresses"),
          new Duty(
              "AmazonEKSBlockStoragePolicy",
              List.of("ec2:CreateSnapshot", "ec2:CreateVolume"),
              "Auto Mode cannot manage volumes"),
          new Duty(
              "AmazonEKSLoadBalancingPolicy",
              List.of("elasticloadbalancing:ModifyRule"),
              "Auto Mode cannot manage load balancers"));

  Truth isAllowedBy(Policy granted) {
    return actions.stream()
        .map(action -> Permissions.allow(granted, action))
        .reduce(Truth.YES, Truth::and);
  }

  /** The policies among these that provide it, for a message. */
  List<String> providersAmong(List<Grants.Grant> grants) {
    List<String> names =
        grants.stream()
            .filter(grant -> isAllowedBy(grant.known()) == Truth.YES)
            .map(Grants.Grant::name)
            .toList();
    return names.isEmpty() ? List.of(policy) : names;
  }
}
