package cosmolite.junit;

import static java.net.HttpURLConnection.HTTP_NOT_FOUND;
import static java.net.HttpURLConnection.HTTP_OK;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import cosmolite.junit.Replies.ActiveFault;
import cosmolite.junit.Replies.Clock;
import cosmolite.junit.Replies.ContainerStats;
import cosmolite.junit.Replies.Cost;
import cosmolite.junit.Replies.LoggedRequest;
import cosmolite.junit.Replies.Region;
import cosmolite.junit.Replies.Settings;
import cosmolite.junit.Replies.Stats;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** A running emulator and its controls. It stops on {@link #close}, or when this JVM ends. */
public final class Emulator implements AutoCloseable {
    /** What a client meets at a region that is down: a 503, a refused connection, or no answer. */
    public enum Outage { UNAVAILABLE, REFUSED, SILENT }

    private record Banner(
            String endpoint, String key, String connectionString, String certificate, String certificatePath) {}

    /** Long enough for a clock advance that purges millions of items. */
    private static final Duration REPLY_TIMEOUT = Duration.ofMinutes(2);
    private static final ObjectMapper JSON =
            new ObjectMapper().disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

    private final ChildProcess process;
    private final Banner banner;
    private final Path certificatePath;

    private Emulator(ChildProcess process) throws GeneralSecurityException, IOException {
        this.process = process;
        banner = JSON.readValue(process.readBanner(), Banner.class);
        certificatePath = banner.certificatePath() == null
                ? Files.writeString(Trust.temporaryFile(".pem"), banner.certificate())
                : Path.of(banner.certificatePath()).toAbsolutePath();
        Trust.add(certificatePath);
    }

    /**
     * Starts an emulator on a free port, with the flags of the {@code cosmolite} command, and makes this JVM trust it.
     * It runs the binary that COSMOLITE_BIN names, or else the one on the PATH.
     */
    public static Emulator start(String... flags) {
        var process = new ChildProcess(flags);
        try {
            return new Emulator(process);
        } catch (GeneralSecurityException | IOException cause) {
            process.stop();
            throw new CosmoliteException("cannot connect to cosmolite", cause);
        }
    }

    public String endpoint() {
        return banner.endpoint();
    }

    public String key() {
        return banner.key();
    }

    public String connectionString() {
        return banner.connectionString();
    }

    /** The PEM that other processes must trust. */
    public String certificate() {
        return banner.certificate();
    }

    public Path certificatePath() {
        return certificatePath;
    }

    /** Stops the emulator, and returns once the port is free. */
    @Override
    public void close() {
        process.stop();
    }

    public Clock clock() {
        return read(control("GET", "clock", null), Clock.class);
    }

    /** Lets whole seconds pass, and returns once the purge has done what they pay for. */
    public Clock advanceClock(Duration by) {
        return read(control("POST", "clock", Map.of("advanceSeconds", by.toSeconds())), Clock.class);
    }

    public Clock freezeClock() {
        return read(control("POST", "clock", Map.of("frozen", true)), Clock.class);
    }

    public Clock resumeClock() {
        return read(control("POST", "clock", Map.of("frozen", false)), Clock.class);
    }

    public Stats stats() {
        return read(control("GET", "stats", null), Stats.class);
    }

    public ContainerStats containerStats(String database, String container) {
        return stats().containers().stream()
                .filter(entry -> entry.database().equals(database) && entry.id().equals(container))
                .findAny()
                .orElseThrow(() -> new CosmoliteException(
                        HTTP_NOT_FOUND, "There is no container " + database + "/" + container + "."));
    }

    public Settings setThrottle(boolean on) {
        return read(control("PATCH", "settings", Map.of("throttle", on)), Settings.class);
    }

    public Settings setPurgeDelay(Duration delay) {
        return read(control("PATCH", "settings", Map.of("purgeDelaySeconds", delay.toSeconds())), Settings.class);
    }

    /** Returns to the seed, or to no data. With --data-path it needs {@link #forceReset}. */
    public void reset() {
        control("POST", "reset", Map.of());
    }

    public void forceReset() {
        control("POST", "reset", Map.of("force", true));
    }

    public void saveSnapshot(String name) {
        control("PUT", route("snapshots", name), null);
    }

    public void restoreSnapshot(String name) {
        control("POST", route("snapshots", name) + "/restore", null);
    }

    public void deleteSnapshot(String name) {
        control("DELETE", route("snapshots", name), null);
    }

    /** Makes matching requests fail, wait or lose their connection: {@code Map.of("status", 429, "count", 2)}. */
    public ActiveFault addFault(Map<String, ?> rule) {
        return read(control("POST", "faults", rule), ActiveFault.class);
    }

    public List<ActiveFault> faults() {
        return List.of(read(control("GET", "faults", null).get("faults"), ActiveFault[].class));
    }

    public void clearFaults() {
        control("DELETE", "faults", null);
    }

    /** The latest requests whose sequence is above {@code after}, oldest first. */
    public List<LoggedRequest> requests(long after) {
        return List.of(read(control("GET", "requests?after=" + after, null).get("requests"), LoggedRequest[].class));
    }

    /** Request units since the start, by container, operation and query shape. */
    public List<Cost> costs() {
        return List.of(read(control("GET", "costs", null).get("costs"), Cost[].class));
    }

    /** Runs the block, and fails the test if it spends more. */
    public Spending budget(double requestUnits, Runnable block) {
        if (Double.isNaN(requestUnits) || requestUnits < 0) {
            throw new IllegalArgumentException("expected a budget of 0 request units or more, not " + requestUnits);
        }
        var before = costs();
        block.run();
        return Spending.between(before, costs()).assertAtMost(requestUnits);
    }

    /** Splits the widest partition key range, and returns the ids of its halves. */
    public List<String> split(String database, String container) {
        var body = Map.of("database", database, "container", container);
        return List.of(read(control("POST", "split", body).get("children"), String[].class));
    }

    /** The regions in order of failover priority. */
    public List<Region> regions() {
        return regionsAfter("GET", "regions", null);
    }

    public List<Region> addRegion(String name) {
        return regionsAfter("POST", "regions", Map.of("name", name));
    }

    public List<Region> removeRegion(String name) {
        return regionsAfter("DELETE", route("regions", name), null);
    }

    /** Sets how long writes take between the region and the hub, on the emulator's clock. */
    public List<Region> setRegionLag(String name, Duration lag) {
        return regionsAfter("PATCH", route("regions", name), Map.of("lagSeconds", lag.toMillis() / 1000.0));
    }

    public List<Region> takeRegionDown(String name, Outage outage) {
        var change = Map.of("status", "down", "outage", outage.name().toLowerCase(Locale.ROOT));
        return regionsAfter("PATCH", route("regions", name), change);
    }

    public List<Region> bringRegionUp(String name) {
        return regionsAfter("PATCH", route("regions", name), Map.of("status", "up"));
    }

    /** Makes the region the hub, once it has every write. */
    public List<Region> failOver(String name) {
        return regionsAfter("POST", "failover", Map.of("region", name));
    }

    /** Makes the region the hub, and loses the writes that have not reached it. */
    public List<Region> forceFailOver(String name) {
        return regionsAfter("POST", "failover", Map.of("region", name, "force", true));
    }

    /** Calls any route under /_cosmolite/, and returns its JSON. The body may be null. */
    public JsonNode control(String method, String route, Object body) {
        try {
            var text = body == null ? "" : JSON.writeValueAsString(body);
            var address = URI.create(endpoint().replace("https:", "http:") + "_cosmolite/" + route);
            var request = HttpRequest.newBuilder(address)
                    .header("authorization", "Bearer " + key())
                    .method(method, HttpRequest.BodyPublishers.ofString(text))
                    .timeout(REPLY_TIMEOUT)
                    .build();
            var reply = Http.CLIENT.send(request, HttpResponse.BodyHandlers.ofString());
            var answer = JSON.readTree(reply.body());
            if (reply.statusCode() != HTTP_OK) {
                throw new CosmoliteException(reply.statusCode(), answer.path("message").asText());
            }
            return answer;
        } catch (IOException cause) {
            throw new CosmoliteException("cannot reach cosmolite", cause);
        } catch (InterruptedException cause) {
            Thread.currentThread().interrupt();
            throw new CosmoliteException("stopped waiting for cosmolite", cause);
        }
    }

    private List<Region> regionsAfter(String method, String route, Object body) {
        return List.of(read(control(method, route, body).get("regions"), Region[].class));
    }

    private static <T> T read(JsonNode reply, Class<T> type) {
        return JSON.convertValue(reply, type);
    }

    private static String route(String collection, String name) {
        return collection + "/" + URLEncoder.encode(name, UTF_8).replace("+", "%20");
    }

    /** Making a client fixes the roots of the JVM's default TLS context, so it waits for its first use. */
    private static final class Http {
        static final HttpClient CLIENT =
                HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).proxy(HttpClient.Builder.NO_PROXY).build();
    }
}
