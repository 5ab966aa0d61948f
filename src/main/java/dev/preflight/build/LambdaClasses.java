package dev.preflight.build;

import static org.objectweb.asm.Opcodes.ACC_FINAL;
import static org.objectweb.asm.Opcodes.ACC_PRIVATE;
import static org.objectweb.asm.Opcodes.ACC_PUBLIC;
import static org.objectweb.asm.Opcodes.ACC_STATIC;
import static org.objectweb.asm.Opcodes.ACC_SUPER;
import static org.objectweb.asm.Opcodes.ACC_SYNTHETIC;
import static org.objectweb.asm.Opcodes.H_INVOKESTATIC;
import static org.objectweb.asm.Opcodes.H_NEWINVOKESPECIAL;
import static org.objectweb.asm.Opcodes.INVOKEINTERFACE;
import static org.objectweb.asm.Opcodes.INVOKESPECIAL;
import static org.objectweb.asm.Opcodes.INVOKESTATIC;
import static org.objectweb.asm.Opcodes.INVOKEVIRTUAL;

import java.util.ArrayList;
import java.util.List;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;
import org.objectweb.asm.commons.Method;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.LineNumberNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** Writes for each lambda the class that {@code LambdaMetafactory} would make at run time. */
final class LambdaClasses {
  private static final Type OBJECT = Type.getType(Object.class);
  private static final Method CONSTRUCTOR = Method.getMethod("void <init>()");
  private static final String FACTORY = "capture";

  private final ClassNode lambda = new ClassNode();
  private final InvokeDynamicInsnNode site;
  private final Type self;
  private final Type[] captured;

  private LambdaClasses(String name, InvokeDynamicInsnNode site) {
    this.site = site;
    this.self = Type.getObjectType(name);
    this.captured = Type.getArgumentTypes(site.desc);
  }

  /** The new classes join the owner's nest, because a lambda's body is a private method. */
  static List<ClassNode> extract(ClassNode owner, ClassNode nest) {
    List<ClassNode> lambdas = new ArrayList<>();
    for (MethodNode method : owner.methods) {
      int line = 0;
      for (AbstractInsnNode instruction : method.instructions.toArray()) {
        if (instruction instanceof LineNumberNode number) {
          line = number.line;
        } else if (instruction instanceof InvokeDynamicInsnNode site
            && site.bsm.getName().equals("metafactory")) {
          String name = owner.name + "$$Lambda" + lambdas.size();
          lambdas.add(new LambdaClasses(name, site).write(owner, nest, line));
          nest.visitNestMember(name);
          method.instructions.set(site, new MethodInsnNode(INVOKESTATIC, name, FACTORY, site.desc));
        }
      }
    }
    return lambdas;
  }

  private ClassNode write(ClassNode owner, ClassNode nest, int line) {
    lambda.visit(
        owner.version,
        ACC_FINAL | ACC_SUPER | ACC_SYNTHETIC,
        self.getInternalName(),
        null,
        OBJECT.getInternalName(),
        new String[] {Type.getReturnType(site.desc).getInternalName()});
    lambda.visitSource(owner.sourceFile, null);
    lambda.visitNestHost(nest.name);
    writeConstructor();
    writeFactory();
    writeBody(line);
    return lambda;
  }

  private void writeConstructor() {
    GeneratorAdapter code = new GeneratorAdapter(ACC_PRIVATE, CONSTRUCTOR, null, null, lambda);
    code.loadThis();
    code.invokeConstructor(OBJECT, CONSTRUCTOR);
    code.returnValue();
  }

  private void writeFactory() {
    GeneratorAdapter code =
        new GeneratorAdapter(ACC_STATIC, new Method(FACTORY, site.desc), null, null, lambda);
    code.newInstance(self);
    code.dup();
    code.invokeConstructor(self, CONSTRUCTOR);
    for (int i = 0; i < captured.length; i++) {
      lambda.visitField(ACC_PRIVATE, field(i), captured[i].getDescriptor(), null, null);
      code.dup();
      code.loadArg(i);
      code.putField(self, field(i), captured[i]);
    }
    code.returnValue();
  }

  private void writeBody(int line) {
    Type erased = (Type) site.bsmArgs[0];
    Handle target = (Handle) site.bsmArgs[1];
    Type[] declared = ((Type) site.bsmArgs[2]).getArgumentTypes();
    Type targetClass = Type.getObjectType(target.getOwner());
    List<Type> wanted = new ArrayList<>(List.of(Type.getArgumentTypes(target.getDesc())));
    Type result = Type.getReturnType(target.getDesc());

    Method method = new Method(site.name, erased.getDescriptor());
    GeneratorAdapter code = new GeneratorAdapter(ACC_PUBLIC, method, null, null, lambda);
    code.visitLineNumber(line, code.mark());
    int call = target.isInterface() ? INVOKEINTERFACE : INVOKEVIRTUAL;
    switch (target.getTag()) {
      case H_INVOKESTATIC -> call = INVOKESTATIC;
      case H_NEWINVOKESPECIAL -> {
        call = INVOKESPECIAL;
        result = targetClass;
        code.newInstance(targetClass);
        code.dup();
      }
      default -> wanted.add(0, targetClass);
    }
    for (int i = 0; i < captured.length; i++) {
      code.loadThis();
      code.getField(self, field(i), captured[i]);
    }
    for (int i = 0; i < declared.length; i++) {
      code.loadArg(i);
      convert(code, erased.getArgumentTypes()[i], declared[i]);
      convert(code, declared[i], wanted.get(captured.length + i));
    }
    code.visitMethodInsn(
        call, target.getOwner(), target.getName(), target.getDesc(), target.isInterface());
    convert(code, result, erased.getReturnType());
    code.returnValue();
  }

  private static void convert(GeneratorAdapter code, Type from, Type to) {
    if (from.equals(to) || to.equals(Type.VOID_TYPE)) {
      return;
    }
    if (isPrimitive(from) && isPrimitive(to)) {
      code.cast(from, to);
    } else if (isPrimitive(from)) {
      code.valueOf(from);
    } else if (from.equals(Type.getType(Character.class)) && isPrimitive(to)) {
      code.unbox(Type.CHAR_TYPE);
      code.cast(Type.CHAR_TYPE, to);
    } else if (isPrimitive(to)) {
      code.unbox(to);
    } else {
      code.checkCast(to);
    }
  }

  private static boolean isPrimitive(Type type) {
    return type.getSort() < Type.ARRAY;
  }

  private static String field(int index) {
    return "captured" + index;
  }
}
