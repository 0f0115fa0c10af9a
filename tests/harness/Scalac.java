import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;

/** Runs Scala's compiler once for each line of tab-separated arguments, so that one warm JVM serves many. */
public class Scalac {
    public static void main(String[] given) throws Exception {
        System.setErr(System.out);
        var lines = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line; (line = lines.readLine()) != null; ) {
            Object driver = Class.forName(given[0]).getConstructor().newInstance();
            Object result = driver.getClass().getMethod("process", String[].class).invoke(driver, (Object) line.split("\t"));
            boolean passed = result instanceof Boolean ok ? ok : !(Boolean) result.getClass().getMethod("hasErrors").invoke(result);
            System.out.println("\nscalac: " + (passed ? "passed" : "failed"));
        }
    }
}
