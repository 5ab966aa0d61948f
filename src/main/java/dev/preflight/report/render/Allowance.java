package dev.preflight.report.render;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** Shares a size limit out among the parts of a document: the first to ask gets the room. */
final class Allowance {
  private static final int SEPARATOR_BYTES = 2;

  private int bytesLeft;

  Allowance(int bytes) {
    bytesLeft = bytes;
  }

  /** As many of the first items as fit, written out. */
  <T> List<String> take(List<T> items, Function<T, String> writer) {
    List<String> taken = new ArrayList<>();
    for (T item : items) {
      String text = writer.apply(item);
      if (!spend(size(text))) {
        break;
      }
      taken.add(text);
    }
    return taken;
  }

  /** Swaps what was taken for a longer form, from the first on, while the room lasts. */
  <T> void expand(List<String> taken, List<T> items, Function<T, String> writer) {
    for (int i = 0; i < taken.size(); i++) {
      String longer = writer.apply(items.get(i));
      if (!spend(size(longer) - size(taken.get(i)))) {
        return;
      }
      taken.set(i, longer);
    }
  }

  private boolean spend(int bytes) {
    boolean fits = bytes <= bytesLeft;
    if (fits) {
      bytesLeft -= bytes;
    }
    return fits;
  }

  private static int size(String text) {
    return text.getBytes(StandardCharsets.UTF_8).length + SEPARATOR_BYTES;
  }
}
