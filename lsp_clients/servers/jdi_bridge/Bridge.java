import com.sun.jdi.*;
import com.sun.jdi.connect.*;
import com.sun.jdi.request.StepRequest;
import java.io.*;
import java.nio.charset.StandardCharsets;
import java.util.*;
import java.util.concurrent.*;

/**
 * A debug adapter for the JVM: as much of DAP as lspan uses, on the JDK's debug interface.
 *
 * <p>It runs a command in which `{agent}` stands for the option that makes a JVM dial in. So a build tool starts the
 * tests in its own way. Requests and the JVMs' events take turns on one thread.
 */
public final class Bridge {
    static final ExecutorService TURNS = Executors.newSingleThreadExecutor();
    static final Breakpoints BREAKPOINTS = new Breakpoints();
    static final List<Jvm> JVMS = new CopyOnWriteArrayList<>();
    static Sources sources;
    static Jvm current; // the last one that dialled in or paused
    private static Map<String, Object> launch;
    private static long sent;

    public static void main(String[] arguments) throws IOException {
        InputStream in = new BufferedInputStream(System.in);
        StringBuilder header = new StringBuilder();
        for (int sign; (sign = in.read()) >= 0; ) {
            if (header.append((char) sign).indexOf("\r\n\r\n") < 0) continue;
            byte[] body = in.readNBytes(Integer.parseInt(header.toString().replaceAll("\\D", "")));
            header.setLength(0);
            TURNS.execute(() -> respond(Json.parse(new String(body, StandardCharsets.UTF_8))));
        }
        System.exit(0);
    }

    private static synchronized void send(Map<String, Object> message) {
        Map<String, Object> numbered = new HashMap<>(message);
        numbered.put("seq", ++sent);
        String body = Json.write(numbered);
        System.out.print("Content-Length: " + body.length() + "\r\n\r\n" + body);
        System.out.flush();
    }

    static void event(String name, Map<String, ?> body) {
        send(Map.of("type", "event", "event", name, "body", body));
    }

    private static void respond(Map<String, Object> request) {
        String command = Json.get(request, "command");
        Map<String, Object> response = new HashMap<>(Map.of("type", "response", "command", command, "success", true));
        response.put("request_seq", request.get("seq"));
        try {
            response.put("body", answer(command, Json.get(request, "arguments")));
        } catch (Exception error) {
            response.put("success", false);
            response.put("message", error instanceof IllegalArgumentException ? error.getMessage() : error.toString());
        }
        send(response);
    }

    private static Map<String, ?> answer(String command, Map<String, Object> given) throws Exception {
        switch (command) {
            case "initialize" -> {}
            case "launch" -> {
                launch = given;
                sources = new Sources(Json.get(given, "sources"));
                event("initialized", Map.of());
            }
            case "configurationDone" -> start();
            case "setBreakpoints" -> {
                String path = Json.get(Json.get(given, "source"), "path");
                return Map.of("breakpoints", BREAKPOINTS.replace(path, Json.get(given, "breakpoints")));
            }
            case "threads" -> {
                return Map.of("threads", JVMS.contains(current) ? current.threads() : List.of());
            }
            case "stackTrace" -> {
                return Map.of("stackFrames", current.stack(Json.get(given, "threadId")));
            }
            case "scopes" -> {
                return Map.of("scopes", List.of(Map.of("name", "Locals", "variablesReference", given.get("frameId"))));
            }
            case "variables" -> {
                Map<String, String> texts = current.frame(Json.get(given, "variablesReference")).texts(current.values());
                return Map.of("variables", texts.keySet().stream().map(name -> Map.of("name", name, "value", texts.get(name))).toList());
            }
            case "evaluate" -> {
                Values values = current.values();
                Evaluator evaluator = new Evaluator(current.frame(Json.get(given, "frameId")), values);
                Value value = evaluator.mirror(evaluator.evaluate(Json.get(given, "expression")));
                return Map.of("result", values.show(value, Values.DEPTH + 1), "type", value == null ? "" : value.type().name());
            }
            case "awaitReturn" -> {
                return Map.of("call", current.awaitReturn());
            }
            case "pause" -> current.pause();
            case "continue" -> current.resume();
            case "next" -> current.step(Json.get(given, "threadId"), StepRequest.STEP_OVER);
            case "stepIn" -> current.step(Json.get(given, "threadId"), StepRequest.STEP_INTO);
            case "stepOut" -> current.step(Json.get(given, "threadId"), StepRequest.STEP_OUT);
            default -> throw new IllegalArgumentException(command + " is not supported");
        }
        return Map.of();
    }

    private static void start() throws Exception {
        ListeningConnector connector = Bootstrap.virtualMachineManager().listeningConnectors().stream()
            .filter(candidate -> candidate.transport().name().equals("dt_socket")).findFirst().orElseThrow();
        Map<String, Connector.Argument> options = connector.defaultArguments();
        options.get("localAddress").setValue("127.0.0.1");
        options.get("port").setValue("0");
        String port = connector.startListening(options).replaceAll(".*:", "");
        String agent = "-agentlib:jdwp=transport=dt_socket,server=n,suspend=y,address=127.0.0.1:" + port;
        List<String> words = Json.get(launch, "command");
        Process process = new ProcessBuilder(words.stream().map(word -> word.replace("{agent}", agent)).toList())
            .redirectInput(new File(Json.<String>get(launch, "input")))
            .redirectOutput(ProcessBuilder.Redirect.appendTo(new File("/dev/stderr"))).redirectErrorStream(true).start();
        process.onExit().thenRunAsync(() -> {
            event("exited", Map.of("exitCode", process.exitValue()));
            event("terminated", Map.of());
        }, TURNS);
        new Thread(() -> {
            while (process.isAlive()) {
                try {
                    VirtualMachine vm = connector.accept(options);
                    TURNS.execute(() -> current = new Jvm(vm));
                } catch (IOException | IllegalConnectorArgumentsException error) {
                    System.err.println("A JVM could not be attached: " + error);
                }
            }
        }).start();
    }
}
