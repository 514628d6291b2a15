package cosmolite.junit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;

/** The system closes its standard input when this JVM ends, even if killed, and then it stops. */
final class ChildProcess {
    private static final int STOP_TIMEOUT_SECONDS = 10;
    private static final int LOG_LINES_KEPT = 20;
    /** The other variables describe the developer's own emulator, whose port and data a test must not take. */
    private static final Set<String> INHERITED = Set.of("COSMOLITE_CERT_DIR", "COSMOLITE_LOG_LEVEL");

    private final Process process;
    private final Queue<String> log = new ConcurrentLinkedQueue<>();
    private final Thread logReader = new Thread(this::forwardLog, "cosmolite-log");

    ChildProcess(String... flags) {
        var named = System.getenv().getOrDefault("COSMOLITE_BIN", "");
        var command = new ArrayList<>(List.of(named.isEmpty() ? "cosmolite" : named));
        command.addAll(List.of("--banner", "json", "--stop-with-stdin"));
        command.addAll(List.of(flags));
        var builder = new ProcessBuilder(command);
        builder.environment().keySet().removeIf(name -> name.startsWith("COSMOLITE_") && !INHERITED.contains(name));
        builder.environment().put("COSMOLITE_PORT", "0");
        builder.environment().put("COSMOLITE_CONFIG", "none");
        try {
            process = builder.start();
        } catch (IOException cause) {
            throw new CosmoliteException(
                    "cannot run cosmolite; put it on the PATH, or set COSMOLITE_BIN to its path", cause);
        }
        logReader.setDaemon(true);
        logReader.start();
    }

    /** Waits until clients can connect. */
    String readBanner() throws IOException {
        var line = process.inputReader(UTF_8).readLine();
        if (line != null && line.startsWith("{")) {
            return line;
        }
        stop();
        var cause = log.isEmpty() ? "it ended with status " + process.exitValue() : String.join("\n", log);
        throw new CosmoliteException(0, "cosmolite did not start: " + cause);
    }

    void stop() {
        try {
            process.getOutputStream().close();
            if (!process.waitFor(STOP_TIMEOUT_SECONDS, TimeUnit.SECONDS)) {
                process.destroyForcibly().waitFor();
            }
            logReader.join();
        } catch (IOException cause) {
            process.destroyForcibly().onExit().join();
        } catch (InterruptedException cause) {
            process.destroyForcibly().onExit().join();
            Thread.currentThread().interrupt();
        }
    }

    private void forwardLog() {
        process.errorReader(UTF_8).lines().forEach(line -> {
            System.err.println(line);
            log.add(line);
            if (log.size() > LOG_LINES_KEPT) {
                log.remove();
            }
        });
    }
}
