package dev.preflight.io;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Compose;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;
import org.snakeyaml.engine.v2.nodes.Tag;
import org.snakeyaml.engine.v2.schema.CoreSchema;

/** A part of a file that people write. Whatever is wrong with it is refused with its line. */
public final class YamlNode {
  private static final int MAX_CHARS = 1 << 20;
  private static final String FORMAT_VERSION = "1";

  private final String file;
  private final String name;
  private final Node node;

  private YamlNode(String file, String name, Node node) {
    this.file = file;
    this.name = name;
    this.node = node;
  }

  /** Empty for a file of nothing but comments. A {@code version} other than ours is refused. */
  public static Optional<YamlNode> read(Path file) {
    Optional<YamlNode> top =
        compose(file)
            .map(node -> new YamlNode(file.toString(), "the file", node))
            .filter(node -> !node.isNull());
    top.flatMap(node -> node.get("version")).ifPresent(YamlNode::checkVersion);
    return top;
  }

  private static Optional<Node> compose(Path file) {
    LoadSettings settings =
        LoadSettings.builder().setSchema(new CoreSchema()).setCodePointLimit(MAX_CHARS).build();
    try (InputStream in = Files.newInputStream(file)) {
      return new Compose(settings).composeInputStream(in);
    } catch (IOException e) {
      throw InputException.cannot("read " + file, e);
    } catch (MarkedYamlEngineException e) {
      String hint =
          (e.getContext() + e.getProblem()).contains("alias")
              ? "; quote a value that starts with *"
              : "";
      throw new InputException(
          place(file.toString(), e.getProblemMark()) + ": not YAML: " + e.getProblem() + hint);
    } catch (YamlEngineException e) {
      throw new InputException(file + " cannot be read as YAML: " + e.getMessage());
    } catch (StackOverflowError e) {
      throw new InputException(file + " is nested too deeply");
    }
  }

  private void checkVersion() {
    if (!text().equals(FORMAT_VERSION)) {
      throw error("this preflight reads version " + FORMAT_VERSION + " only; upgrade preflight");
    }
  }

  /** The file and line. */
  public String place() {
    return place(file, node.getStartMark());
  }

  public InputException error(String problem) {
    return new InputException(place() + ": " + problem);
  }

  /** Refuses any other key, as a {@code what} that is unknown. */
  public Map<String, YamlNode> fields(String what, Collection<String> allowed) {
    Map<String, YamlNode> fields = new LinkedHashMap<>();
    for (NodeTuple pair : pairs()) {
      YamlNode key = new YamlNode(file, "a key", pair.getKeyNode());
      String text = key.oneOf(what, allowed);
      if (fields.put(text, new YamlNode(file, text, pair.getValueNode())) != null) {
        throw key.error(text + " is given twice");
      }
    }
    return fields;
  }

  public YamlNode withKeys(String... allowed) {
    fields("key", List.of(allowed));
    return this;
  }

  public Optional<YamlNode> get(String key) {
    return pairs().stream()
        .filter(pair -> pair.getKeyNode() instanceof ScalarNode it && it.getValue().equals(key))
        .map(pair -> new YamlNode(file, key, pair.getValueNode()))
        .findFirst();
  }

  public YamlNode require(String key) {
    return get(key).orElseThrow(() -> error(key + " is missing"));
  }

  public List<YamlNode> items() {
    if (node instanceof SequenceNode list) {
      return list.getValue().stream()
          .map(item -> new YamlNode(file, "an item of " + name, item))
          .toList();
    } else if (isNull()) {
      return List.of();
    }
    throw error(name + " must be a list, each item starting with \"- \"");
  }

  public String text() {
    if (node instanceof ScalarNode scalar && !isNull() && !scalar.getValue().isBlank()) {
      return scalar.getValue().strip();
    }
    throw error(name + " must be text, and not empty");
  }

  public String oneOf(String what, Collection<String> allowed) {
    if (!allowed.contains(text())) {
      throw error(Spelling.unknown(what, text(), allowed));
    }
    return text();
  }

  private List<NodeTuple> pairs() {
    if (node instanceof MappingNode mapping) {
      return mapping.getValue();
    } else if (isNull()) {
      return List.of();
    }
    throw error(name + " must hold \"key: value\" lines");
  }

  private boolean isNull() {
    return node.getTag().equals(Tag.NULL);
  }

  private static String place(String file, Optional<Mark> mark) {
    return file + mark.map(at -> ":" + (at.getLine() + 1)).orElse("");
  }
}
