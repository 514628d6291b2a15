package cosmolite;

import static org.junit.jupiter.api.Assertions.assertEquals;

import com.azure.cosmos.ChangeFeedProcessorBuilder;
import com.azure.cosmos.CosmosContainer;
import com.azure.cosmos.models.ChangeFeedPolicy;
import com.azure.cosmos.models.ChangeFeedProcessorItem;
import com.azure.cosmos.models.ChangeFeedProcessorOptions;
import com.azure.cosmos.models.CosmosChangeFeedRequestOptions;
import com.azure.cosmos.models.CosmosContainerProperties;
import com.azure.cosmos.models.CosmosItemRequestOptions;
import com.azure.cosmos.models.FeedRange;
import com.azure.cosmos.models.PartitionKey;
import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ChangeFeedTest extends InEachMode {
    private static final FeedRange ALL = FeedRange.forFullRange();

    private final BlockingQueue<String> delivered = new LinkedBlockingQueue<>();

    @Test
    void theFeedIsReadFromEachKindOfStart() {
        var items = container(THREE_PARTITIONS);
        numbered(0, 6).forEach(items::createItem);
        var now = read(items, CosmosChangeFeedRequestOptions.createForProcessingFromNow(ALL));
        assertEquals(List.of(), now.changes());

        Emulator.advance(100);
        numbered(6, 9).forEach(items::createItem);
        var all = read(items, CosmosChangeFeedRequestOptions.createForProcessingFromBeginning(ALL));
        assertEquals(ids(0, 9), all.sorted("/id"));
        assertEquals(ids(6, 9), read(items, now.next()).sorted("/id"));

        var between = Instant.ofEpochSecond(Long.parseLong(all.sorted("/_ts").get(0)) + 50);
        var late = CosmosChangeFeedRequestOptions.createForProcessingFromPointInTime(between, ALL);
        assertEquals(ids(6, 9), read(items, late).sorted("/id"));

        var key = FeedRange.forLogicalPartition(new PartitionKey("key4"));
        assertEquals(
                ids(4, 5),
                read(items, CosmosChangeFeedRequestOptions.createForProcessingFromBeginning(key)).sorted("/id"));
    }

    @Test
    void allVersionsAreRead() {
        var items = retainingContainer();
        var now = read(items, CosmosChangeFeedRequestOptions.createForProcessingFromNow(ALL).allVersionsAndDeletes());
        createReplaceAndDelete(items);
        assertEquals(List.of("create", "delete", "replace"), read(items, now.next()).sorted("/metadata/operationType"));
    }

    @Test
    void theProcessorOfItemsFollowsASplit() throws InterruptedException {
        followASplit(builder -> builder.handleChanges(changes -> changes.forEach(this::deliver)));
    }

    @Test
    void theProcessorOfLatestVersionsFollowsASplit() throws InterruptedException {
        followASplit(builder ->
                builder.handleLatestVersionChanges(changes -> changes.forEach(change -> deliver(change.getCurrent()))));
    }

    @Test
    void theProcessorOfAllVersionsSeesADelete() throws InterruptedException {
        var items = retainingContainer();
        try (var async = Emulator.client(mode).contentResponseOnWriteEnabled(true).buildAsyncClient()) {
            var processor = Processors.builder(async.getDatabase("db"))
                    .options(impatient())
                    .handleAllVersionsAndDeletesChanges(changes ->
                            changes.forEach(change -> delivered.add(describe(change))))
                    .buildChangeFeedProcessor();
            processor.start().block();
            try {
                Processors.awaitFirstRead(() -> items.upsertItem(item("probe")), delivered);
                createReplaceAndDelete(items);
                Processors.await(List.of("CREATE a", "REPLACE a", "DELETE a"), delivered);
            } finally {
                processor.stop().block();
            }
        }
    }

    private void followASplit(UnaryOperator<ChangeFeedProcessorBuilder> handler) throws InterruptedException {
        var items = container(400);
        try (var async = Emulator.client(mode).contentResponseOnWriteEnabled(true).buildAsyncClient()) {
            var builder = Processors.builder(async.getDatabase("db")).options(impatient().setStartFromBeginning(true));
            var processor = handler.apply(builder).buildChangeFeedProcessor();
            processor.start().block();
            try {
                numbered(0, 10).forEach(items::createItem);
                Processors.await(ids(0, 10), delivered);
                Emulator.split("db", "items");
                numbered(10, 30).forEach(items::createItem);
                Processors.await(ids(10, 30), delivered);
            } finally {
                processor.stop().block();
            }
        }
    }

    private static ChangeFeedProcessorOptions impatient() {
        return new ChangeFeedProcessorOptions()
                .setFeedPollDelay(Duration.ofMillis(50))
                .setLeaseAcquireInterval(Duration.ofSeconds(1));
    }

    private void deliver(JsonNode item) {
        delivered.add(item.get("id").asText());
    }

    private static String describe(ChangeFeedProcessorItem change) {
        var item = change.getPrevious() == null ? change.getCurrent() : change.getPrevious();
        return change.getChangeFeedMetaData().getOperationType().name() + " " + item.get("id").asText();
    }

    private CosmosContainer retainingContainer() {
        var policy = ChangeFeedPolicy.createAllVersionsAndDeletesPolicy(Duration.ofMinutes(10));
        return container(new CosmosContainerProperties("items", "/pk").setChangeFeedPolicy(policy), 400);
    }

    private static void createReplaceAndDelete(CosmosContainer items) {
        items.createItem(item("a"));
        items.upsertItem(item("a").put("n", 1));
        items.deleteItem("a", new PartitionKey("p"), new CosmosItemRequestOptions());
    }

    private static List<String> ids(int start, int end) {
        return IntStream.range(start, end).mapToObj(n -> "item" + n).toList();
    }

    /** The changes up to the end of the feed, and the options that go on from there. */
    private record Read(List<JsonNode> changes, CosmosChangeFeedRequestOptions next) {
        List<String> sorted(String pointer) {
            return changes.stream().map(change -> change.at(pointer).asText()).sorted().toList();
        }
    }

    private static Read read(CosmosContainer items, CosmosChangeFeedRequestOptions options) {
        var changes = new ArrayList<JsonNode>();
        String token = null;
        for (var page : items.queryChangeFeed(options, JsonNode.class).iterableByPage(2)) {
            changes.addAll(page.getResults());
            token = page.getContinuationToken();
        }
        return new Read(changes, CosmosChangeFeedRequestOptions.createForProcessingFromContinuation(token));
    }
}
