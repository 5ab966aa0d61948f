package dev.preflight.eks.capacity;

import static org.assertj.core.api.Assertions.assertThat;

import dev.preflight.model.IpRange;
import dev.preflight.model.SubnetLoad;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WarmPoolTest {

  /** An m5.large: 3 interfaces of 10 addresses. */
  @ParameterizedTest
  @CsvSource({
    // prefixes, warm interfaces or prefixes, warm addresses, minimum, pods, addresses, blocks
    "false, 1, 0, 0, 0, 10, 0",
    "false, 1, 0, 0, 1, 20, 0",
    "false, 1, 0, 0, 12, 30, 0",
    "false, 1, 0, 0, 27, 30, 0",
    "false, 0, 0, 0, 8, 10, 0",
    "false, 0, 0, 0, 9, 20, 0",
    "false, 1, 2, 10, 0, 12, 0",
    "false, 1, 2, 10, 12, 16, 0",
    "false, 1, 0, 99, 0, 30, 0",
    "false, 1, 0, 5, 20, 6, 0",
    "true, 1, 0, 20, 60, 33, 2",
    "true, 1, 0, 0, 0, 17, 1",
    "true, 1, 0, 0, 40, 65, 4",
    "true, 1, 0, 0, 110, 113, 7",
    "true, 1, 5, 20, 3, 33, 2",
  })
  void stock(
      boolean prefixes, int warm, int warmIps, int minimum, int pods, int addresses, int blocks) {
    WarmPool pool =
        new WarmPool(
            3,
            9,
            prefixes ? 110 : 29,
            prefixes,
            new WarmPool.Targets(warm, warm, warmIps, minimum));

    assertThat(pool.stockFor(pods).need()).isEqualTo(new SubnetLoad.Need(addresses, blocks));
  }

  @ParameterizedTest
  @CsvSource({
    "10.0.0.0/24, '', 14",
    "10.0.0.0/24, 10.0.0.5 10.0.0.250 10.9.0.20, 14",
    "10.0.0.0/24, 10.0.0.17 10.0.0.18 10.0.0.32/28, 12",
    "10.0.0.0/24, 10.0.0.64/26, 10",
    "10.0.0.0/24, 10.0.0.0/16, 0",
    "10.0.0.0/28, '', 0",
  })
  void freeBlocks(String subnet, String taken, int free) {
    assertThat(
            PrefixBlocks.free(
                IpRange.parse(subnet).orElseThrow(), IpRange.parseAll(List.of(taken.split(" ")))))
        .isEqualTo(free);
  }
}
