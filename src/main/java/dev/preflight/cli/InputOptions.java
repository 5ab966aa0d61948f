package dev.preflight.cli;

import dev.preflight.config.Config;
import dev.preflight.fact.Facts;
import dev.preflight.io.AtomicFile;
import dev.preflight.io.InputException;
import dev.preflight.live.LiveOptions;
import dev.preflight.runbook.RunbookInput;
import dev.preflight.snapshot.StateFiles;
import dev.preflight.terraform.plan.Secrets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Where the code and the live facts come from. */
final class InputOptions {
  Optional<Path> source = Optional.empty();
  final List<Path> states = new ArrayList<>();
  boolean live;
  boolean offline;
  @Nullable String context;
  @Nullable Path kubeconfig;
  @Nullable String profile;
  @Nullable String region;
  boolean helm;
  @Nullable Path config;

  /** The files that the command is going to write. */
  List<Path> outputs = List.of();

  /** Set by the runbook command. */
  boolean alternative;

  InputOptions(Syntax syntax) {
    syntax.option(
        "--source DIR",
        Path.class,
        "The Terraform root, for file and line. Default: the plan's folder, else the working folder.",
        it -> source = Optional.of(it));
    syntax.repeatable(
        "--state FILE",
        Path.class,
        "Saved live facts: a snapshot, or output of kubectl, aws or az. Repeatable; implies --offline.",
        states::add);
    syntax.flag(
        "--live",
        "The cluster and the cloud must be read; exit 3 if something cannot be.",
        it -> live = it);
    syntax.flag("--offline", "Open no connection.", it -> offline = it);
    syntax.option("--context NAME", String.class, "The kubeconfig context.", it -> context = it);
    syntax.option("--kubeconfig FILE", Path.class, "As in kubectl.", it -> kubeconfig = it);
    syntax.option("--profile NAME", String.class, "The AWS profile.", it -> profile = it);
    syntax.option(
        "--region NAME",
        String.class,
        "The AWS region, where the plan names none.",
        it -> region = it);
    syntax.flag(
        "--helm",
        "Also look for removed APIs in Helm releases, which reads Secrets.",
        it -> helm = it);
    syntax.option(
        "--config FILE",
        Path.class,
        "Default: .preflight.yaml in the Terraform root.",
        it -> config = it);
  }

  /** A runbook's commands run in the Terraform root, so files are named in full. */
  RunbookInput.Options forRunbook() {
    List<String> cluster =
        Stream.concat(flag("--kubeconfig", kubeconfig), flag("--context", context)).toList();
    List<String> aws = Stream.concat(flag("--profile", profile), flag("--region", region)).toList();
    List<String> own =
        Stream.concat(flag("--config", config), Stream.of("--helm").filter(any -> helm)).toList();
    return new RunbookInput.Options(
        alternative,
        Stream.of(cluster, aws, own).flatMap(List::stream).toList(),
        // kubectl finds the pod's ServiceAccount by itself.
        cluster.stream().filter(it -> !it.equals("--context=" + LiveOptions.IN_CLUSTER)).toList(),
        aws);
  }

  private static Stream<String> flag(String name, @Nullable Object value) {
    return Stream.ofNullable(value)
        .map(it -> name + "=" + (it instanceof Path file ? file.toAbsolutePath() : it));
  }

  boolean isOffline() {
    return offline || !states.isEmpty();
  }

  /** What --state holds, which is all that an offline run knows. */
  Facts savedFacts(Secrets secrets) {
    return states.isEmpty() ? Facts.none("--offline was given") : StateFiles.read(states, secrets);
  }

  void validate(Streams streams) {
    if (source.isPresent() && !Files.isDirectory(source.get())) {
      streams.say(
          "preflight: --source "
              + source.get()
              + " is not a folder, so findings have no file and line");
    }
    if (live && isOffline()) {
      throw new InputException(
          "--live cannot be combined with "
              + (offline ? "--offline" : "--state, which implies --offline"));
    }
  }

  /** Links are followed. Terraform code is known by its name, and a custom rule by its folder. */
  void refuseToOverwrite(List<Path> plans, Collection<Config> configs) {
    List<Path> read = new ArrayList<>(states);
    plans.forEach(plan -> read.add(plan.toString().equals("-") ? Path.of("/dev/stdin") : plan));
    configs.forEach(one -> read.addAll(one.paths()));
    Optional.ofNullable(kubeconfig).ifPresent(read::add);
    for (Path output : outputs.stream().filter(Files::isRegularFile).toList()) {
      Path real = AtomicFile.realPath(output);
      boolean isYaml = real.toString().matches("(?i).*\\.ya?ml");
      if (PlanInput.isCode(real.toString())
          || real.toString().matches(".*\\.tfvars(\\.json)?")
          || read.stream()
              .anyMatch(
                  input ->
                      AtomicFile.isSame(input, real)
                          || (isYaml && real.startsWith(AtomicFile.realPath(input))))) {
        throw new InputException(output + " is an input of this run; write to another file");
      }
    }
  }

  LiveOptions liveOptions(Map<String, String> environment) {
    return new LiveOptions(
        live,
        Optional.ofNullable(kubeconfig),
        Optional.ofNullable(context),
        Optional.ofNullable(profile),
        Optional.ofNullable(region),
        helm,
        environment);
  }
}
