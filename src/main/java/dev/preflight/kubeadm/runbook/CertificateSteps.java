package dev.preflight.kubeadm.runbook;

import static dev.preflight.kubeadm.runbook.IpAddressMove.PKI;

import dev.preflight.kube.ConfigMaps.Kubeadm;
import dev.preflight.model.Phrases;
import dev.preflight.runbook.Runbook.Code;
import dev.preflight.runbook.Runbook.Language;
import dev.preflight.runbook.Runbook.Passage;
import dev.preflight.runbook.Runbook.Step;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** New certificates are issued aside, and replace those in use only when every node has its own. */
record CertificateSteps(Optional<Kubeadm> config, List<IpAddressMove> moves, boolean withEtcd) {
  static final String FETCH_CONFIG =
      "kubectl -n kube-system get configmap kubeadm-config -o 'jsonpath={.data.ClusterConfiguration}'";
  static final String STAGE = "/root/pki-new";

  Step issue() {
    List<String> commands = new ArrayList<>();
    for (IpAddressMove move : moves) {
      commands.add(move.ssh("cp -aT " + PKI + " " + STAGE + " && sudo rm " + files(STAGE)));
      commands.add(
          "sed 's|^certificatesDir:.*|certificatesDir: %s|' kubeadm.yaml | ssh %s \"sudo tee %1$s/kubeadm.yaml\" > /dev/null"
              .formatted(STAGE, move.from()));
      for (String name : names()) {
        String phase = "kubeadm init phase certs " + name.replace('/', '-');
        commands.add(move.ssh(phase + " --config " + STAGE + "/kubeadm.yaml"));
      }
    }
    return new Step(
        "Issue certificates with both IP addresses",
        new Passage(
            "Save the configuration, merge these lists into kubeadm.yaml, and issue certificates into "
                + STAGE
                + ". With an external CA, kubeadm has no key to sign with and stops. Then have your CA issue them, for these names and those that they hold now, and put each .crt and .key there on each node: "
                + Phrases.list(names())
                + ".",
            List.of(
                Code.shell(List.of(FETCH_CONFIG + " > kubeadm.yaml")),
                new Code(Language.YAML, sans()),
                Code.shell(commands))),
        Passage.of(
            "Each is signed by its CA, and valid for the old and the new IP address.", verify()),
        Passage.of(
            "The certificates in use are untouched. Delete the new ones.",
            moves.stream().map(move -> move.ssh("rm -rf " + STAGE)).toList()));
  }

  Step install() {
    return new Step(
        "Install the new certificates",
        Passage.of(
            "Nothing is replaced unless all of them pass. The servers pick them up at the latest when the next steps restart them.",
            Stream.concat(verify().stream(), copy(STAGE, "kubeadm.yaml").stream()).toList()),
        Passage.of("The API still answers.", "kubectl get --raw /readyz"),
        Passage.of(
            "Put the old certificates and configuration back.",
            copy(IpAddressMove.BACKUP + "/pki", "kubeadm-before.yaml")));
  }

  private List<String> names() {
    return withEtcd ? List.of("apiserver", "etcd/server", "etcd/peer") : List.of("apiserver");
  }

  private String files(String folder) {
    return names().stream()
        .map(name -> "%s/%s.crt %1$s/%2$s.key".formatted(folder, name))
        .collect(Collectors.joining(" "));
  }

  private List<String> verify() {
    List<String> commands = new ArrayList<>();
    for (IpAddressMove move : moves) {
      for (String name : names()) {
        String ca = PKI + name.replaceFirst("\\w+$", "ca.crt");
        commands.add(
            move.ssh(
                "sh -ec 'cd %s; for ip in %s %s; do openssl verify -partial_chain -CAfile %s -verify_ip \\$ip %s.crt; done; openssl pkey -pubout -in %5$s.key > pub; openssl x509 -noout -pubkey -in %5$s.crt | cmp - pub'"
                    .formatted(STAGE, move.from(), move.to(), ca, name)));
      }
    }
    return commands;
  }

  private List<String> copy(String folder, String configFile) {
    String upload =
        "kubectl -n kube-system create configmap kubeadm-config --from-file=ClusterConfiguration="
            + configFile
            + " --dry-run=client -o yaml | kubectl replace -f -";
    return Stream.concat(
            moves.stream()
                .map(
                    move ->
                        move.ssh("env -C " + folder + " cp --parents " + files(".") + " " + PKI)),
            Stream.of(upload))
        .toList();
  }

  private List<String> sans() {
    List<String> lines =
        List.of(
            "apiServer:",
            "  certSANs: " + both(Kubeadm::apiServerCertSans),
            "etcd:",
            "  local:",
            "    serverCertSANs: " + both(Kubeadm::etcdServerCertSans),
            "    peerCertSANs: " + both(Kubeadm::etcdPeerCertSans));
    return withEtcd ? lines : lines.subList(0, 2);
  }

  private String both(Function<Kubeadm, List<String>> listed) {
    return Stream.concat(
            config.map(listed).stream().flatMap(List::stream),
            moves.stream().flatMap(move -> Stream.of(move.from(), move.to())))
        .distinct()
        .map(name -> "'" + name.replace("'", "''") + "'")
        .collect(Collectors.joining(", ", "[", "]"));
  }
}
