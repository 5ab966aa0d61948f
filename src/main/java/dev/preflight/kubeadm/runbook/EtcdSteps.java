package dev.preflight.kubeadm.runbook;

import static dev.preflight.kubeadm.runbook.IpAddressMove.BACKUP;
import static dev.preflight.kubeadm.runbook.IpAddressMove.MANIFESTS;
import static dev.preflight.kubeadm.runbook.IpAddressMove.await;

import dev.preflight.io.Shell;
import dev.preflight.kubeadm.etcd.Etcd;
import dev.preflight.kubeadm.machine.Machine;
import dev.preflight.kubeadm.machine.Member;
import dev.preflight.kubeadm.machine.SelfManagedCluster;
import dev.preflight.runbook.Runbook.Passage;
import dev.preflight.runbook.Runbook.Step;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The steps of a re-addressing that concern etcd. */
final class EtcdSteps {
  static final String HEALTH = "run_etcdctl endpoint health --cluster";
  private static final String TLS =
      "--cacert PKIetcd/ca.crt --cert PKIetcd/server.crt --key PKIetcd/server.key"
          .replace("PKI", IpAddressMove.PKI);
  private static final String SNAPSHOT = "/var/lib/etcd/before-readdressing.db";

  private final Optional<Etcd> etcd;
  private final List<Member> hosts;

  EtcdSteps(SelfManagedCluster cluster) {
    etcd = cluster.etcd().known();
    hosts = cluster.controlPlane().stream().filter(member -> voterOn(member).isPresent()).toList();
  }

  boolean isStacked() {
    return !hosts.isEmpty();
  }

  /** Defines run_etcdctl for one block. External etcd is reached by the ETCDCTL_ variables. */
  private static String client(Optional<Member> via) {
    String call =
        via.map(
                host ->
                    IpAddressMove.ssh(
                        host,
                        "crictl exec \\$(sudo "
                            + IpAddressMove.containers("etcd")
                            + ") etcdctl "
                            + TLS
                            + " $*"))
            .orElse("etcdctl \"$@\"");
    return "run_etcdctl() { " + call + "; }";
  }

  String client() {
    return client(hosts.stream().findFirst());
  }

  Step backUp(List<Member> members) {
    List<String> commands = new ArrayList<>(List.of(client()));
    members.forEach(
        member ->
            commands.add(
                IpAddressMove.ssh(
                    member, "mkdir " + BACKUP + " && sudo cp -aT /etc/kubernetes " + BACKUP)));
    commands.add(CertificateSteps.FETCH_CONFIG + " > kubeadm-before.yaml");
    commands.add("run_etcdctl snapshot save " + (isStacked() ? SNAPSHOT : "etcd.db"));
    if (isStacked()) {
      commands.add(
          "(umask 077; " + IpAddressMove.ssh(hosts.get(0), "cat " + SNAPSHOT) + " > etcd.db)");
      commands.add(
          "(umask 077; "
              + IpAddressMove.ssh(hosts.get(0), "tar -C /etc/kubernetes -cz pki")
              + " > pki.tgz)");
    }
    return new Step(
        "Take an etcd snapshot and copy the settings",
        Passage.of(
            (isStacked()
                    ? ""
                    : "etcd runs outside the cluster: export ETCDCTL_ENDPOINTS, ETCDCTL_CACERT, ETCDCTL_CERT and ETCDCTL_KEY first. ")
                + "The copies hold every secret of the cluster, so keep them safe. The block stops rather than overwrite an earlier "
                + BACKUP
                + ".",
            commands),
        Passage.of(
            "The snapshot has keys, and every member is healthy. Do not go on with a member down.",
            client(),
            "etcdutl snapshot status etcd.db -w table",
            HEALTH),
        Passage.of("Nothing has changed yet."));
  }

  /** One step a member: the cluster must know the new peer URL before the member uses it. */
  List<Step> moves(List<IpAddressMove> moves) {
    List<Step> steps = new ArrayList<>();
    for (IpAddressMove move : moves) {
      voterOn(move.member()).ifPresent(voter -> steps.add(move(voter, move)));
    }
    etcd.filter(known -> !known.stacked()).stream()
        .flatMap(known -> known.voters().stream())
        .filter(voter -> voter.machine().filter(machine -> !machine.gained().isEmpty()).isPresent())
        .forEach(voter -> steps.add(moveExternal(voter)));
    return steps;
  }

  private Step move(Etcd.Voter voter, IpAddressMove move) {
    // Another member still answers if this one fails to start.
    String client =
        client(
            Optional.of(
                hosts.stream()
                    .filter(host -> !host.node().name().equals(move.node()))
                    .findFirst()
                    .orElse(move.member())));
    boolean alone = etcd.orElseThrow().voters().size() < 3;
    return new Step(
        "Move etcd member " + voter.name(),
        Passage.of(
            "If every member is healthy, tell the cluster the new peer URL, then restart the member on it."
                + (alone
                    ? " With fewer than three members, the API is down until it is back."
                    : ""),
            client,
            HEALTH,
            setPeerUrl(move.from(), move.to()),
            editManifests(move),
            awaitMember(move)),
        Passage.of(
            "Every member is healthy, this one at " + move.to() + ".", client, await(HEALTH)),
        // The update may need this member for a quorum, and its health needs its peers to reach it.
        Passage.of(
            "Undo the edit, set the old peer URL again, and wait for every member.",
            client,
            editManifests(move.reversed()),
            await(setPeerUrl(move.to(), move.from())),
            awaitMember(move.reversed()),
            await(HEALTH)));
  }

  /**
   * The member is found by either IP address, so that a step that stopped halfway can be undone.
   */
  private static String setPeerUrl(String from, String to) {
    return "member=$(run_etcdctl member list | "
        + Shell.command("grep", "-F", "-e", "//" + from + ":", "-e", "//" + to + ":")
        + ") && run_etcdctl member update \"${member%%,*}\" "
        + Shell.quote("--peer-urls=https://" + to + ":2380");
  }

  private static String editManifests(IpAddressMove move) {
    return move.edit("https:", MANIFESTS + "etcd.yaml")
        + " && "
        + move.edit("etcd-servers", MANIFESTS + "kube-apiserver.yaml");
  }

  private static String awaitMember(IpAddressMove move) {
    return await("run_etcdctl --endpoints=https://" + move.to() + ":2379 endpoint health");
  }

  private Step moveExternal(Etcd.Voter voter) {
    String to = voter.machine().orElseThrow().gained().get(0).address().orElse("NEW_ADDRESS");
    return new Step(
        "Move the external etcd member at " + voter.host(),
        Passage.of(
            "Reissue its server and peer certificates with both IP addresses. Update its peer URL, put "
                + to
                + " in its listen and advertise URLs and restart it. Then add it to --etcd-servers on each API server and to etcd.external.endpoints.",
            client(),
            HEALTH,
            setPeerUrl(voter.host(), to)),
        Passage.of("Every member is healthy, this one at " + to + ".", client(), HEALTH),
        Passage.of(
            "Undo the edits, restart it, and set the old peer URL again.",
            client(),
            setPeerUrl(to, voter.host()),
            await(HEALTH)));
  }

  private Optional<Etcd.Voter> voterOn(Member member) {
    return etcd.filter(Etcd::stacked).stream()
        .flatMap(known -> known.voters().stream())
        .filter(
            voter ->
                voter
                    .machine()
                    .map(Machine::address)
                    .equals(Optional.of(member.machine().address())))
        .findFirst();
  }
}
