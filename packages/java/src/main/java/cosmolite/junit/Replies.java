package cosmolite.junit;

import java.util.List;
import java.util.Map;

/** The members of the control API's replies that tests most often want. {@link Emulator#control} gives them all. */
public final class Replies {
    private Replies() {}

    /** {@code now} is in Unix seconds. */
    public record Clock(long now, boolean frozen) {}

    public record Settings(boolean throttle, long purgeDelaySeconds) {}

    public record Stats(String billing, List<ContainerStats> containers, Map<String, Double> estimatedBill) {}

    /** {@code throttled} requests found the budget spent. Only the {@code refused} ones got 429. */
    public record ContainerStats(
            String database, String id, long items, long expiredPending, long expiredPurged, int partitions,
            double requestRu, double expiryRu, double billedRu, long throttled, long refused) {}

    public record ActiveFault(long id, long hits, Integer status, List<String> operations) {}

    public record LoggedRequest(
            long sequence, String operation, String database, String container, String region, int status,
            Integer substatus, double charge, double durationMs, String query, String id, Object key, String message,
            String hint, boolean scanned, boolean fault) {}

    public record Region(
            String name, String endpoint, String status, String outage, boolean hub, boolean writable,
            double lagSeconds) {}

    public record Cost(
            String database, String container, String operation, String query, long count, double charge, long scans) {}
}
