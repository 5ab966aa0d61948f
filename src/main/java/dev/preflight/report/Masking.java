package dev.preflight.report;

import dev.preflight.plan.Secrets;
import java.lang.reflect.RecordComponent;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Masks a plan's secrets in every string of a report. It walks the records themselves, so a field
 * added later is covered without anyone having to remember it.
 */
final class Masking {
  /** Our own identifiers, which programs depend on and which no secret can flow into. */
  private static final Set<String> KEPT_COMPONENTS = Set.of("rule", "checked", "inputs");

  private final Secrets secrets;

  private Masking(Secrets secrets) {
    this.secrets = secrets;
  }

  static PlanReport apply(PlanReport report, Secrets secrets) {
    return secrets.isEmpty() ? report : (PlanReport) new Masking(secrets).mask(report);
  }

  private Object mask(Object value) {
    if (value instanceof String text) {
      return secrets.mask(text);
    }
    if (value instanceof Optional<?> optional) {
      return optional.map(this::mask);
    }
    if (value instanceof List<?> list) {
      return list.stream().map(this::mask).toList();
    }
    if (value instanceof Map<?, ?> map) {
      Map<Object, Object> masked =
          value instanceof SortedMap ? new TreeMap<>() : new LinkedHashMap<>();
      map.forEach((key, entry) -> masked.put(mask(key), mask(entry)));
      return masked;
    }
    // An Address is no record, and stays: Terraform allows no sensitive value in one.
    return value instanceof Record ? maskRecord(value) : value;
  }

  private Object maskRecord(Object record) {
    RecordComponent[] components = record.getClass().getRecordComponents();
    Class<?>[] types = new Class<?>[components.length];
    Object[] values = new Object[components.length];
    try {
      for (int i = 0; i < components.length; i++) {
        Object value = components[i].getAccessor().invoke(record);
        types[i] = components[i].getType();
        values[i] = KEPT_COMPONENTS.contains(components[i].getName()) ? value : mask(value);
      }
      return record.getClass().getDeclaredConstructor(types).newInstance(values);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("cannot mask " + record.getClass().getName(), e);
    }
  }
}
