package dev.preflight.kubeadm.machine;

import dev.preflight.io.json.Value;
import dev.preflight.model.AttributeRef;
import dev.preflight.model.Cause;
import dev.preflight.model.Phrases;
import dev.preflight.terraform.plan.Action;
import dev.preflight.terraform.plan.Resource;
import dev.preflight.terraform.plan.ResourceAddress;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A virtual machine, on both sides of the apply.
 *
 * @param id the cloud's, as it ends a node's provider id; empty for a new machine
 * @param before its private addresses, the primary one first
 * @param aliases its public address and DNS names before the apply
 * @param restart the changes for which the provider stops and starts it
 * @param image empty when not known
 * @param boot whether it seems to be a node
 */
public record Machine(
    Resource resource,
    String name,
    String id,
    List<Nic> before,
    List<Nic> after,
    List<String> aliases,
    List<Cause> restart,
    String image,
    Boot boot) {

  /** What a machine's tags, name and user data tell. */
  public enum Boot {
    JOINS_CLUSTER,
    LOOKS_LIKE_NODE,
    UNTOLD;

    static Boot of(String name, Value tags, String userData) {
      if (userData.contains("kubeadm join") || userData.contains("JoinConfiguration")) {
        return JOINS_CLUSTER;
      }
      String words = (name + " " + tags.textMap()).toLowerCase(Locale.ROOT);
      boolean told =
          userData.contains("kubeadm")
              || Stream.of("kubeadm", "kubernetes.io/", "control-plane", "controlplane", "etcd")
                  .anyMatch(words::contains);
      return told ? LOOKS_LIKE_NODE : UNTOLD;
    }
  }

  /** By its name and its tags alone. */
  public static boolean looksLikeNode(Resource machine) {
    return Boot.of(machine.address().text(), machine.latest("tags"), "") != Boot.UNTOLD;
  }

  public ResourceAddress address() {
    return resource.address();
  }

  /** Its disks go with it, whether or not another machine takes its place. */
  public boolean isDestroyed() {
    return resource.action().destroys();
  }

  public boolean isNew() {
    return !resource.existsBefore();
  }

  public boolean isAws() {
    return resource.type().startsWith("aws_");
  }

  public List<String> addresses() {
    return before.stream().flatMap(nic -> nic.address().stream()).toList();
  }

  /** The range that its primary IP address is in before the apply. */
  Optional<String> home() {
    return before.stream().findFirst().flatMap(Nic::cidr);
  }

  /** Whether this is one of its addresses or names before the apply. */
  public boolean answersTo(String host) {
    return addresses().contains(host) || aliases.contains(host) || name.equalsIgnoreCase(host);
  }

  /** Whether the machine lives on without an address that it has now. */
  public boolean loses(String address) {
    return !isDestroyed()
        && holding(address)
            .filter(old -> after.stream().noneMatch(nic -> nic.continues(old)))
            .isPresent();
  }

  /** The addresses that it, or its successor, has only after the apply. */
  public List<Nic> gained() {
    return after.stream().filter(nic -> before.stream().noneMatch(nic::continues)).toList();
  }

  /** The line that takes an address from it. */
  public AttributeRef settingOf(String address) {
    return holding(address).map(Nic::setting).orElse(AttributeRef.block(address()));
  }

  private Optional<Nic> holding(String address) {
    return before.stream().filter(nic -> nic.address().equals(Optional.of(address))).findFirst();
  }

  /** The line that makes it go, restart or give up this IP address. */
  public AttributeRef cause(String host) {
    if (isDestroyed()) {
      return Cause.ofDestruction(resource).get(0).setting();
    }
    return loses(host) || restart.isEmpty() ? settingOf(host) : restart.get(0).setting();
  }

  /** Such as {@code aws_instance.a is replaced (subnet_id)}. */
  public String fate(String host) {
    if (resource.action().replaces()) {
      List<String> paths = resource.replacePaths();
      return address() + " is replaced" + (paths.isEmpty() ? "" : " (" + Phrases.list(paths) + ")");
    }
    if (isDestroyed()) {
      return address() + " is deleted";
    }
    return loses(host)
        ? address() + " gives up " + host
        : address() + " is stopped and started (" + Cause.summary(restart) + ")";
  }

  public boolean isDisturbed() {
    return isDestroyed() || !restart.isEmpty() || addresses().stream().anyMatch(this::loses);
  }

  /** The changes among these attributes that the provider makes by stopping and starting it. */
  static List<Cause> restarts(Resource resource, List<String> paths) {
    return paths.stream()
        .filter(path -> resource.action() == Action.UPDATE && resource.changes(path))
        .map(path -> discreet(Cause.change(Cause.Kind.OTHER, resource, path)))
        .toList();
  }

  /** User data holds join tokens, and ids are long, so a cause names them without quoting them. */
  static Cause discreet(Cause cause) {
    String path = cause.setting().path();
    return path.matches(".*(user|custom)_data.*|network_interface_ids")
        ? new Cause(cause.kind(), path + " changes", cause.setting())
        : cause;
  }

  static String decoded(Value base64) {
    try {
      return new String(
          Base64.getMimeDecoder().decode(base64.text().orElse("")), StandardCharsets.UTF_8);
    } catch (IllegalArgumentException notBase64) {
      return "";
    }
  }
}
