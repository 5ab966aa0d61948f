package dev.preflight.terraform.source;

import java.util.LinkedHashSet;
import java.util.Set;

/**
 * The places in the user's code that a value passed through, and so could be set at.
 *
 * @param lines those that were read, the deepest first
 */
record Trail(Set<SourceLine> lines, Set<Miss> misses) {
  /** An object or a module call that was asked for a key, and does not have it. */
  record Miss(SourceLine holder, String key) {}

  Trail() {
    this(new LinkedHashSet<>(), new LinkedHashSet<>());
  }

  void missed(SourceLine holder, String key) {
    misses.add(new Miss(holder, key));
  }

  void lookedUp(Traced target, String key) {
    for (Traced option : target.options()) {
      Traced.Member member = option.members().get(key);
      if (option.isGroup() && !option.isList() && (member == null || member.entry().isEmpty())) {
        option.origin().ifPresent(holder -> missed(holder, key));
      }
    }
  }
}
