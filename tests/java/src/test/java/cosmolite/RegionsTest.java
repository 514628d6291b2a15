package cosmolite;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.azure.cosmos.ConnectionMode;
import com.azure.cosmos.CosmosAsyncClient;
import com.azure.cosmos.CosmosAsyncContainer;
import com.azure.cosmos.CosmosException;
import com.azure.cosmos.CosmosRegionSwitchHint;
import com.azure.cosmos.SessionRetryOptionsBuilder;
import com.azure.cosmos.models.ConflictResolutionPolicy;
import com.azure.cosmos.models.CosmosConflictProperties;
import com.azure.cosmos.models.CosmosConflictRequestOptions;
import com.azure.cosmos.models.CosmosContainerProperties;
import com.azure.cosmos.models.CosmosItemRequestOptions;
import com.azure.cosmos.models.CosmosStoredProcedureProperties;
import com.azure.cosmos.models.PartitionKey;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;
import reactor.core.publisher.Mono;

/** Each test has an emulator of its own, with two regions that are ten seconds apart. */
@ParameterizedClass
@MethodSource("cosmolite.InEachMode#modes")
@Timeout(120)
class RegionsTest {
    private static final String WEST = "West US";
    private static final String EAST = "East US";
    private static final PartitionKey P = new PartitionKey("p");
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final String ADD_UP = """
            function (incoming, existing, isTombstone, conflicting) {
              const kept = conflicting[0];
              getContext().getCollection().replaceDocument(kept._self, { ...kept, n: kept.n + incoming.n });
            }""";

    @Parameter
    ConnectionMode mode;

    private final List<CosmosAsyncClient> clients = new ArrayList<>();
    private Process process;
    private JsonNode banner;

    @AfterEach
    void stop() {
        clients.forEach(CosmosAsyncClient::close);
        process.destroy();
    }

    @Test
    void aSecondClientMissesAWriteUnlessItHasTheToken() throws Exception {
        start();
        var written = container(clientIn(WEST), "items", null).createItem(item("a", 1)).block();

        var reader = clientIn(EAST, WEST).getDatabase("db").getContainer("items");
        assertEquals(404, refusal(reader.readItem("a", P, JsonNode.class)));
        var withToken = new CosmosItemRequestOptions().setSessionToken(written.getSessionToken());
        assertEquals(written.getETag(), reader.readItem("a", P, withToken, JsonNode.class).block().getETag());
        assertEquals(WEST, lastRegion("read"));
    }

    @Test
    void aClientCarriesOnThroughAnOutageAndAFailover() throws Exception {
        start();
        var items = container(clientIn(WEST, EAST), "items", null);
        items.createItem(item("a", 1)).block();
        control("POST", "clock", Map.of("advanceSeconds", 10));

        control("PATCH", "regions/westus", Map.of("status", "down"));
        assertEquals(1, number(items));
        assertEquals(EAST, lastRegion("read"));
        assertEquals(503, refusal(items.createItem(item("b", 2))));

        control("POST", "failover", Map.of("region", EAST, "force", true));
        control("PATCH", "regions/westus", Map.of("status", "up"));
        items.createItem(item("b", 2)).block();
        assertEquals(EAST, lastRegion("create"));
    }

    @Test
    void aConflictIsResolvedByThePolicy() throws Exception {
        record Case(String name, ConflictResolutionPolicy policy, int winner, List<Integer> inFeed) {}
        start("--multi-write");
        CosmosAsyncClient inWest = clientIn(WEST), inEast = clientIn(EAST);
        for (var each : List.of(
                new Case("time", ConflictResolutionPolicy.createLastWriterWinsPolicy(), 3, List.of()),
                new Case("path", ConflictResolutionPolicy.createLastWriterWinsPolicy("/n"), 5, List.of()),
                new Case("sum", ConflictResolutionPolicy.createCustomPolicy("db", "sum", "addUp"), 8, List.of()),
                new Case("feed", ConflictResolutionPolicy.createCustomPolicy(), 5, List.of(3)))) {
            var west = container(inWest, each.name, each.policy);
            var east = inEast.getDatabase("db").getContainer(each.name);
            west.getScripts().createStoredProcedure(new CosmosStoredProcedureProperties("addUp", ADD_UP)).block();
            west.createItem(item("a", 5)).block();
            control("POST", "clock", Map.of("advanceSeconds", 1));
            east.createItem(item("a", 3)).block();
            control("POST", "clock", Map.of("advanceSeconds", 60));
            assertEquals(List.of(each.winner, each.winner), List.of(number(west), number(east)), each.name);

            var conflicts = east.readAllConflicts(null).collectList().block();
            var losers = conflicts.stream().map(it -> it.getItem(JsonNode.class).get("n").asInt());
            assertEquals(each.inFeed, losers.toList());
            var ids = conflicts.stream().map(CosmosConflictProperties::getId).toList();
            var queried = east.queryConflicts("SELECT * FROM c").map(CosmosConflictProperties::getId);
            assertEquals(ids, queried.collectList().block());
            for (var id : ids) {
                var underKey = new CosmosConflictRequestOptions(P);
                assertEquals(id, east.getConflict(id).read(underKey).block().getProperties().getId());
                east.getConflict(id).delete(underKey).block();
            }
            assertEquals(0, west.readAllConflicts(null).count().block());
        }
    }

    private void start(String... flags) throws IOException {
        var folder = Path.of(System.getenv("EMULATOR_CERT")).getParent().toString();
        var command = new ArrayList<>(List.of(System.getenv("COSMOLITE_BIN"), "--port", "0", "--cert-dir", folder));
        command.addAll(List.of("--banner", "json", "--stop-with-stdin", "--clock-frozen"));
        command.addAll(List.of("--region", WEST, "--region", EAST, "--replication-lag", "10"));
        command.addAll(List.of(flags));
        process = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
        banner = JSON.readTree(process.inputReader().readLine());
    }

    private CosmosAsyncClient clientIn(String... preferred) {
        // In Direct mode the SDK would otherwise wait five seconds for a region that is behind.
        var impatient = new SessionRetryOptionsBuilder()
                .regionSwitchHint(CosmosRegionSwitchHint.REMOTE_REGION_PREFERRED)
                .minTimeoutPerRegion(Duration.ofMillis(100))
                .build();
        var client = Emulator.client(mode)
                .endpoint(banner.get("endpoint").asText())
                .preferredRegions(List.of(preferred))
                .sessionRetryOptions(impatient)
                .buildAsyncClient();
        clients.add(client);
        return client;
    }

    private static CosmosAsyncContainer container(
            CosmosAsyncClient client, String id, ConflictResolutionPolicy policy) {
        var settings = new CosmosContainerProperties(id, "/pk");
        if (policy != null) {
            settings.setConflictResolutionPolicy(policy);
        }
        client.createDatabaseIfNotExists("db").block();
        client.getDatabase("db").createContainer(settings).block();
        return client.getDatabase("db").getContainer(id);
    }

    private static JsonNode item(String id, int n) {
        return JSON.createObjectNode().put("id", id).put("pk", "p").put("n", n);
    }

    private static int number(CosmosAsyncContainer items) {
        return items.readItem("a", P, JsonNode.class).block().getItem().get("n").asInt();
    }

    private static int refusal(Mono<?> call) {
        return assertThrows(CosmosException.class, call::block).getStatusCode();
    }

    /** The region that was last asked for this operation. */
    private String lastRegion(String operation) throws Exception {
        String region = null;
        for (var entry : control("GET", "requests", Map.of()).get("requests")) {
            region = entry.get("operation").asText().equals(operation) ? entry.get("region").asText() : region;
        }
        return region;
    }

    private JsonNode control(String method, String route, Map<String, Object> body) {
        return Emulator.control(banner.get("endpoint").asText(), method, route, body);
    }
}
