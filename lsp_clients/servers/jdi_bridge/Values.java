import com.sun.jdi.*;
import java.util.*;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Values as text. Objects show their fields, as only the JDK's own methods are sure to have no effect. */
final class Values {
    static final int DEPTH = 3;
    private static final int WIDTH = 30, INNER_WIDTH = 8, TEXT_LIMIT = 5000, LONG_TEXT = 120, LONG_COLLECTION = 10;
    private static final Set<String> BOXES = Set.of("Boolean", "Byte", "Character", "Double", "Float", "Integer", "Long", "Short");
    final VirtualMachine vm;
    private final Jvm jvm;
    private final ThreadReference thread; // null unless an event has stopped it, which a call needs
    private int room; // for objects in one value

    Values(Jvm jvm, ThreadReference thread) {
        this.jvm = jvm;
        this.thread = thread;
        vm = jvm.vm;
    }

    static Value field(ObjectReference object, String name) {
        Field field = object.referenceType().fieldByName(name);
        return field == null ? null : object.getValue(field);
    }

    static Value unboxed(Value value) {
        boolean isBox = value instanceof ObjectReference && BOXES.contains(value.type().name().replace("java.lang.", ""));
        return isBox ? field((ObjectReference) value, "value") : value;
    }

    /** The receiver is an object or a type. */
    Value invoke(Object receiver, Method method, List<Value> arguments) throws Exception {
        if (thread == null) throw new IllegalArgumentException("a method can be called only after a breakpoint or a step");
        int alone = ObjectReference.INVOKE_SINGLE_THREADED;
        jvm.invoking = thread;
        try {
            if (method.isStatic() && method.declaringType() instanceof ClassType type) return type.invokeMethod(thread, method, arguments, alone);
            if (receiver instanceof InterfaceType type) return type.invokeMethod(thread, method, arguments, alone);
            return ((ObjectReference) receiver).invokeMethod(thread, method, arguments, alone);
        } finally {
            jvm.invoking = null;
        }
    }

    private Value call(Value receiver, String name) throws Exception {
        ObjectReference object = (ObjectReference) receiver;
        Method method = object.referenceType().methodsByName(name).stream()
            .filter(candidate -> candidate.argumentTypeNames().isEmpty()).findFirst().orElseThrow();
        return invoke(object, method, List.of());
    }

    String text(ObjectReference object) {
        try {
            return ((StringReference) call(object, "toString")).value();
        } catch (Exception error) {
            return object.type().name();
        }
    }

    String show(Value value, int depth) {
        room = 50 * depth;
        return show(value, depth, WIDTH);
    }

    private String show(Value given, int depth, int width) {
        try {
            Value value = unboxed(given);
            if (value instanceof CharValue) return quoted(value.toString(), '\'');
            if (value instanceof StringReference string) return quoted(string.value(), '"');
            if (!(value instanceof ObjectReference object)) return String.valueOf(value);
            return object(object, room-- > 0 ? depth : 0, width);
        } catch (ObjectCollectedException error) {
            return "<collected by now>";
        }
    }

    private String object(ObjectReference object, int depth, int width) {
        Function<Value, String> inner = value -> show(value, depth - 1, INNER_WIDTH);
        if (object instanceof ArrayReference array) return listed(array, "[]", depth > 0 ? width : 0, inner);
        ClassType type = (ClassType) object.referenceType();
        String name = type.name().replaceAll("\\$\\$.*", "").replaceAll(".*[.$](?=\\D)", "");
        if (type.isEnum() || type.superclass() != null && type.superclass().isEnum()) {
            return ((StringReference) object.getValue(vm.classesByName("java.lang.Enum").get(0).fieldByName("name"))).value();
        }
        if (type.name().startsWith("java.")) {
            try {
                return ofJdk(object, name, depth > 0 ? width : 0, inner);
            } catch (Exception error) {
                // its fields will have to do
            }
        }
        if (depth <= 0 || depth < DEPTH - 1 && Bridge.sources.pathOf(type).isEmpty()) return name + "(...)";
        List<Field> fields = type.allFields().stream().filter(field -> !field.isStatic() && !field.isSynthetic()).toList();
        List<Field> shown = new ArrayList<>(fields.subList(0, Math.min(fields.size(), 2 * width)));
        Map<Field, Value> values = object.getValues(shown);
        if (shown.size() > INNER_WIDTH) shown.sort(Comparator.comparing(field -> values.get(field) == null)); // the end may be cut off
        return shown.stream().map(field -> field.name() + "=" + inner.apply(values.get(field)))
            .collect(Collectors.joining(", ", name + "(", shown.size() < fields.size() ? ", ...)" : ")"));
    }

    private String ofJdk(ObjectReference object, String name, int width, Function<Value, String> inner) throws Exception {
        ClassType type = (ClassType) object.referenceType();
        Set<String> kinds = type.allInterfaces().stream().map(InterfaceType::name).collect(Collectors.toSet());
        if (kinds.contains("java.util.Collection")) return listed((ArrayReference) call(object, "toArray"), "[]", width, inner);
        if (kinds.contains("java.util.Map")) {
            return listed((ArrayReference) call(call(object, "entrySet"), "toArray"), "{}", width, entry -> {
                try {
                    return inner.apply(call(entry, "getKey")) + "=" + inner.apply(call(entry, "getValue"));
                } catch (Exception error) {
                    return "?";
                }
            });
        }
        if (name.equals("Optional") || name.equals("AtomicReference")) return name + "(" + inner.apply(field(object, "value")) + ")";
        boolean hasText = !type.concreteMethodByName("toString", "()Ljava/lang/String;").declaringType().name().equals("java.lang.Object");
        if (!hasText) return name + "(...)";
        String text = ((StringReference) call(object, "toString")).value();
        if (kinds.contains("java.lang.CharSequence")) return quoted(text, '"');
        return text.startsWith(type.name()) ? text : name + "(" + text + ")";
    }

    private static String listed(ArrayReference array, String brackets, int width, Function<Value, String> inner) {
        int length = array.length(), count = Math.min(length, width);
        List<String> parts = new ArrayList<>();
        if (count > 0) array.getValues(0, count).forEach(element -> parts.add(inner.apply(element)));
        if (count < length) parts.add("...");
        return length(length, LONG_COLLECTION) + brackets.charAt(0) + String.join(", ", parts) + brackets.charAt(1);
    }

    /** It comes first, as the end may be cut off. */
    private static String length(int length, int limit) {
        return length > limit ? "(len " + length + ") " : "";
    }

    private static String quoted(String text, char quote) {
        String start = text.substring(0, Math.min(text.length(), TEXT_LIMIT)).replace("\\", "\\\\").replace("" + quote, "\\" + quote);
        return length(text.length(), LONG_TEXT) + quote + start.replace("\n", "\\n").replace("\r", "\\r").replace("\t", "\\t") + quote;
    }
}
