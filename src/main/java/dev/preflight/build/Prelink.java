package dev.preflight.build;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.commons.io.FileUtils;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.tree.ClassNode;

/**
 * A step of the build, and no part of the program. Java links each lambda, and each record's {@code
 * equals} and {@code hashCode}, when it first runs, which would be a third of a short run. This
 * turns them into plain bytecode.
 */
public final class Prelink {
  private Prelink() {}

  /** Takes the folder of compiled classes, and the folder to replace with their linked copy. */
  public static void main(String[] args) throws IOException {
    Path linked = Path.of(args[1]);
    FileUtils.deleteDirectory(linked.toFile());
    FileUtils.copyDirectory(Path.of(args[0]).toFile(), linked.toFile());

    SortedMap<String, ClassNode> classes = read(linked);
    for (ClassNode type : List.copyOf(classes.values())) {
      RecordMethods.link(type);
      ClassNode nest =
          type.nestHostClass == null
              ? type
              : Objects.requireNonNull(classes.get(type.nestHostClass));
      LambdaClasses.extract(type, nest).forEach(lambda -> classes.put(lambda.name, lambda));
    }
    for (ClassNode type : classes.values()) {
      ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
      type.accept(writer);
      Files.write(linked.resolve(type.name + ".class"), writer.toByteArray());
    }
  }

  private static SortedMap<String, ClassNode> read(Path folder) throws IOException {
    SortedMap<String, ClassNode> classes = new TreeMap<>();
    for (File file : FileUtils.listFiles(folder.toFile(), new String[] {"class"}, true)) {
      ClassNode type = new ClassNode();
      new ClassReader(Files.readAllBytes(file.toPath())).accept(type, 0);
      classes.put(type.name, type);
    }
    return classes;
  }
}
