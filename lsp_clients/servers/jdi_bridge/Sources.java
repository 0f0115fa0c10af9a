import com.sun.jdi.*;
import java.io.*;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.util.*;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.*;

/** The project's files. A class knows only its file's name and its package. */
final class Sources {
    private static final Pattern PACKAGE = Pattern.compile("(?m)^[\\s\\u00ef\\u00bb\\u00bf]*package\\s+([\\w.]+)");
    private final Map<String, List<String>> byName = new HashMap<>();
    private final Map<ReferenceType, String> known = new ConcurrentHashMap<>();

    Sources(List<String> paths) {
        for (String path : paths) byName.computeIfAbsent(new File(path).getName(), name -> new ArrayList<>()).add(path);
    }

    /** Empty for a library's class. */
    String pathOf(ReferenceType type) {
        return known.computeIfAbsent(type, this::find);
    }

    private String find(ReferenceType type) {
        try {
            String own = type.name().substring(0, Math.max(type.name().lastIndexOf('.'), 0));
            return byName.getOrDefault(type.sourceName(), List.of()).stream()
                .filter(path -> packageOf(path).equals(own)).findFirst().orElse("");
        } catch (AbsentInformationException error) {
            return "";
        }
    }

    static String packageOf(String path) {
        try {
            Matcher declared = PACKAGE.matcher(Files.readString(Path.of(path), StandardCharsets.ISO_8859_1));
            return declared.find() ? declared.group(1) : "";
        } catch (IOException | InvalidPathException error) {
            return "";
        }
    }
}
