package cosmolite;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.azure.cosmos.ConnectionMode;
import com.azure.cosmos.ConsistencyLevel;
import com.azure.cosmos.CosmosContainer;
import com.azure.cosmos.CosmosException;
import com.azure.cosmos.models.CosmosBatch;
import com.azure.cosmos.models.CosmosBatchOperationResult;
import com.azure.cosmos.models.CosmosBulkOperations;
import com.azure.cosmos.models.CosmosContainerProperties;
import com.azure.cosmos.models.CosmosItemRequestOptions;
import com.azure.cosmos.models.CosmosPatchOperations;
import com.azure.cosmos.models.CosmosPermissionProperties;
import com.azure.cosmos.models.CosmosQueryRequestOptions;
import com.azure.cosmos.models.CosmosStoredProcedureProperties;
import com.azure.cosmos.models.CosmosStoredProcedureRequestOptions;
import com.azure.cosmos.models.CosmosUserProperties;
import com.azure.cosmos.models.PartitionKey;
import com.azure.cosmos.models.PartitionKeyBuilder;
import com.azure.cosmos.models.PartitionKeyDefinition;
import com.azure.cosmos.models.PartitionKeyDefinitionVersion;
import com.azure.cosmos.models.PartitionKind;
import com.azure.cosmos.models.PermissionMode;
import com.azure.cosmos.models.ThroughputProperties;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

class WalkThroughTest extends InEachMode {
    private static final PartitionKey P = new PartitionKey("p");

    @Test
    void timeToLive() {
        var items = container(400);
        var settings = items.read().getProperties();
        items.replace(settings.setDefaultTimeToLiveInSeconds(100));
        List.of(item("default"), item("brief").put("ttl", 10), item("rewritten")).forEach(items::createItem);

        Emulator.advance(60);
        assertEquals(List.of("default", "rewritten"), ids(items));
        items.upsertItem(item("rewritten"));
        Emulator.advance(40);
        assertEquals(List.of("rewritten"), ids(items));
        assertRefused(404, () -> items.readItem("default", P, JsonNode.class));

        items.replace(settings.setDefaultTimeToLiveInSeconds(null));
        Emulator.advance(1000);
        assertEquals(200, items.readItem("rewritten", P, JsonNode.class).getStatusCode());
    }

    @Test
    void anItemFromCreateToDelete() {
        var items = container(400);
        var stale = new CosmosItemRequestOptions().setIfMatchETag(items.createItem(item("a")).getETag());
        assertRefused(409, () -> items.createItem(item("a")));

        items.replaceItem(item("a").put("n", 1), "a", P, stale);
        items.patchItem("a", P, CosmosPatchOperations.create().increment("/n", 2), JsonNode.class);
        assertEquals(3, items.readItem("a", P, JsonNode.class).getItem().get("n").asInt());

        assertRefused(412, () -> items.deleteItem("a", P, stale));
        items.deleteItem("a", P, new CosmosItemRequestOptions());
        assertRefused(404, () -> items.readItem("a", P, JsonNode.class));
    }

    @Test
    void queriesAcrossPartitions() {
        var items = container(THREE_PARTITIONS);
        numbered(0, 30).forEach(items::createItem);
        assertEquals(List.of("29", "28"), rows(items, "SELECT TOP 2 VALUE c.n FROM c ORDER BY c.n DESC"));
        assertEquals(List.of("435.0"), rows(items, "SELECT VALUE SUM(c.n) FROM c"));
        assertEquals(Set.of("0", "1"), Set.copyOf(rows(items, "SELECT DISTINCT VALUE c.n % 2 FROM c")));
        assertEquals(
                Collections.nCopies(3, "{\"size\":10}"),
                rows(items, "SELECT COUNT(1) AS size FROM c GROUP BY c.n % 3"));
    }

    @Test
    void aBatchIsAllOrNothing() {
        var items = container(400);
        assertEquals(List.of(201, 201), createTogether(items, Stream.of("a", "b")));
        assertEquals(List.of(424, 409), createTogether(items, Stream.of("c", "a")));
        assertEquals(List.of("a", "b"), ids(items));
    }

    @Test
    void bulkReachesEveryPartition() {
        var items = container(THREE_PARTITIONS);
        assertEquals(Collections.nCopies(250, 201), createInBulk(items, numbered(0, 250)));
        assertEquals(List.of("250"), rows(items, "SELECT VALUE COUNT(1) FROM c"));
    }

    @Test
    void aStoredProcedureCommitsOrRollsBack() {
        var items = container(400);
        var body = """
                function (id, fail) {
                    console.log("creating " + id);
                    __.createDocument(__.getSelfLink(), { id: id, pk: "p" }, function (error, item) {
                        if (error || fail) throw new Error("no");
                        getContext().getResponse().setBody(item.id);
                    });
                }""";
        items.getScripts().createStoredProcedure(new CosmosStoredProcedureProperties("create", body));
        var procedure = items.getScripts().getStoredProcedure("create");
        var options = new CosmosStoredProcedureRequestOptions().setPartitionKey(P).setScriptLoggingEnabled(true);

        var reply = procedure.execute(List.of("a", false), options);
        assertEquals(List.of("\"a\"", "creating a"), List.of(reply.getResponseAsString(), reply.getScriptLog()));
        assertRefused(400, () -> procedure.execute(List.of("b", true), options));
        assertEquals(List.of("a"), ids(items));
    }

    @Test
    void theClientUsesItsMode() {
        var diagnostics = container(400).createItem(item("a")).getDiagnostics().toString();
        assertEquals(mode == ConnectionMode.DIRECT, diagnostics.contains("rntbd://"));
    }

    @Test
    void databasesAndContainersAreListed() {
        container(400);
        assertEquals(200, client.createDatabaseIfNotExists("db").getStatusCode());
        assertRefused(404, () -> client.getDatabase("absent").read());
        assertEquals(1, client.readAllDatabases().stream().count());
        assertEquals(1, database.queryContainers("SELECT * FROM c WHERE c.id = 'items'").stream().count());
    }

    @Test
    void readsAtEveryConsistencyLevel() {
        try (var strong = cosmolite.junit.Emulator.start("--consistency", "Strong")) {
            for (var level : ConsistencyLevel.values()) {
                var builder = Emulator.client(mode).endpoint(strong.endpoint()).consistencyLevel(level);
                try (var reader = builder.buildClient()) {
                    reader.createDatabase(level.name());
                    reader.getDatabase(level.name()).createContainer("items", "/pk");
                    var items = reader.getDatabase(level.name()).getContainer("items");
                    items.createItem(item("a"));
                    assertEquals(200, items.readItem("a", P, JsonNode.class).getStatusCode());
                    assertEquals(List.of("a"), ids(items));
                    assertRefused(404, () -> items.readItem("b", P, JsonNode.class));
                }
            }
        }
    }

    @Test
    void aPrefixOfAHierarchicalKeyIsQueried() {
        var key = new PartitionKeyDefinition()
                .setKind(PartitionKind.MULTI_HASH)
                .setVersion(PartitionKeyDefinitionVersion.V2)
                .setPaths(List.of("/pk", "/id"));
        database.createContainer(
                new CosmosContainerProperties("tree", key),
                ThroughputProperties.createManualThroughput(THREE_PARTITIONS));
        var items = database.getContainer("tree");
        List.of(item("a"), item("b"), item("c").put("pk", "q")).forEach(items::createItem);
        var prefix = new CosmosQueryRequestOptions().setPartitionKey(new PartitionKeyBuilder().add("p").build());
        var found = items.queryItems("SELECT VALUE c.id FROM c ORDER BY c.id", prefix, String.class);
        assertEquals(List.of("a", "b"), found.stream().toList());
    }

    @Test
    void aResourceTokenAllowsOnlyWhatItGrants() {
        container(400).createItem(item("a"));
        database.createUser(new CosmosUserProperties().setId("reader"));
        var grant = new CosmosPermissionProperties()
                .setId("read")
                .setContainerName("items")
                .setPermissionMode(PermissionMode.READ);
        String token;
        // Only the asynchronous client manages permissions.
        try (var async = Emulator.client(mode).buildAsyncClient()) {
            var user = async.getDatabase("db").getUser("reader");
            user.createPermission(grant, null).block();
            token = user.readAllPermissions().blockFirst().getToken();
        }
        try (var reader = Emulator.client(mode).resourceToken(token).buildClient()) {
            var items = reader.getDatabase("db").getContainer("items");
            assertEquals(200, items.readItem("a", P, JsonNode.class).getStatusCode());
            assertRefused(403, () -> items.createItem(item("b")));
        }
    }

    @Test
    void aRecreatedContainerIsFoundAgain() {
        var items = container(400);
        numbered(0, 5).forEach(items::createItem);
        try (var other = Emulator.client(mode).buildClient()) {
            other.getDatabase("db").getContainer("items").delete();
            other.getDatabase("db").createContainer("items", "/pk");
            other.getDatabase("db").getContainer("items").createItem(item("fresh"));
            assertEquals(200, items.readItem("fresh", P, JsonNode.class).getStatusCode());
            other.getDatabase("db").getContainer("items").delete();
            assertRefused(404, () -> items.readItem("fresh", P, JsonNode.class));
        }
    }

    @Test
    void injectedFaultsAreRetriedOrReported() {
        var items = container(400);
        items.createItem(item("a"));
        Emulator.fault(Map.of("operations", List.of("read"), "status", 429, "retryAfterMs", 5, "count", 2));
        Emulator.fault(Map.of("operations", List.of("read"), "drop", "before", "count", 1));
        assertEquals(200, items.readItem("a", P, JsonNode.class).getStatusCode());

        Emulator.fault(Map.of("operations", List.of("create"), "status", 500, "count", 1));
        assertRefused(500, () -> items.createItem(item("b")));
        assertEquals(List.of(2, 1, 1), Emulator.faultHits());
        assertEquals(List.of("a"), ids(items));
    }

    @Test
    void workGoesOnAcrossSplits() {
        var items = container(400);
        numbered(0, 20).forEach(items::createItem);
        var seen = new ArrayList<Integer>();
        var sql = "SELECT VALUE c.n FROM c ORDER BY c.n";
        String token = null;
        do {
            var pages = items.queryItems(sql, new CosmosQueryRequestOptions(), Integer.class).iterableByPage(token, 7);
            var page = pages.iterator().next();
            seen.addAll(page.getResults());
            token = page.getContinuationToken();
            Emulator.split("db", "items");
        } while (token != null);
        assertEquals(IntStream.range(0, 20).boxed().toList(), seen);

        assertEquals(201, items.createItem(item("a")).getStatusCode());
        assertEquals(Collections.nCopies(30, 201), createInBulk(items, numbered(20, 50)));
        assertEquals(List.of("51"), rows(items, "SELECT VALUE COUNT(1) FROM c"));
    }

    @Test
    void aThrottledReadIsRetried() throws Exception {
        var items = container(400);
        Emulator.throttle();
        createTogether(items, IntStream.range(0, 100).mapToObj(String::valueOf));

        var read = CompletableFuture.supplyAsync(() -> items.readItem("1", P, JsonNode.class));
        while (Emulator.throttled() == 0) {
            Thread.onSpinWait();
        }
        Emulator.advance(1);
        assertEquals(200, read.get().getStatusCode());
    }

    private static List<Integer> createTogether(CosmosContainer items, Stream<String> ids) {
        var batch = CosmosBatch.createCosmosBatch(P);
        ids.forEach(id -> batch.createItemOperation(item(id)));
        return items.executeCosmosBatch(batch).getResults().stream()
                .map(CosmosBatchOperationResult::getStatusCode)
                .toList();
    }

    private static List<Integer> createInBulk(CosmosContainer items, Stream<ObjectNode> bodies) {
        var creates = bodies
                .map(item -> CosmosBulkOperations.getCreateItemOperation(
                        item, new PartitionKey(item.get("pk").asText())))
                .toList();
        var statuses = new ArrayList<Integer>();
        items.executeBulkOperations(creates).forEach(result -> statuses.add(result.getResponse().getStatusCode()));
        return statuses;
    }

    private static List<String> ids(CosmosContainer items) {
        return rows(items, "SELECT VALUE c.id FROM c ORDER BY c.id");
    }

    private static void assertRefused(int status, Executable call) {
        assertEquals(status, assertThrows(CosmosException.class, call).getStatusCode());
    }
}
