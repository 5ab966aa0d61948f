package dev.preflight.kube.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What LikeKubectlIT cannot always show on loopback: low ports, domains and address ranges. */
class ProxyUrlTest {
  @ParameterizedTest
  @CsvSource({
    "squid, squid:80",
    "http://a:b@my_squid/, my_squid:80",
    "https://squid, squid:443",
    "socks5h://squid, squid:1080",
    "[fd00::1]:3128, fd00::1:3128"
  })
  void aProxyWithNoPortHasThatOfItsScheme(String url, String address) {
    assertThat(ProxyUrl.parse(url)).hasToString(address);
  }

  @Test
  void aBadProxyIsRefusedUnquoted() {
    assertThatThrownBy(() -> ProxyUrl.parse("ftp://me:CANARY@squid"))
        .hasMessage("its proxy is not an http, https or socks5 URL");
  }

  @ParameterizedTest
  @CsvSource({
    "https://AB.eks.shop.test, SHOP.test, true",
    "https://ab.shop.test, *.shop.test:443, true",
    "https://ab.shop.test:6443, .shop.test:443, false",
    "https://shop.test, .shop.test, false",
    "https://workshop.test, shop.test, false",
    "https://10.1.2.3:6443, 'a,,10.0.0.0/8', true",
    "https://10.1.2.3, '10.2.0.0/16,2.3,a/b', false",
    "https://[fd00::1], fd00::/8, true",
    "https://127.0.0.1:6443, '', true"
  })
  void noProxy(String server, String entries, boolean direct) {
    Map<String, String> environment = Map.of("HTTPS_PROXY", "squid", "no_proxy", entries);
    assertThat(ProxyUrl.inEnvironment(server, environment).isEmpty()).isEqualTo(direct);
  }
}
