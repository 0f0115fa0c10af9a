import com.sun.jdi.*;
import com.sun.jdi.event.*;
import com.sun.jdi.request.*;
import java.util.*;

/** One debugged JVM. An event stops only its own thread, until it turns out to be a pause. */
final class Jvm {
    private record Call(String id, Method method, int depth, MethodExitRequest request) {}

    private static final List<String> NOT_STEPPED = List.of("java.*", "javax.*", "jdk.*", "sun.*", "com.sun.*");
    private static final Deque<Runnable> WAITING = new ArrayDeque<>(); // other threads' events, during a pause
    private static boolean isPaused;
    private static long calls;

    final VirtualMachine vm;
    volatile ThreadReference invoking; // runs a method for lspan, which must not pause
    private final EventRequestManager manager;
    private final Failures failures;
    private final Map<ThreadReference, List<Call>> awaited = new HashMap<>();
    private final List<Frame> frames = new ArrayList<>(); // a frame's id is its place here, from 1
    private ThreadReference stopped; // by an event
    private List<Frame> stackOfFailure;

    Jvm(VirtualMachine vm) {
        this.vm = vm;
        manager = vm.eventRequestManager();
        failures = new Failures(vm);
        Bridge.JVMS.add(this);
        Bridge.BREAKPOINTS.watchAll(vm);
        Bridge.event("process", Map.of("name", "java"));
        new Thread(this::pump).start();
    }

    static void enable(EventRequest request) {
        request.setSuspendPolicy(EventRequest.SUSPEND_EVENT_THREAD);
        request.enable();
    }

    static void delete(EventRequest request) {
        try {
            request.virtualMachine().eventRequestManager().deleteEventRequest(request);
        } catch (VMDisconnectedException gone) {
            // and its requests with it
        }
    }

    /** A method that is run for lspan holds the turn, so what it sets off is handled here. */
    private void pump() {
        try {
            while (true) {
                EventSet events = vm.eventQueue().remove();
                for (Event event : events) {
                    if (!(event instanceof ClassPrepareEvent loaded)) continue;
                    if (event.request().getProperty(Breakpoints.Place.class) instanceof Breakpoints.Place place) {
                        Bridge.BREAKPOINTS.bind(place, loaded.referenceType());
                    } else {
                        Failures.watch(loaded.referenceType());
                    }
                }
                if (events.iterator().next() instanceof LocatableEvent first && !first.thread().equals(invoking)) {
                    Bridge.TURNS.execute(() -> handle(events, first.thread()));
                } else {
                    events.resume();
                }
            }
        } catch (VMDisconnectedException | InterruptedException gone) {
            Bridge.JVMS.remove(this);
        }
    }

    private void handle(EventSet events, ThreadReference thread) {
        if (isPaused) {
            WAITING.add(() -> handle(events, thread));
            return;
        }
        try {
            Map<String, String> stop = null;
            for (Event event : events) {
                Map<String, String> own = stopFor(event, thread);
                if (own != null && (stop == null || event instanceof BreakpointEvent)) stop = own;
            }
            if (stop != null) pauseAs(stop, thread);
            else events.resume();
        } catch (VMDisconnectedException gone) {
            // the end of the command tells lspan
        } catch (IncompatibleThreadStateException | RuntimeException error) {
            System.err.println("The debugger could not handle " + events + ": " + error);
            System.exit(1);
        }
    }

    private Map<String, String> stopFor(Event event, ThreadReference thread) throws IncompatibleThreadStateException {
        Values values = new Values(this, thread);
        if (!event.request().isEnabled()) return null;
        if (event instanceof StepEvent) return Map.of("reason", "step");
        if (event instanceof ExceptionEvent exception) {
            failures.note(exception, values);
        } else if (event instanceof MethodExitEvent exit) {
            endCalls(thread, exit, values);
        } else if (event.request().getProperty(Breakpoints.Place.class) instanceof Breakpoints.Place place) {
            Location location = ((LocatableEvent) event).location();
            if (!place.locations.contains(location)) return null;
            if (!place.function.isEmpty()) endCalls(thread, null, values);
            if (isMet(place.condition, new Frame(thread, 0, location), values)) return Map.of("reason", "breakpoint");
        } else {
            Failures.Failure failure = failures.of(thread, values);
            if (failure == null) return null;
            stackOfFailure = failure.stack();
            return Map.of("reason", "exception", "text", failure.message());
        }
        return null;
    }

    private static boolean isMet(String condition, Frame frame, Values values) {
        try {
            return condition.isEmpty() || !Boolean.FALSE.equals(new Evaluator(frame, values).evaluate(condition));
        } catch (Exception error) { // lspan evaluates it again, and reports the error
            return true;
        }
    }

    private void pauseAs(Map<String, String> stop, ThreadReference thread) {
        vm.suspend();
        if (!stop.get("reason").equals("pause")) {
            thread.resume(); // a thread that is suspended twice cannot run a method
            stopped = thread;
        }
        manager.deleteEventRequests(List.copyOf(manager.stepRequests()));
        isPaused = true;
        Bridge.current = this;
        Map<String, Object> body = new HashMap<>(stop);
        body.put("threadId", thread.uniqueID());
        Bridge.event("stopped", body);
    }

    void pause() {
        if (!isPaused) pauseAs(Map.of("reason", "pause"), thread((Long) threads().get(0).get("id")));
    }

    void resume() {
        frames.clear();
        stopped = null;
        stackOfFailure = null;
        isPaused = false;
        vm.resume();
        while (!WAITING.isEmpty()) Bridge.TURNS.execute(WAITING.remove());
    }

    /** After a failure there is nothing left to step through. */
    void step(long threadId, int depth) {
        if (stackOfFailure == null) {
            StepRequest request = manager.createStepRequest(thread(threadId), StepRequest.STEP_LINE, depth);
            if (depth == StepRequest.STEP_INTO) NOT_STEPPED.forEach(request::addClassExclusionFilter);
            enable(request);
        }
        resume();
    }

    String awaitReturn() throws IncompatibleThreadStateException {
        Method method = stopped.frame(0).location().method();
        MethodExitRequest request = manager.createMethodExitRequest();
        request.addThreadFilter(stopped);
        request.addClassFilter(method.declaringType());
        enable(request);
        Call call = new Call(String.valueOf(++calls), method, stopped.frameCount(), request);
        awaited.computeIfAbsent(stopped, thread -> new ArrayList<>()).add(call);
        return call.id();
    }

    /** An exception ends a call without an event. That shows once another call is as deep, or less so. */
    private void endCalls(ThreadReference thread, MethodExitEvent exit, Values values) throws IncompatibleThreadStateException {
        for (Call call : List.copyOf(awaited.getOrDefault(thread, List.of()))) {
            if (call.depth() < thread.frameCount()) continue;
            Map<String, String> body = new HashMap<>(Map.of("call", call.id()));
            if (exit != null && exit.method().equals(call.method()) && call.depth() == thread.frameCount()) {
                body.put("result", exit.returnValue() instanceof VoidValue ? "nothing" : values.show(exit.returnValue(), Values.DEPTH));
            }
            delete(call.request());
            awaited.get(thread).remove(call);
            Bridge.event("returned", body);
        }
    }

    /** The program's own first. */
    List<Map<String, ?>> threads() {
        return vm.allThreads().stream().sorted(Comparator.comparing(thread -> thread.threadGroup() == null || thread.threadGroup().parent() == null))
            .<Map<String, ?>>map(thread -> Map.of("id", thread.uniqueID(), "name", thread.name())).toList();
    }

    private ThreadReference thread(long id) {
        if (stopped != null && stopped.uniqueID() == id) return stopped;
        return vm.allThreads().stream().filter(thread -> thread.uniqueID() == id).findFirst().orElseThrow();
    }

    List<Map<String, ?>> stack(long threadId) throws IncompatibleThreadStateException {
        ThreadReference thread = thread(threadId);
        List<Map<String, ?>> listed = new ArrayList<>();
        for (Frame frame : thread == stopped && stackOfFailure != null ? stackOfFailure : Frame.stackOf(thread)) {
            frames.add(frame);
            int line = frame.isOwn() ? frame.location.lineNumber() : 0;
            listed.add(Map.of("id", frames.size(), "name", frame.location.method().name(), "line", line, "source", Map.of("path", frame.path)));
        }
        return listed;
    }

    Frame frame(long id) {
        return frames.get((int) id - 1);
    }

    Values values() {
        return new Values(this, stopped);
    }
}
