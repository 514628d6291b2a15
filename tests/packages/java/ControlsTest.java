import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.azure.cosmos.CosmosClient;
import com.azure.cosmos.CosmosClientBuilder;
import com.azure.cosmos.CosmosContainer;
import com.azure.cosmos.CosmosException;
import com.azure.cosmos.models.CosmosContainerProperties;
import com.azure.cosmos.models.CosmosQueryRequestOptions;
import cosmolite.junit.Cosmolite;
import cosmolite.junit.CosmoliteException;
import cosmolite.junit.Emulator;
import cosmolite.junit.Replies.Clock;
import cosmolite.junit.Replies.Cost;
import cosmolite.junit.Replies.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;

/** Each test starts with one cart, which lives for an hour. */
@Cosmolite("--clock-frozen")
class ControlsTest {
    private CosmosClient client;
    private CosmosContainer carts;

    @BeforeEach
    void fill(Emulator emulator) {
        client = connect(emulator);
        client.createDatabase("shop");
        var shop = client.getDatabase("shop");
        shop.createContainer(new CosmosContainerProperties("carts", "/id").setDefaultTimeToLiveInSeconds(3600));
        carts = shop.getContainer("carts");
        create("1");
    }

    @AfterEach
    void close() {
        client.close();
    }

    @Test
    void theClockAndTheStatistics(Emulator emulator) {
        assertEquals(new Settings(false, 60), emulator.setPurgeDelay(Duration.ofMinutes(1)));
        assertEquals(new Settings(true, 60), emulator.setThrottle(true));
        assertEquals(new Clock(emulator.clock().now() + 3600, true), emulator.advanceClock(Duration.ofHours(1)));
        assertEquals(1, emulator.containerStats("shop", "carts").expiredPending());
        assertFalse(emulator.resumeClock().frozen());
        assertTrue(emulator.freezeClock().frozen());
        assertEquals(List.of("1", "2"), emulator.split("shop", "carts"));
    }

    @Test
    void snapshotsAndReset(Emulator emulator, @TempDir Path folder) {
        emulator.saveSnapshot("one cart?");
        emulator.reset();
        assertEquals(404, refusal(() -> emulator.containerStats("shop", "carts")).status());
        emulator.restoreSnapshot("one cart?");
        assertEquals(1, emulator.containerStats("shop", "carts").items());
        emulator.deleteSnapshot("one cart?");
        assertTrue(refusal(() -> emulator.restoreSnapshot("one cart?")).getMessage().contains("one cart?"));
        try (var kept = Emulator.start("--data-path", folder.toString())) {
            assertEquals(409, refusal(kept::reset).status());
            kept.forceReset();
        }
    }

    @Test
    void faultsAndTheRequestLog(Emulator emulator) {
        var seen = emulator.requests(0);
        emulator.addFault(Map.of("status", 409, "operations", List.of("create")));
        assertEquals(409, assertThrows(CosmosException.class, () -> create("2")).getStatusCode());
        assertEquals(1, emulator.faults().get(0).hits());
        emulator.clearFaults();
        create("2");
        var log = emulator.requests(seen.get(seen.size() - 1).sequence()).stream()
                .filter(line -> line.operation().equals("create"))
                .map(line -> line.status() + " " + line.fault());
        assertEquals(List.of("409 true", "201 false"), log.toList());
    }

    @Test
    void aBudget(Emulator emulator) {
        var spent = emulator.budget(20, () -> create("2")).assertNoScans();
        assertEquals(List.of(new Cost("shop", "carts", "create", null, 1, spent.charge(), 0)), spent.costs());
        var over = assertThrows(AssertionError.class, () -> emulator.budget(spent.charge() - 0.01, () -> create("3")));
        assertTrue(over.getMessage().endsWith("1 x create shop/carts"), over.getMessage());
        var all = carts.queryItems("SELECT * FROM c", new CosmosQueryRequestOptions(), Map.class);
        assertThrows(AssertionError.class, emulator.budget(100, () -> all.forEach(row -> {}))::assertNoScans);
        assertThrows(IllegalArgumentException.class, () -> emulator.budget(Double.NaN, () -> {}));
    }

    @Test
    @Cosmolite({"--region", "West US"})
    void regions(Emulator emulator) {
        assertTrue(emulator.clock().frozen());
        assertEquals("East US", emulator.addRegion("East US").get(1).name());
        assertEquals(1.5, emulator.setRegionLag("East US", Duration.ofMillis(1500)).get(1).lagSeconds());
        var down = emulator.takeRegionDown("East US", Emulator.Outage.SILENT).get(1);
        assertEquals("down silent", down.status() + " " + down.outage());
        assertEquals("up", emulator.bringRegionUp("East US").get(1).status());
        assertEquals("East US", emulator.failOver("East US").get(0).name());
        assertEquals("West US", emulator.forceFailOver("West US").get(0).name());
        emulator.removeRegion("East US");
        assertEquals(1, emulator.regions().size());
    }

    @Test
    void theSdkTrustsASecondCertificateToo(Emulator first) throws IOException {
        try (var second = Emulator.start("--cert-path", System.getenv("OWN_CERTIFICATE"));
                var other = connect(second)) {
            assertEquals(second.certificate(), Files.readString(second.certificatePath()));
            assertEquals(201, other.createDatabase("shop").getStatusCode());
            connect(first).close();
        }
    }

    @Test
    void aFailedStartGivesItsCause() {
        assertTrue(refusal(() -> Emulator.start("--throtle")).getMessage().contains("--throttle"));
    }

    private static CosmosClient connect(Emulator emulator) {
        return new CosmosClientBuilder().endpoint(emulator.endpoint()).key(emulator.key()).buildClient();
    }

    private void create(String id) {
        carts.createItem(Map.of("id", id));
    }

    private static CosmoliteException refusal(Executable call) {
        return assertThrows(CosmoliteException.class, call);
    }
}
