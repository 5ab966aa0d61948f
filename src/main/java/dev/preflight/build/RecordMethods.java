package dev.preflight.build;

import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Label;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;
import org.objectweb.asm.commons.Method;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** Spells out the {@code equals} and {@code hashCode} that a record leaves to the JDK. */
final class RecordMethods {
  private static final Type OBJECTS = Type.getType(Objects.class);
  private static final Method HASH = Method.getMethod("int hashCode(Object)");
  private static final Method EQUALS = Method.getMethod("boolean equals(Object, Object)");

  private RecordMethods() {}

  static void link(ClassNode type) {
    type.methods.replaceAll(RecordMethods::linked);
  }

  private static MethodNode linked(MethodNode method) {
    for (AbstractInsnNode instruction : method.instructions) {
      if (instruction instanceof InvokeDynamicInsnNode site
          && site.bsm.getOwner().equals("java/lang/runtime/ObjectMethods")
          && !site.name.equals("toString")) {
        MethodNode plain = new MethodNode(method.access, method.name, method.desc, null, null);
        GeneratorAdapter code = new GeneratorAdapter(plain, plain.access, plain.name, plain.desc);
        // The arguments are the record, its components' names, and then a getter for each.
        List<Handle> fields = Stream.of(site.bsmArgs).skip(2).map(Handle.class::cast).toList();
        if (site.name.equals("equals")) {
          writeEquals(code, (Type) site.bsmArgs[0], fields);
        } else {
          writeHashCode(code, fields);
        }
        return plain;
      }
    }
    return method;
  }

  private static void writeEquals(GeneratorAdapter code, Type record, List<Handle> fields) {
    Label differs = code.newLabel();
    code.loadArg(0);
    code.instanceOf(record);
    code.ifZCmp(GeneratorAdapter.EQ, differs);
    for (Handle field : fields) {
      code.loadThis();
      readBoxed(code, field);
      code.loadArg(0);
      code.checkCast(record);
      readBoxed(code, field);
      code.invokeStatic(OBJECTS, EQUALS);
      code.ifZCmp(GeneratorAdapter.EQ, differs);
    }
    code.push(true);
    code.returnValue();
    code.mark(differs);
    code.visitFrame(
        Opcodes.F_NEW, 2, new Object[] {record.getInternalName(), "java/lang/Object"}, 0, null);
    code.push(false);
    code.returnValue();
  }

  private static void writeHashCode(GeneratorAdapter code, List<Handle> fields) {
    code.push(0);
    for (Handle field : fields) {
      code.push(31);
      code.math(GeneratorAdapter.MUL, Type.INT_TYPE);
      code.loadThis();
      readBoxed(code, field);
      code.invokeStatic(OBJECTS, HASH);
      code.math(GeneratorAdapter.ADD, Type.INT_TYPE);
    }
    code.returnValue();
  }

  private static void readBoxed(GeneratorAdapter code, Handle field) {
    Type type = Type.getType(field.getDesc());
    code.getField(Type.getObjectType(field.getOwner()), field.getName(), type);
    code.valueOf(type);
  }
}
