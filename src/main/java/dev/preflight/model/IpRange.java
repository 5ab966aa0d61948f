package dev.preflight.model;

import inet.ipaddr.IPAddress;
import inet.ipaddr.IPAddressString;
import inet.ipaddr.IPAddressStringParameters;
import java.math.BigInteger;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** An IPv4 or IPv6 block; a lone address is a block of one. Parsing never looks up a name. */
public final class IpRange {
  /** RFC 1918. */
  public static final List<String> PRIVATE =
      List.of("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16");

  private static final String OCTET = "(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)";
  private static final Pattern PLAIN_IPV4 =
      Pattern.compile((OCTET + "\\.").repeat(3) + OCTET + "(?:/(3[0-2]|[12]?\\d))?");

  private final boolean ipv4;
  private final BigInteger first;
  private final BigInteger last;
  private final String text;

  private IpRange(boolean ipv4, BigInteger first, BigInteger last, String text) {
    this.ipv4 = ipv4;
    this.first = first;
    this.last = last;
    this.text = text;
  }

  /** Empty for anything but an address or a CIDR block. Host bits of a block are dropped. */
  public static Optional<IpRange> parse(String text) {
    Matcher plain = PLAIN_IPV4.matcher(text);
    if (!plain.matches()) {
      return Library.parse(text);
    }
    long address = 0;
    for (int octet = 1; octet <= 4; octet++) {
      address = address << 8 | Integer.parseInt(plain.group(octet));
    }
    String prefix = plain.group(5);
    long hosts = prefix == null ? 0 : 0xffffffffL >> Integer.parseInt(prefix);
    long first = address & ~hosts;
    String canonical = dotted(first) + (prefix == null ? "" : "/" + prefix);
    return Optional.of(
        new IpRange(true, BigInteger.valueOf(first), BigInteger.valueOf(first | hosts), canonical));
  }

  /** Kept from plain IPv4: its start searches every jar, which is a tenth of a short run. */
  static final class Library {
    private static final IPAddressStringParameters STRICT =
        new IPAddressStringParameters.Builder()
            .allowEmpty(false)
            .allowAll(false)
            .allowSingleSegment(false)
            .allow_inet_aton(false)
            .setRangeOptions(IPAddressStringParameters.RangeParameters.NO_RANGE)
            .toParams();

    private Library() {}

    static Optional<IpRange> parse(String text) {
      return Optional.ofNullable(new IPAddressString(text.strip(), STRICT).getAddress())
          .map(address -> address.isPrefixed() ? address.toPrefixBlock() : address)
          .map(
              it ->
                  new IpRange(
                      it.isIPv4(), it.getValue(), it.getUpperValue(), it.toCanonicalString()));
    }
  }

  private static String dotted(long address) {
    return (address >> 24)
        + "."
        + (address >> 16 & 255)
        + "."
        + (address >> 8 & 255)
        + "."
        + (address & 255);
  }

  /** The texts that are addresses or blocks. */
  public static List<IpRange> parseAll(Collection<String> texts) {
    return texts.stream().flatMap(text -> parse(text).stream()).toList();
  }

  /** Whether one of the blocks holds all of an address or a block. */
  public static boolean covers(Collection<String> blocks, String inner) {
    return parse(inner)
        .filter(range -> parseAll(blocks).stream().anyMatch(block -> block.contains(range)))
        .isPresent();
  }

  public boolean isIpv4() {
    return ipv4;
  }

  public boolean contains(IpRange other) {
    return ipv4 == other.ipv4
        && first.compareTo(other.first) <= 0
        && last.compareTo(other.last) >= 0;
  }

  /** Two CIDR blocks either nest or are apart. */
  public boolean overlaps(IpRange other) {
    return contains(other) || other.contains(this);
  }

  /** The lowest address of an IPv4 block, as a number. */
  public long first() {
    return first.longValue();
  }

  /** The highest address of an IPv4 block, as a number. */
  public long last() {
    return last.longValue();
  }

  /** Such as {@code 10.96.0.0 to 10.111.255.255}. */
  public String span() {
    IPAddress plain = new IPAddressString(text).getAddress().withoutPrefixLength();
    return plain.getLower().toCanonicalString() + " to " + plain.getUpper().toCanonicalString();
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof IpRange that && contains(that) && that.contains(this);
  }

  @Override
  public int hashCode() {
    return 31 * first.hashCode() + last.hashCode();
  }

  @Override
  public String toString() {
    return text;
  }
}
