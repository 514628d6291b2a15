package cosmolite.junit;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import cosmolite.junit.Replies.Cost;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;

/** What a block spent. The costliest line comes first. */
public record Spending(double charge, List<Cost> costs) {
    private static final int LINES_SHOWN_MAX = 10;

    /** Fails the test if a query read items that no index had picked, or that its filter then dropped. */
    public Spending assertNoScans() {
        var scans = costs.stream().filter(cost -> cost.scans() > 0).toList();
        if (!scans.isEmpty()) {
            throw failure("These queries scanned:", scans);
        }
        return this;
    }

    Spending assertAtMost(double requestUnits) {
        if (charge > requestUnits) {
            throw failure("Spent " + charge + " RU of a budget of " + requestUnits + " RU:", costs);
        }
        return this;
    }

    static Spending between(List<Cost> before, List<Cost> after) {
        var earlier = before.stream().collect(toMap(Spending::heading, cost -> cost));
        var added = after.stream()
                .map(cost -> minus(cost, earlier.get(heading(cost))))
                .filter(cost -> cost.charge() > 0)
                .sorted(Comparator.comparingDouble(Cost::charge).reversed())
                .toList();
        return new Spending(round(added.stream().mapToDouble(Cost::charge).sum()), added);
    }

    private static Cost minus(Cost cost, Cost old) {
        return old == null ? cost : new Cost(
                cost.database(), cost.container(), cost.operation(), cost.query(),
                cost.count() - old.count(), round(cost.charge() - old.charge()), cost.scans() - old.scans());
    }

    private static double round(double charge) {
        return Math.round(charge * 100) / 100.0;
    }

    private static String heading(Cost cost) {
        var query = Objects.toString(cost.query(), "");
        return "%s %s/%s %s".formatted(cost.operation(), cost.database(), cost.container(), query).strip();
    }

    private static AssertionError failure(String verdict, List<Cost> costs) {
        return new AssertionError(costs.stream()
                .limit(LINES_SHOWN_MAX)
                .map(it -> String.format(Locale.ROOT, "\n%10.2f RU  %d x %s", it.charge(), it.count(), heading(it)))
                .collect(joining("", verdict, "")));
    }
}
