package cosmolite;

import static org.junit.jupiter.api.Assertions.assertEquals;

import com.azure.cosmos.CosmosAsyncClient;
import com.azure.cosmos.CosmosClientBuilder;
import com.azure.spring.data.cosmos.config.AbstractCosmosConfiguration;
import com.azure.spring.data.cosmos.core.convert.MappingCosmosConverter;
import com.azure.spring.data.cosmos.core.mapping.Container;
import com.azure.spring.data.cosmos.core.mapping.PartitionKey;
import com.azure.spring.data.cosmos.core.query.CosmosPageRequest;
import com.azure.spring.data.cosmos.repository.CosmosRepository;
import com.azure.spring.data.cosmos.repository.config.EnableCosmosRepositories;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Configuration;
import org.springframework.data.domain.Page;
import org.springframework.data.domain.Sort;

/** Spring Data Cosmos, with no option set but the connection mode. */
class SpringDataTest extends InEachMode {
    @Container(containerName = "items")
    public record Book(String id, @PartitionKey String pk, int year) {
        static Book of(int year) {
            return new Book("book" + year, "key" + year, year);
        }
    }

    public interface Books extends CosmosRepository<Book, String> {}

    @Configuration
    @EnableCosmosRepositories(considerNestedRepositories = true)
    static class Application extends AbstractCosmosConfiguration {
        @Override
        protected String getDatabaseName() {
            return "db";
        }
    }

    @Test
    void aDescendingSortIsPagedToItsEnd() {
        container(THREE_PARTITIONS);
        try (var application = start()) {
            var books = application.getBean(Books.class);
            books.saveAll(IntStream.range(0, 23).mapToObj(n -> Book.of(n * 7 % 23)).toList());

            Page<Book> page = books.findAll(new CosmosPageRequest(0, 5, null, Sort.by("year").descending()));
            var found = new ArrayList<>(page.getContent());
            while (page.hasNext()) {
                page = books.findAll(page.nextPageable());
                found.addAll(page.getContent());
            }
            assertEquals(IntStream.range(0, 23).mapToObj(n -> Book.of(22 - n)).toList(), found);
        }
    }

    @Test
    void latestVersionsOfSavedEntitiesAreReceived() throws InterruptedException {
        try (var application = start()) {
            var books = application.getBean(Books.class);
            var converter = application.getBean(MappingCosmosConverter.class);
            var delivered = new LinkedBlockingQueue<String>();
            var processor = Processors.builder(application.getBean(CosmosAsyncClient.class).getDatabase("db"))
                    .handleLatestVersionChanges(changes -> changes.forEach(change ->
                            delivered.add(converter.read(Book.class, change.getCurrent()).toString())))
                    .buildChangeFeedProcessor();
            processor.start().block();
            try {
                Processors.awaitFirstRead(() -> books.save(Book.of(0)), delivered);
                var saved = List.of(Book.of(1), new Book("book0", "key0", 1999));
                saved.forEach(books::save);
                Processors.await(saved.stream().map(Book::toString).toList(), delivered);
            } finally {
                processor.stop().block();
            }
        }
    }

    private AnnotationConfigApplicationContext start() {
        var application = new AnnotationConfigApplicationContext();
        application.registerBean(CosmosClientBuilder.class, () -> Emulator.client(mode));
        application.register(Application.class);
        application.refresh();
        return application;
    }
}
