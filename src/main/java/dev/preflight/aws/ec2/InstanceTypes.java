package dev.preflight.aws.ec2;

import dev.preflight.aws.AwsTopic;
import dev.preflight.aws.Ec2;
import dev.preflight.fact.Facts;
import dev.preflight.io.Bundled;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** The figures of an EC2 instance type, which are the same in every region. */
public final class InstanceTypes {
  private static final Map<String, Optional<Ec2.InstanceType>> LOOKED_UP =
      new ConcurrentHashMap<>();

  private InstanceTypes() {}

  /** EC2's own answer if it was read, else the bundled table's. */
  public static Optional<Ec2.InstanceType> find(Facts aws, String name) {
    return aws.get(AwsTopic.INSTANCE_TYPE, name)
        .known()
        .or(() -> LOOKED_UP.computeIfAbsent(name, Table::row));
  }

  /**
   * {@code x86_64} or {@code arm64}. A type that is newer than the table tells by a "g" after its
   * generation.
   */
  public static Optional<String> architecture(Facts aws, String name) {
    return find(aws, name)
        .map(Ec2.InstanceType::architecture)
        .or(() -> Optional.of("arm64").filter(any -> name.matches("[a-z]+\\d+g[a-z-]*\\..+")))
        .or(() -> Optional.of("x86_64").filter(any -> name.matches("[a-z]+\\d+[ai][a-z-]*\\..+")));
  }

  /** Loaded on first use. A plan names a few types, so only their rows are parsed. */
  private static final class Table {
    private static final String TEXT = Bundled.text("rules/data/instance-types.tsv");

    static Optional<Ec2.InstanceType> row(String name) {
      int start = TEXT.indexOf("\n" + name + "\t") + 1;
      if (start == 0) {
        return Optional.empty();
      }
      String[] cells = TEXT.substring(start, TEXT.indexOf('\n', start)).strip().split("\t", -1);
      return Optional.of(
          new Ec2.InstanceType(
              cells[0],
              Integer.parseInt(cells[1]),
              Long.parseLong(cells[2]),
              cells[3],
              Integer.parseInt(cells[4]),
              Integer.parseInt(cells[5]),
              Boolean.parseBoolean(cells[6]),
              Integer.parseInt(cells[7])));
    }
  }
}
