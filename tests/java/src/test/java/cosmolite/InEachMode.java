package cosmolite;

import com.azure.cosmos.ConnectionMode;
import com.azure.cosmos.CosmosClient;
import com.azure.cosmos.CosmosContainer;
import com.azure.cosmos.CosmosDatabase;
import com.azure.cosmos.models.CosmosContainerProperties;
import com.azure.cosmos.models.CosmosQueryRequestOptions;
import com.azure.cosmos.models.ThroughputProperties;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs a subclass's tests in each connection mode, on an emptied emulator that has the database "db". */
@ParameterizedClass
@MethodSource("modes")
@Timeout(120)
abstract class InEachMode {
    static final int THREE_PARTITIONS = 18_000;

    @Parameter
    ConnectionMode mode;

    CosmosClient client;
    CosmosDatabase database;

    static Stream<ConnectionMode> modes() {
        return Stream.of(System.getProperty("connection.modes").split(",")).map(ConnectionMode::valueOf);
    }

    @BeforeEach
    void connect() {
        Emulator.reset();
        client = Emulator.client(mode).buildClient();
        client.createDatabase("db");
        database = client.getDatabase("db");
    }

    @AfterEach
    void close() {
        client.close();
    }

    CosmosContainer container(int throughput) {
        return container(new CosmosContainerProperties("items", "/pk"), throughput);
    }

    CosmosContainer container(CosmosContainerProperties settings, int throughput) {
        database.createContainer(settings, ThroughputProperties.createManualThroughput(throughput));
        return database.getContainer(settings.getId());
    }

    static ObjectNode item(String id) {
        return JsonNodeFactory.instance.objectNode().put("id", id).put("pk", "p");
    }

    static Stream<ObjectNode> numbered(int start, int end) {
        return IntStream.range(start, end).mapToObj(n -> item("item" + n).put("pk", "key" + n).put("n", n));
    }

    static List<String> rows(CosmosContainer items, String sql) {
        return items.queryItems(sql, new CosmosQueryRequestOptions(), JsonNode.class).stream()
                .map(row -> row.isTextual() ? row.asText() : row.toString())
                .toList();
    }
}
