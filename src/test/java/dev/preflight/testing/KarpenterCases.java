package dev.preflight.testing;

/** Variants of the demo that run Karpenter. */
public final class KarpenterCases {
  private KarpenterCases() {}

  /** Hands the "custom" node to the pool "spot". */
  public static Case withPool(String amiTerm, String budget) {
    return Case.of("demo")
        .editEach(
            "Node",
            node -> {
              if (node.at("/metadata/labels/eks.amazonaws.com~1nodegroup")
                  .asString()
                  .equals("custom")) {
                node.withObject("/metadata/labels")
                    .put("karpenter.sh/nodepool", "spot")
                    .remove("eks.amazonaws.com/nodegroup");
              }
            })
        .addObject(
            """
            {"apiVersion": "karpenter.sh/v1", "kind": "NodePool", "metadata": {"name": "spot"},
             "spec": {"disruption": {"budgets": [{"nodes": "%s"}]}, "template": {"spec": {"nodeClassRef":
               {"group": "karpenter.k8s.aws", "kind": "EC2NodeClass", "name": "default"}}}}}"""
                .formatted(budget))
        .addObject(
            """
            {"apiVersion": "karpenter.k8s.aws/v1", "kind": "EC2NodeClass", "metadata": {"name": "default"},
             "spec": {"amiSelectorTerms": [%s]}}"""
                .formatted(amiTerm));
  }
}
