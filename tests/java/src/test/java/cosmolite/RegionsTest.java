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
import cosmolite.junit.Cosmolite;
import cosmolite.junit.Emulator.Outage;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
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
@Cosmolite({"--clock-frozen", "--region", RegionsTest.WEST, "--region", RegionsTest.EAST, "--replication-lag", "10"})
class RegionsTest {
    static final String WEST = "West US";
    static final String EAST = "East US";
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
    private cosmolite.junit.Emulator emulator;

    @BeforeEach
    void start(cosmolite.junit.Emulator own) {
        emulator = own;
    }

    @AfterEach
    void stop() {
        clients.forEach(CosmosAsyncClient::close);
    }

    @Test
    void aSecondClientMissesAWriteUnlessItHasTheToken() {
        var written = container(clientIn(WEST), "items", null).createItem(item("a", 1)).block();

        var reader = clientIn(EAST, WEST).getDatabase("db").getContainer("items");
        assertEquals(404, refusal(reader.readItem("a", P, JsonNode.class)));
        var withToken = new CosmosItemRequestOptions().setSessionToken(written.getSessionToken());
        assertEquals(written.getETag(), reader.readItem("a", P, withToken, JsonNode.class).block().getETag());
        assertEquals(WEST, lastRegion("read"));
    }

    @Test
    void aClientCarriesOnThroughAnOutageAndAFailover() {
        var items = container(clientIn(WEST, EAST), "items", null);
        items.createItem(item("a", 1)).block();
        emulator.advanceClock(Duration.ofSeconds(10));

        emulator.takeRegionDown(WEST, Outage.UNAVAILABLE);
        assertEquals(1, number(items));
        assertEquals(EAST, lastRegion("read"));
        assertEquals(503, refusal(items.createItem(item("b", 2))));

        emulator.forceFailOver(EAST);
        emulator.bringRegionUp(WEST);
        items.createItem(item("b", 2)).block();
        assertEquals(EAST, lastRegion("create"));
    }

    @Test
    @Cosmolite("--multi-write")
    void aConflictIsResolvedByThePolicy() {
        record Case(String name, ConflictResolutionPolicy policy, int winner, List<Integer> inFeed) {}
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
            emulator.advanceClock(Duration.ofSeconds(1));
            east.createItem(item("a", 3)).block();
            emulator.advanceClock(Duration.ofSeconds(60));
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

    private CosmosAsyncClient clientIn(String... preferred) {
        // In Direct mode the SDK would otherwise wait five seconds for a region that is behind.
        var impatient = new SessionRetryOptionsBuilder()
                .regionSwitchHint(CosmosRegionSwitchHint.REMOTE_REGION_PREFERRED)
                .minTimeoutPerRegion(Duration.ofMillis(100))
                .build();
        var client = Emulator.client(mode)
                .endpoint(emulator.endpoint())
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
    private String lastRegion(String operation) {
        String region = null;
        for (var entry : emulator.requests(0)) {
            region = entry.operation().equals(operation) ? entry.region() : region;
        }
        return region;
    }
}
