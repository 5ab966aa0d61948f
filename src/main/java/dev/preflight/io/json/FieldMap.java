package dev.preflight.io.json;

import java.util.AbstractMap;
import java.util.AbstractSet;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** A small object's fields in their order, in a fifth of the memory of a hash map. */
public final class FieldMap extends AbstractMap<String, Value> {
  /** Past this, a search from end to end is slower than a hash. */
  private static final int MAX_SIZE = 48;

  private final String[] names;
  private final Value[] values;

  private FieldMap(String[] names, Value[] values) {
    this.names = names;
    this.values = values;
  }

  /** It shares the names of {@code similar}, if they are the same. */
  static Map<String, Value> copyOf(
      String[] allNames, Value[] allValues, int start, int end, @Nullable FieldMap similar) {
    // Arrays.copyOfRange makes its array by reflection, which the quick compiler leaves slow.
    Value[] values = new Value[end - start];
    System.arraycopy(allValues, start, values, 0, values.length);
    if (similar != null && similar.isNamed(allNames, start, end)) {
      return new FieldMap(similar.names, values);
    }
    String[] names = new String[end - start];
    System.arraycopy(allNames, start, names, 0, names.length);
    return of(names, values);
  }

  /** Takes the arrays over. Of a repeated name, the last value counts. */
  private static Map<String, Value> of(String[] names, Value[] values) {
    if (names.length <= MAX_SIZE && !repeats(names)) {
      return new FieldMap(names, values);
    }
    Map<String, Value> hashed = new LinkedHashMap<>();
    for (int i = 0; i < names.length; i++) {
      hashed.put(names[i], values[i]);
    }
    return Collections.unmodifiableMap(hashed);
  }

  public static Map<String, Value> of(Map<String, Value> fields) {
    return of(fields.keySet().toArray(new String[0]), fields.values().toArray(new Value[0]));
  }

  private static boolean repeats(String[] names) {
    // One bit for each hash spares most names the search.
    long seen = 0;
    for (int i = 0; i < names.length; i++) {
      long bit = 1L << (names[i].hashCode() & 63);
      if ((seen & bit) != 0 && Arrays.asList(names).indexOf(names[i]) < i) {
        return true;
      }
      seen |= bit;
    }
    return false;
  }

  @SuppressWarnings("ReferenceEquality") // A parser's names and the code's literals are interned.
  private static int indexOf(String[] names, Object name) {
    for (int i = 0; i < names.length; i++) {
      if (names[i] == name) {
        return i;
      }
    }
    int hash = name.hashCode();
    for (int i = 0; i < names.length; i++) {
      if (names[i].hashCode() == hash && names[i].equals(name)) {
        return i;
      }
    }
    return -1;
  }

  /** Whether these are the very same fields as those from {@code start} up to {@code end}. */
  boolean holds(String[] otherNames, Value[] otherValues, int start, int end) {
    boolean same = end - start == values.length;
    for (int i = 0; same && i < values.length; i++) {
      same = values[i] == otherValues[start + i];
    }
    return same && isNamed(otherNames, start, end);
  }

  private boolean isNamed(String[] otherNames, int start, int end) {
    return Arrays.equals(names, 0, names.length, otherNames, start, end);
  }

  @Override
  public @Nullable Value get(@Nullable Object name) {
    int index = name == null ? -1 : indexOf(names, name);
    return index < 0 ? null : values[index];
  }

  @Override
  public void forEach(BiConsumer<? super String, ? super Value> action) {
    for (int i = 0; i < names.length; i++) {
      action.accept(names[i], values[i]);
    }
  }

  @Override
  public boolean containsKey(@Nullable Object name) {
    return get(name) != null;
  }

  @Override
  public int size() {
    return names.length;
  }

  @Override
  public List<Value> values() {
    return Collections.unmodifiableList(Arrays.asList(values));
  }

  @Override
  public Set<Map.Entry<String, Value>> entrySet() {
    return new AbstractSet<>() {
      @Override
      public int size() {
        return names.length;
      }

      @Override
      public Iterator<Map.Entry<String, Value>> iterator() {
        return new Iterator<>() {
          private int next;

          @Override
          public boolean hasNext() {
            return next < names.length;
          }

          @Override
          public Map.Entry<String, Value> next() {
            return Map.entry(names[next], values[next++]);
          }
        };
      }
    };
  }
}
