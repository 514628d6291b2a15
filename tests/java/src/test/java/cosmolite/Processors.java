package cosmolite;

import static org.junit.jupiter.api.Assertions.assertNotNull;

import com.azure.cosmos.ChangeFeedProcessorBuilder;
import com.azure.cosmos.CosmosAsyncDatabase;
import java.util.Collection;
import java.util.HashSet;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;

/** What the tests of change feed processors share. */
final class Processors {
    private Processors() {}

    /** A processor of the container "items", with its leases in a new container. */
    static ChangeFeedProcessorBuilder builder(CosmosAsyncDatabase database) {
        database.createContainer("leases", "/id").block();
        return new ChangeFeedProcessorBuilder()
                .hostName("host")
                .feedContainer(database.getContainer("items"))
                .leaseContainer(database.getContainer("leases"));
    }

    /** A processor delivers at least once, so repeats are allowed. */
    static void await(Collection<String> expected, BlockingQueue<String> delivered) throws InterruptedException {
        var missing = new HashSet<>(expected);
        while (!missing.isEmpty()) {
            var change = delivered.poll(60, TimeUnit.SECONDS);
            assertNotNull(change, "never delivered: " + missing);
            missing.remove(change);
        }
    }

    /**
     * Repeats a write until a processor that starts from "now" delivers something, since nothing
     * else tells when its first read was made. The container must have one range.
     */
    static void awaitFirstRead(Runnable write, BlockingQueue<String> delivered) throws InterruptedException {
        do {
            write.run();
        } while (delivered.poll(200, TimeUnit.MILLISECONDS) == null);
    }
}
