package dev.preflight.aws.iam;

import dev.preflight.aws.AwsScope;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Who asks to assume a role. */
public sealed interface Caller {

  /** The calls that must all be allowed. */
  List<Request> requests();

  /** A pod, by either way of getting a role. */
  sealed interface OfPod extends Caller {
    ServiceAccountPattern account();
  }

  /** A pod that presents its ServiceAccount's token: IRSA. */
  record WebIdentity(String providerArn, ServiceAccountPattern account, String audience)
      implements OfPod {
    public static final String DEFAULT_AUDIENCE = "sts.amazonaws.com";
    private static final String KIND = ":oidc-provider/";

    public WebIdentity(String providerArn, ServiceAccountPattern account) {
      this(providerArn, account, DEFAULT_AUDIENCE);
    }

    /** The issuer, without its scheme, that a provider's ARN ends in. */
    public static Optional<String> issuerOf(String providerArn) {
      int kind = providerArn.indexOf(KIND);
      return kind < 0 ? Optional.empty() : Optional.of(providerArn.substring(kind + KIND.length()));
    }

    public String issuer() {
      return issuerOrArn(providerArn);
    }

    /** For a provider that may be named by its issuer alone. */
    public static String issuerOrArn(String providerArn) {
      return issuerOf(providerArn).orElse(providerArn);
    }

    @Override
    public List<Request> requests() {
      ServiceAccountPattern example = account.example();
      String subject =
          ServiceAccountPattern.SUBJECT_PREFIX + example.namespace() + ":" + example.name();
      String issuer = issuer();
      return List.of(
          new Request(
              Statement.principal("Federated", providerArn),
              "sts:AssumeRoleWithWebIdentity",
              Map.of(issuer + ":sub", subject, issuer + ":aud", audience)));
    }
  }

  /** EKS on behalf of a pod: Pod Identity. To tag the session needs its own permission. */
  record PodIdentity(Optional<String> clusterArn, ServiceAccountPattern account, boolean tagged)
      implements OfPod {
    static final String SERVICE = "pods.eks.amazonaws.com";
    static final String NAMESPACE_KEY = "aws:RequestTag/kubernetes-namespace";
    static final String ACCOUNT_KEY = "aws:RequestTag/kubernetes-service-account";

    public PodIdentity(Optional<String> clusterArn, ServiceAccountPattern account) {
      this(clusterArn, account, true);
    }

    public PodIdentity untagged() {
      return new PodIdentity(clusterArn, account, false);
    }

    private Request request(String action) {
      Map<String, String> context = new HashMap<>();
      ServiceAccountPattern example = account.example();
      context.put(NAMESPACE_KEY, example.namespace());
      context.put(ACCOUNT_KEY, example.name());
      clusterArn.ifPresent(
          arn -> {
            context.put("aws:SourceArn", arn);
            context.put("aws:SourceAccount", AwsScope.ofArn(arn).account());
            context.put("aws:RequestTag/eks-cluster-arn", arn);
            context.put("aws:RequestTag/eks-cluster-name", arn.substring(arn.indexOf('/') + 1));
          });
      if (!tagged) {
        Stream.of(
                "kubernetes-namespace",
                "kubernetes-service-account",
                "kubernetes-pod-name",
                "kubernetes-pod-uid",
                "eks-cluster-arn",
                "eks-cluster-name")
            .forEach(tag -> context.put("aws:RequestTag/" + tag, ""));
      }
      return new Request(Statement.principal("Service", SERVICE), action, context);
    }

    @Override
    public List<Request> requests() {
      return actions(tagged).map(this::request).toList();
    }
  }

  /** An AWS service for itself, such as {@code ec2.amazonaws.com}. */
  record Service(String name, boolean tagged) implements Caller {
    @Override
    public List<Request> requests() {
      return actions(tagged)
          .map(action -> new Request(Statement.principal("Service", name), action, Map.of()))
          .toList();
    }
  }

  /** A role that assumes another, named by its ARN or by its account's. */
  record Chained(String principalArn, String roleArn, boolean tagged) implements Caller {
    @Override
    public List<Request> requests() {
      return actions(tagged)
          .map(
              action ->
                  new Request(
                      Statement.principal("AWS", principalArn),
                      action,
                      Map.of("aws:PrincipalArn", roleArn)))
          .toList();
    }
  }

  private static Stream<String> actions(boolean tagged) {
    return tagged ? Stream.of("sts:AssumeRole", "sts:TagSession") : Stream.of("sts:AssumeRole");
  }
}
