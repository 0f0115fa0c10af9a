import com.sun.jdi.*;
import java.util.*;

/** A frame of a stack. What it has been asked for, it keeps after the stack has unwound. */
final class Frame {
    static final int LIMIT = 1100;
    final Location location;
    final String path;
    private final ThreadReference thread;
    private final int index;
    private Map<String, Value> variables;
    private Map<String, String> texts;

    Frame(ThreadReference thread, int index, Location location) {
        this.thread = thread;
        this.index = index;
        this.location = location;
        path = location.method().isBridge() ? "" : Bridge.sources.pathOf(location.declaringType());
    }

    static List<Frame> stackOf(ThreadReference thread) throws IncompatibleThreadStateException {
        List<Frame> stack = new ArrayList<>();
        for (StackFrame frame : thread.frames(0, Math.min(thread.frameCount(), LIMIT))) {
            stack.add(new Frame(thread, stack.size(), frame.location()));
        }
        return stack;
    }

    boolean isOwn() {
        return !path.isEmpty();
    }

    Map<String, Value> variables() throws IncompatibleThreadStateException {
        if (variables != null) return variables;
        StackFrame frame = thread.frame(index); // each call into the program voids the earlier one
        Map<String, Value> found = new LinkedHashMap<>();
        try {
            List<LocalVariable> visible = new ArrayList<>(frame.visibleVariables());
            Collections.sort(visible);
            Map<LocalVariable, Value> values = frame.getValues(visible);
            visible.forEach(variable -> found.put(variable.name(), values.get(variable)));
        } catch (AbsentInformationException error) { // it was compiled without -g
            for (Value argument : frame.getArgumentValues()) found.put("arg" + found.size(), argument);
        }
        if (frame.thisObject() != null) found.put("this", frame.thisObject());
        return variables = found;
    }

    /** As they are now, unless they were kept. */
    Map<String, String> texts(Values values) throws IncompatibleThreadStateException {
        if (texts != null) return texts;
        Map<String, String> found = new LinkedHashMap<>();
        variables().forEach((name, value) -> found.put(name, values.show(value, Values.DEPTH)));
        return found;
    }

    void keepTexts(Values values) throws IncompatibleThreadStateException {
        texts = texts(values);
    }
}
