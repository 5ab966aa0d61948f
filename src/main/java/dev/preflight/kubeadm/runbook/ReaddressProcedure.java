package dev.preflight.kubeadm.runbook;

import dev.preflight.io.Shell;
import dev.preflight.kubeadm.machine.Calico;
import dev.preflight.kubeadm.machine.KubeadmPlan;
import dev.preflight.kubeadm.machine.Member;
import dev.preflight.kubeadm.machine.SelfManagedCluster;
import dev.preflight.model.Phrases;
import dev.preflight.rules.Concern;
import dev.preflight.runbook.FirstFixes;
import dev.preflight.runbook.Runbook.Code;
import dev.preflight.runbook.Runbook.Language;
import dev.preflight.runbook.Runbook.Passage;
import dev.preflight.runbook.Runbook.Procedure;
import dev.preflight.runbook.Runbook.Step;
import dev.preflight.runbook.RunbookInput;
import dev.preflight.runbook.RunbookSteps;
import dev.preflight.runbook.Terraform;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Moves a kubeadm cluster to other addresses, with both in use until the last step. */
public final class ReaddressProcedure {
  private static final String KUBELET_FLAGS = "/var/lib/kubelet/kubeadm-flags.env";

  private final RunbookInput input;
  private final SelfManagedCluster cluster;
  private final List<IpAddressMove> moves;
  private final EtcdSteps etcd;

  private ReaddressProcedure(RunbookInput input, SelfManagedCluster cluster) {
    this.input = input;
    this.cluster = cluster;
    this.moves = cluster.moving().stream().map(IpAddressMove::of).toList();
    this.etcd = new EtcdSteps(cluster);
  }

  public static RunbookSteps of(KubeadmPlan machines) {
    return new RunbookSteps() {
      @Override
      public List<Procedure> ownProcedures(RunbookInput input) {
        return machines.surviving().stream()
            .filter(cluster -> cluster.moving().stream().anyMatch(Member::isMovedOnPurpose))
            .map(cluster -> new ReaddressProcedure(input, cluster).procedure())
            .toList();
      }
    };
  }

  private Procedure procedure() {
    List<Step> steps =
        new ArrayList<>(FirstFixes.of(input, finding -> finding.concern() == Concern.NODE_RANGE));
    steps.add(etcd.backUp(cluster.members()));
    steps.add(addAddresses());
    List<IpAddressMove> servers =
        moves.stream().filter(move -> move.member().isControlPlane()).toList();
    ControlPlaneSteps plane = new ControlPlaneSteps(cluster, servers);
    if (!servers.isEmpty()) {
      CertificateSteps certificates =
          new CertificateSteps(cluster.config(), servers, etcd.isStacked());
      steps.addAll(List.of(certificates.issue(), certificates.install()));
      servers.forEach(move -> steps.add(plane.apiServer(move)));
    }
    steps.addAll(etcd.moves(servers));
    if (!servers.isEmpty()) {
      plane.clients().ifPresent(steps::add);
    }
    moves.forEach(move -> steps.add(kubelet(move)));
    cluster.calico().ifPresent(calico -> steps.add(calico(calico)));
    steps.add(finish());
    List<String> ranges =
        moves.stream()
            .flatMap(move -> move.member().destination().stream())
            .flatMap(nic -> nic.cidr().or(nic::address).stream())
            .distinct()
            .toList();
    return new Procedure(
        "Move "
            + Phrases.count(moves.size(), "node")
            + " to "
            + (ranges.isEmpty() ? "new IP addresses" : Phrases.list(ranges)),
        "Each machine gets its new IP address beside the old one, and the cluster moves over one part at a time: "
            + Phrases.list(
                moves.stream()
                    .map(move -> move.node() + " from " + move.from() + " to " + move.to())
                    .toList())
            + ". The old IP addresses work until the end, so every step can be undone. Run every block from one folder. Each stops at its first failure, and waits up to five minutes for a restart."
            + Terraform.untracedVariables(input),
        Optional.empty(),
        steps,
        moves.stream().map(move -> move.member().machine().resource().address()).toList());
  }

  private Step addAddresses() {
    List<Member> harmed =
        cluster.moving().stream()
            .filter(member -> member.machine().isDestroyed() || member.isReaddressed())
            .toList();
    List<Code> code = new ArrayList<>();
    for (Member member : harmed) {
      code.add(new Code(Language.HCL, SecondInterface.hcl(member)));
    }
    code.add(Code.shell(Terraform.apply(input, List.of())));
    String text =
        harmed.isEmpty()
            ? "Apply this plan."
            : "Do not apply this plan: it takes the old IP address, or the whole machine, from "
                + Phrases.list(harmed.stream().map(member -> member.machine().address()).toList())
                + ". Undo that edit and add a second network interface to each instead.";
    if (harmed.stream().anyMatch(member -> !member.machine().isAws())) {
      text +=
          " List it last in the machine's network_interface_ids, one machine an apply: Azure stops the machine for that.";
    }

    return new Step(
        "Give the machines their new IP addresses",
        new Passage(
            text
                + " Bring the network interfaces up, and let both ranges reach each other on ports 2379, 2380, 6443 and 10250 and on the CNI's.",
            code),
        Passage.of(
            "Each machine has both IP addresses, and the old range reaches the new.",
            moves.stream()
                .map(move -> IpAddressMove.ssh(peerOf(move), "nc -z -w 3 " + move.to() + " 10250"))
                .toList()),
        Passage.of("Remove the new network interfaces; nothing uses them yet."));
  }

  private Member peerOf(IpAddressMove move) {
    return cluster.members().stream()
        .filter(other -> !other.node().name().equals(move.node()))
        .findFirst()
        .orElse(move.member());
  }

  private static Step kubelet(IpAddressMove move) {
    String node = Shell.quote(move.node());
    String drain = "kubectl drain " + node + " --ignore-daemonsets --delete-emptydir-data";
    boolean worker = !move.member().isControlPlane();
    return new Step(
        "Move the kubelet on " + move.node(),
        Passage.of(
            "Set its --node-ip. One in /etc/default/kubelet or /etc/sysconfig/kubelet wins over this file, so remove it there.",
            Stream.concat(worker ? Stream.of(drain) : Stream.empty(), pin(move).stream()).toList()),
        Passage.of(
            "It is Ready, with INTERNAL-IP " + move.to() + ".",
            "kubectl get node " + node + " -o wide"),
        Passage.of("Pin it to the old IP address.", pin(move.reversed())));
  }

  private static List<String> pin(IpAddressMove move) {
    String node = Shell.quote(move.node());
    List<String> commands =
        List.of(
            move.ssh(
                "sed -i -E 's/--node-ip=[0-9.]+/--node-ip=%s/; t; s/(ARGS=.)/\\1--node-ip=%1$s /' %s"
                    .formatted(move.to(), KUBELET_FLAGS)),
            move.ssh("systemctl restart kubelet"),
            IpAddressMove.await("kubectl get node " + node + " -o wide | grep -wF " + move.to()),
            "kubectl uncordon " + node);
    return move.member().isControlPlane() ? commands.subList(0, 3) : commands;
  }

  private Step calico(Calico calico) {
    String kubectl = Shell.command("kubectl", "-n", calico.namespace());
    String change;
    Passage wayBack;
    if (calico.followsKubelet()) {
      change = kubectl + " rollout restart daemonset/calico-node";
      wayBack = Passage.of("Move the kubelets back and restart it again.");
    } else if (calico.byOperator()) {
      change =
          "kubectl patch installation default --type=json -p '[{\"op\":\"add\",\"path\":\"/spec/calicoNetwork/nodeAddressAutodetectionV4\",\"value\":{\"kubernetes\":\"NodeInternalIP\"}}]'";
      wayBack = Passage.of("Set nodeAddressAutodetectionV4 back to " + calico.method() + ".");
    } else {
      String setEnv = kubectl + " set env daemonset/calico-node -c calico-node ";
      change = setEnv + "IP=autodetect IP_AUTODETECTION_METHOD=kubernetes-internal-ip";
      wayBack =
          Passage.of(
              "Set the old method again.",
              setEnv + Shell.quote("IP_AUTODETECTION_METHOD=" + calico.method()));
    }
    return new Step(
        "Move Calico",
        Passage.of(
            "Have it take each node's IP address from the kubelet. Its pods restart one node at a time.",
            change),
        Passage.of(
            "Each node shows its new IP address.",
            kubectl + " rollout status daemonset/calico-node",
            "kubectl get nodes -o 'custom-columns=NODE:.metadata.name,CALICO:.metadata.annotations.projectcalico\\.org/IPv4Address'"),
        wayBack);
  }

  private Step finish() {
    return new Step(
        "Check the whole cluster, and only then retire the old IP addresses",
        Passage.of(
            "Take a new etcd snapshot. Drop the old IP addresses one machine an apply, checking each plan against the cluster. Then delete "
                + IpAddressMove.BACKUP
                + " and "
                + CertificateSteps.STAGE
                + ", which hold keys."
                + (moves.get(0).member().machine().isAws()
                    ? " AWS cannot detach an instance's primary ENI, so there that means replacing the machine and joining it again."
                    : "")),
        Passage.of(
            "etcd is healthy, every node is Ready, no pod is stuck, and no old IP address is shown.",
            etcd.client(),
            EtcdSteps.HEALTH,
            "kubectl get nodes -o wide",
            "kubectl get pods -A --field-selector=status.phase!=Running,status.phase!=Succeeded",
            "kubectl -n default get endpointslices -l kubernetes.io/service-name=kubernetes"),
        Passage.of(
            "Until an old IP address is dropped, undo the steps above in reverse. If quorum is lost, restore the snapshot."));
  }
}
