import com.sun.jdi.*;
import com.sun.jdi.request.*;
import java.io.File;
import java.util.*;

/** The places to pause at, which are bound in each JVM as their classes are loaded. */
final class Breakpoints {
    /** With a `function`, it is the entry of the method of that name between the two lines. */
    static final class Place {
        private static long count;
        final long id = ++count;
        final String path, condition, function;
        final long line, endLine;
        final Map<String, Object> state = new HashMap<>(Map.of("id", id, "verified", false, "reason", "pending"));
        final List<EventRequest> requests = new ArrayList<>();
        final Set<Location> locations = new HashSet<>();

        Place(String path, Map<String, Object> given) {
            this.path = path;
            condition = Json.get(given, "condition");
            function = Json.get(given, "function");
            line = Json.get(given, "line");
            endLine = Json.get(given, "endLine");
        }
    }

    private final List<Place> places = new ArrayList<>();

    synchronized List<Map<String, Object>> replace(String path, List<Map<String, Object>> wanted) {
        for (Place old : places) if (old.path.equals(path)) old.requests.forEach(Jvm::delete);
        places.removeIf(old -> old.path.equals(path));
        List<Place> added = wanted.stream().map(given -> new Place(path, given)).toList();
        places.addAll(added);
        for (Jvm jvm : Bridge.JVMS) added.forEach(place -> watch(place, jvm.vm));
        return added.stream().map(place -> Map.copyOf(place.state)).toList();
    }

    synchronized void watchAll(VirtualMachine vm) {
        places.forEach(place -> watch(place, vm));
    }

    private void watch(Place place, VirtualMachine vm) {
        String prefix = Sources.packageOf(place.path);
        ClassPrepareRequest request = vm.eventRequestManager().createClassPrepareRequest();
        request.addClassFilter(prefix + "*");
        request.addSourceNameFilter(new File(place.path).getName());
        enable(place, request);
        for (ReferenceType type : vm.allClasses()) {
            boolean mayBeOwn = type.name().lastIndexOf('.') <= prefix.length() && type.name().startsWith(prefix);
            if (mayBeOwn && !(type instanceof ArrayType) && type.isPrepared()) bind(place, type);
        }
    }

    private static void enable(Place place, EventRequest request) {
        request.putProperty(Place.class, place);
        place.requests.add(request);
        Jvm.enable(request);
    }

    synchronized void bind(Place place, ReferenceType type) {
        if (!places.contains(place) || !Bridge.sources.pathOf(type).equals(place.path)) return;
        EventRequestManager manager = type.virtualMachine().eventRequestManager();
        for (Location location : locationsIn(type, place)) {
            if (!place.locations.add(location)) continue;
            place.state.putAll(Map.of("verified", true, "line", location.lineNumber()));
            if (place.function.isEmpty() || !loopsToStart(location.method())) {
                enable(place, manager.createBreakpointRequest(location));
                continue;
            }
            MethodEntryRequest entries = manager.createMethodEntryRequest(); // exact, but it slows the whole JVM
            entries.addClassFilter(type);
            enable(place, entries);
        }
        if (place.locations.isEmpty()) {
            place.state.putAll(Map.of("reason", "failed", "message", "the classes that were loaded have no code there"));
        }
        Bridge.event("breakpoint", Map.of("reason", "changed", "breakpoint", place.state));
    }

    private static List<Location> locationsIn(ReferenceType type, Place place) {
        List<Location> found = new ArrayList<>();
        for (Method method : type.methods()) {
            if (method.isBridge() || method.isAbstract() || method.isNative()) continue;
            Location first = method.location();
            String name = method.isConstructor() ? type.name().replaceAll(".*[.$]\\d*", "") : method.name();
            if (name.equals(place.function) && place.line <= first.lineNumber() && first.lineNumber() <= place.endLine) {
                found.add(first);
            } else if (place.function.isEmpty()) {
                found.addAll(startsOfLine(method, (int) place.line));
            }
        }
        return found;
    }

    /** A statement of several lines comes back to its first, which is no new hit. A `finally` block is there twice. */
    private static List<Location> startsOfLine(Method method, int line) {
        List<Location> starts = new ArrayList<>();
        try {
            boolean hasBegun = false;
            for (Location location : method.allLineLocations()) {
                boolean isCopy = starts.size() > 0 && beginsAlike(method, starts.get(0), location);
                if (location.lineNumber() == line && (!hasBegun || isCopy)) starts.add(location);
                hasBegun = location.lineNumber() == line || (hasBegun && location.lineNumber() > line);
            }
        } catch (AbsentInformationException error) {
            return List.of();
        }
        return starts;
    }

    private static boolean beginsAlike(Method method, Location first, Location other) {
        byte[] code = method.bytecodes();
        int one = (int) first.codeIndex(), two = (int) other.codeIndex();
        return two + 2 <= code.length && Arrays.equals(code, one, one + 2, code, two, two + 2);
    }

    /** Operands may pass for jumps, which only costs time. */
    private static boolean loopsToStart(Method method) {
        byte[] code = method.bytecodes();
        for (int at = 1; at + 2 < code.length; at++) {
            int operation = code[at] & 0xff, offset = code[at + 1] << 8 | code[at + 2] & 0xff;
            if (offset == -at && (operation >= 153 && operation <= 167 || operation == 198 || operation == 199)) return true;
        }
        return false;
    }
}
