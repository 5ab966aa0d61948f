package dev.preflight.model;

import inet.ipaddr.IPAddress;
import inet.ipaddr.IPAddressString;
import inet.ipaddr.IPAddressStringParameters;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/** An IPv4 or IPv6 block; a lone address is a block of one. Parsing never looks up a name. */
public final class IpRange {
  private static final IPAddressStringParameters STRICT =
      new IPAddressStringParameters.Builder()
          .allowEmpty(false)
          .allowAll(false)
          .allowSingleSegment(false)
          .allow_inet_aton(false)
          .setRangeOptions(IPAddressStringParameters.RangeParameters.NO_RANGE)
          .toParams();

  private final IPAddress block;

  private IpRange(IPAddress block) {
    this.block = block;
  }

  /** Empty for anything but an address or a CIDR block. Host bits of a block are dropped. */
  public static Optional<IpRange> parse(String text) {
    return Optional.ofNullable(new IPAddressString(text.strip(), STRICT).getAddress())
        .map(address -> new IpRange(address.isPrefixed() ? address.toPrefixBlock() : address));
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
    return block.isIPv4();
  }

  public boolean contains(IpRange other) {
    return block.contains(other.block);
  }

  /** Two CIDR blocks either nest or are apart. */
  public boolean overlaps(IpRange other) {
    return contains(other) || other.contains(this);
  }

  /** The lowest address of an IPv4 block, as a number. */
  public long first() {
    return block.getValue().longValue();
  }

  /** The highest address of an IPv4 block, as a number. */
  public long last() {
    return block.getUpperValue().longValue();
  }

  /** Such as {@code 10.96.0.0 to 10.111.255.255}. */
  public String span() {
    IPAddress plain = block.withoutPrefixLength();
    return plain.getLower().toCanonicalString() + " to " + plain.getUpper().toCanonicalString();
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof IpRange that && block.equals(that.block);
  }

  @Override
  public int hashCode() {
    return block.hashCode();
  }

  @Override
  public String toString() {
    return block.toCanonicalString();
  }
}
