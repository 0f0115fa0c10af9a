import com.sun.jdi.*;
import com.sun.jdi.event.*;
import com.sun.jdi.request.*;
import java.util.*;

/**
 * Tells a real failure from an exception that is caught on the way.
 *
 * <p>That is known only when the test framework or the thread reports it, and by then its frames are gone. So they are
 * noted wherever an exception is thrown into the project's code.
 */
final class Failures {
    record Failure(String message, List<Frame> stack) {}

    // The methods that are told of a failure, by their classes.
    private static final Map<String, List<String>> REPORTERS = Map.of(
        "java.lang.Thread", List.of("dispatchUncaughtException"),
        "junit.framework.TestResult", List.of("addError", "addFailure"),
        "org.junit.runner.notification.RunNotifier", List.of("fireTestFailure"),
        "org.junit.platform.engine.TestExecutionResult", List.of("failed"));
    private static final int KEPT = 500, INNER_FRAMES = 25, OUTER_FRAMES = 10;
    // Objects may change before the report. To write them down takes time, so only this many throws get that.
    private int eager = 100;
    private final Map<ObjectReference, List<Frame>> thrown = new LinkedHashMap<>();
    private final Set<ObjectReference> reported = new HashSet<>();

    Failures(VirtualMachine vm) {
        Jvm.enable(vm.eventRequestManager().createExceptionRequest(null, true, true));
        for (String name : REPORTERS.keySet()) {
            ClassPrepareRequest request = vm.eventRequestManager().createClassPrepareRequest();
            request.addClassFilter(name);
            Jvm.enable(request);
            vm.classesByName(name).forEach(Failures::watch);
        }
    }

    static void watch(ReferenceType reporter) {
        for (String name : REPORTERS.get(reporter.name())) {
            for (Method method : reporter.methodsByName(name)) {
                Jvm.enable(reporter.virtualMachine().eventRequestManager().createBreakpointRequest(method.location()));
            }
        }
    }

    void note(ExceptionEvent event, Values values) throws IncompatibleThreadStateException {
        if (thrown.containsKey(event.exception())) return;
        List<Frame> own = new ArrayList<>();
        for (Frame frame : Frame.stackOf(event.thread())) {
            boolean catches = event.catchLocation() != null && event.catchLocation().method().equals(frame.location.method());
            if (frame.isOwn()) own.add(frame);
            else if (own.isEmpty() && catches) return; // if the library throws it again, there is another event
        }
        if (own.isEmpty()) return;
        if (own.size() > INNER_FRAMES + OUTER_FRAMES) own.subList(INNER_FRAMES, own.size() - OUTER_FRAMES).clear();
        for (Frame frame : own) frame.variables();
        if (eager-- > 0) for (Frame frame : own) frame.keepTexts(values);
        thrown.put(event.exception(), own);
        if (thrown.size() > KEPT) thrown.remove(thrown.keySet().iterator().next());
    }

    /** At a reporter's breakpoint. Null for a failure that another has reported. */
    Failure of(ThreadReference thread, Values values) throws IncompatibleThreadStateException {
        List<Value> arguments = thread.frame(0).getArgumentValues();
        if (!(arguments.get(arguments.size() - 1) instanceof ObjectReference error)) return null;
        if (Values.field(error, "fThrownException") instanceof ObjectReference inner) error = inner;
        if (!reported.add(error)) return null;
        List<ObjectReference> chain = new ArrayList<>(List.of(error));
        Field causeField = thread.virtualMachine().classesByName("java.lang.Throwable").get(0).fieldByName("cause");
        while (chain.get(0).getValue(causeField) instanceof ObjectReference cause && !chain.contains(cause)) chain.add(0, cause);
        String message = values.text(error);
        if (chain.size() > 1) message += " (caused by " + values.text(chain.get(0)) + ")";
        return new Failure(message, chain.stream().map(thrown::get).filter(Objects::nonNull).findFirst().orElse(List.of()));
    }
}
