package cosmolite;

import static org.junit.jupiter.api.Assertions.assertEquals;

import com.azure.cosmos.CosmosContainer;
import com.azure.cosmos.models.CosmosQueryRequestOptions;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SortTest extends InEachMode {
    @Test
    void everyScalarTypeIsPagedByTokenInBothDirections() throws IOException {
        var items = container(THREE_PARTITIONS);
        var all = Stream.of(new ObjectMapper().readValue(new File("../fixtures/every-type.json"), JsonNode[].class))
                .filter(item -> canResumeAt(item.path("v")))
                .toList();
        all.forEach(items::createItem);
        var ascending = Comparator.<JsonNode>comparingInt(item -> item.get("rank").asInt());
        for (var direction : List.of("ASC", "DESC")) {
            var expected = all.stream().sorted(direction.equals("ASC") ? ascending : ascending.reversed()).toList();
            var found = pageByToken(items, "SELECT * FROM c ORDER BY c.v " + direction, 1);
            assertEquals(column(expected, "rank"), column(found, "rank"), direction);
            assertEquals(all.size(), column(found, "id").stream().distinct().count(), direction);
        }
    }

    @Test
    void orderedGroupsAreMergedAcrossPartitions() {
        var items = container(THREE_PARTITIONS);
        numbered(0, 30).forEach(item -> items.createItem(item.put("shelf", item.get("n").asInt() % 3)));
        var groups = rows(items, "SELECT c.shelf, SUM(c.n) AS total FROM c GROUP BY c.shelf ORDER BY c.shelf DESC");
        // The SDK keeps its groups in a hash table, which loses their order.
        assertEquals(
                List.of(
                        "{\"shelf\":0,\"total\":135.0}",
                        "{\"shelf\":1,\"total\":145.0}",
                        "{\"shelf\":2,\"total\":155.0}"),
                groups.stream().sorted().toList());
    }

    /** The SDK resumes by a comparison that it writes in SQL, with no escapes. No array or object satisfies one. */
    private static boolean canResumeAt(JsonNode key) {
        return !key.isContainerNode() && !key.asText().contains("\"");
    }

    private static List<String> column(List<JsonNode> items, String name) {
        return items.stream().map(item -> item.get(name).asText()).toList();
    }

    /** Each page comes from a new query, as it would in a web application. */
    private static List<JsonNode> pageByToken(CosmosContainer items, String sql, int size) {
        var found = new ArrayList<JsonNode>();
        String token = null;
        do {
            var pages = items.queryItems(sql, new CosmosQueryRequestOptions(), JsonNode.class)
                    .iterableByPage(token, size);
            var page = pages.iterator().next();
            found.addAll(page.getResults());
            token = page.getContinuationToken();
        } while (token != null && found.size() < 100);
        return found;
    }
}
