package cosmolite;

import static org.junit.jupiter.api.Assertions.assertEquals;

import com.azure.cosmos.ConnectionMode;
import com.azure.cosmos.CosmosClientBuilder;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Map;

/** The emulator that the run script started, and its control API. */
final class Emulator {
    /** The well-known emulator key. */
    private static final String KEY =
            "C2y6yDjf5/R+ob0N8A7Cgv30VRDJIWEHLM+4QDU5DE2nQ9nDuVTqobD4b8mGGyPMbIZnqyMsEcaGQy67XIw/Jw==";

    private static final String URL = System.getenv("EMULATOR_URL");
    private static final HttpClient HTTP = HttpClient.newHttpClient();
    private static final ObjectMapper JSON = new ObjectMapper();

    private Emulator() {}

    static CosmosClientBuilder client(ConnectionMode mode) {
        var builder = new CosmosClientBuilder().endpoint(URL).key(KEY);
        return mode == ConnectionMode.GATEWAY ? builder.gatewayMode() : builder;
    }

    /** Empties the account, stops throttling and sets the clock back. */
    static void reset() {
        control("POST", "reset", Map.of());
    }

    static void throttle() {
        control("PATCH", "settings", Map.of("throttle", true));
    }

    static void advance(int seconds) {
        control("POST", "clock", Map.of("advanceSeconds", seconds));
    }

    static void split(String database, String container) {
        control("POST", "split", Map.of("database", database, "container", container));
    }

    static void disableLocalAuth() {
        control("PATCH", "options", Map.of("disableLocalAuth", true));
    }

    static void assignRole(String principal, String role, String scope) {
        control("POST", "roles/assignments", Map.of("principal", principal, "role", role, "scope", scope));
    }

    /** Adds a fault rule. */
    static void fault(Map<String, Object> rule) {
        control("POST", "faults", rule);
    }

    /** How often each fault rule has struck. */
    static List<Integer> faultHits() {
        return control("GET", "faults", Map.of()).findValues("hits").stream().map(JsonNode::asInt).toList();
    }

    /** The requests that the first container has refused with 429. */
    static int throttled() {
        return control("GET", "stats", Map.of()).at("/containers/0/throttled").asInt();
    }

    private static JsonNode control(String method, String route, Map<String, Object> body) {
        try {
            var request = HttpRequest.newBuilder(URI.create(URL).resolve("/_cosmolite/" + route))
                    .header("authorization", "Bearer " + KEY)
                    .method(method, HttpRequest.BodyPublishers.ofString(JSON.writeValueAsString(body)))
                    .build();
            var reply = HTTP.send(request, HttpResponse.BodyHandlers.ofString());
            assertEquals(200, reply.statusCode(), reply.body());
            return JSON.readTree(reply.body());
        } catch (IOException | InterruptedException error) {
            throw new IllegalStateException(error);
        }
    }
}
