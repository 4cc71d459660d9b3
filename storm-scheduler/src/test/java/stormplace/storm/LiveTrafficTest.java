package stormplace.storm;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static stormplace.storm.LoopbackStorm.eventually;
import static stormplace.storm.LoopbackStorm.host;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.storm.Config;
import org.apache.storm.DaemonConfig;
import org.apache.storm.generated.StormTopology;
import org.apache.storm.topology.BoltDeclarer;
import org.apache.storm.topology.TopologyBuilder;
import org.apache.storm.tuple.Fields;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Counts the tuples that really cross hosts, under Storm's placement and ours, beside the prediction. */
class LiveTrafficTest {
    private static final int HOSTS = 4;
    private static final int WORKERS = 4;
    private static final int TUPLES_PER_SENDER = 600;
    /** Short queues turn over within seconds, so that saturation is soon steady. */
    private static final int QUEUE_LENGTH = 512;
    /** Workers tell each other their queue lengths every 5 s, and shuffle adapts a step a second. */
    private static final long LIGHT_SETTLE_MILLIS = 15_000;
    private static final long SATURATED_SETTLE_MILLIS = 35_000;
    private static final long SATURATED_WINDOW_MILLIS = 60_000;

    @TempDir
    static Path folder;
    private static LoopbackStorm storm;
    private static int submitted;

    /** One stream. Each host has two slots and room for {@code perHost} executors. */
    private record Case(String grouping, int senders, int receivers, int perHost, boolean uniformShuffle) {
        Case(String grouping, int senders, int receivers, int perHost) {
            this(grouping, senders, receivers, perHost, false);
        }

        int copies() {
            return grouping.equals("all") ? receivers : 1;
        }

        boolean isShuffle() {
            return grouping.equals("shuffle") || grouping.equals("localOrShuffle");
        }

        String problem(String name) {
            String nodes = IntStream.range(0, HOSTS)
                .mapToObj(i -> "{\"id\": \"%s\", \"slots\": 2, \"capacity\": {\"cpu\": %s}}".formatted(host(i), perHost))
                .collect(Collectors.joining(","));
            return """
                {"nodes": [%s],
                 "topologies": [{"id": "%s", "workers": %s, "uniformShuffle": %s,
                   "components": [{"id": "send", "executors": %s, "load": {"cpu": 1}},
                                  {"id": "receive", "executors": %s, "load": {"cpu": 1}}],
                   "streams": [{"from": "send", "to": "receive", "grouping": "%s", "rate": 1}]}]}
                """.formatted(nodes, name, WORKERS, uniformShuffle, senders, receivers, grouping);
        }

        StormTopology topology() {
            TopologyBuilder builder = new TopologyBuilder();
            builder.setSpout("send", new Meter.Source(), senders);
            BoltDeclarer bolt = builder.setBolt("receive", new Meter.Counter(), receivers);
            switch (grouping) {
                case "fields" -> bolt.fieldsGrouping("send", new Fields("key"));
                case "all" -> bolt.allGrouping("send");
                case "global" -> bolt.globalGrouping("send");
                case "shuffle" -> bolt.shuffleGrouping("send");
                case "localOrShuffle" -> bolt.localOrShuffleGrouping("send");
                default -> throw new IllegalArgumentException(grouping);
            }
            return builder.createTopology();
        }
    }

    /** Tuples counted over some time: those that crossed hosts, and all by receiver, with the time they took. */
    private record Counts(long crossed, Map<Integer, Long> received, long busyNanos) {
        static Counts now(Meter meter) {
            Map<Integer, Long> received = new TreeMap<>();
            meter.received.forEach((task, count) -> received.put(task, count.get()));
            return new Counts(meter.crossed.get(), received, meter.busyNanos.get());
        }

        Counts since(Counts before) {
            Map<Integer, Long> added = new TreeMap<>(received);
            added.replaceAll((task, count) -> count - before.received.get(task));
            return new Counts(crossed - before.crossed, added, busyNanos - before.busyNanos);
        }

        LongSummaryStatistics perReceiver() {
            return received.values().stream().mapToLong(count -> count).summaryStatistics();
        }

        double crossing() {
            return (double) crossed / perReceiver().getSum();
        }

        /** The crossing share, then the least and most that a receiver got, over an even share. */
        String cells() {
            LongSummaryStatistics each = perReceiver();
            return String.format(Locale.ROOT, "%.1f%% | %.2f to %.2f",
                100 * crossing(), each.getMin() / each.getAverage(), each.getMax() / each.getAverage());
        }
    }

    /** A case that is running, alone on the cluster, with the share of tuples predicted to cross. */
    private record Run(Case stream, Meter meter, double predicted, boolean valid) {
        /** Every sender emits equally many tuples, to receivers that keep up with ease. */
        Counts light() {
            Counts before = Counts.now(meter);
            meter.quota += TUPLES_PER_SENDER;
            eventually(() -> assertEquals((long) TUPLES_PER_SENDER * stream.senders * stream.copies(),
                Counts.now(meter).since(before).perReceiver().getSum()));
            return Counts.now(meter).since(before);
        }

        /** Senders emit as fast as back pressure lets them, to receivers that take 10 ms a tuple. */
        Counts saturated() throws InterruptedException {
            meter.boltPauseNanos = 10_000_000;
            meter.spoutPauseNanos = 0;
            meter.quota = Long.MAX_VALUE;
            Thread.sleep(SATURATED_SETTLE_MILLIS);
            Counts before = Counts.now(meter);
            Thread.sleep(SATURATED_WINDOW_MILLIS);
            Counts counts = Counts.now(meter).since(before);
            meter.quota = 0;
            meter.boltPauseNanos = 0;
            return counts;
        }
    }

    @BeforeAll
    static void start() throws Exception {
        storm = new LoopbackStorm(folder, Map.of(
            DaemonConfig.STORM_SCHEDULER, PlanScheduler.class.getName(),
            Plan.PATH_SETTING, folder.resolve("plan.json").toString()), 2, 2, 2, 2);
    }

    @AfterAll
    static void stop() throws Exception {
        storm.stop();
    }

    private static Run run(Case stream, boolean planned) throws Exception {
        storm.clear();
        String name = "traffic" + ++submitted;
        Path problem = Files.writeString(folder.resolve("problem.json"), stream.problem(name));
        if (planned) {
            Stormplace.run("solve", problem, "-o", folder.resolve("plan.json"));
        }
        Meter meter = Meter.of(name);
        meter.quota = 0;
        meter.spoutPauseNanos = 2_000_000;
        storm.submit(name, Map.of(Config.TOPOLOGY_WORKERS, WORKERS, Config.TOPOLOGY_ACKER_EXECUTORS, 0,
            Config.TOPOLOGY_DISABLE_LOADAWARE_MESSAGING, stream.uniformShuffle,
            Config.TOPOLOGY_EXECUTOR_RECEIVE_BUFFER_SIZE, QUEUE_LENGTH), stream.topology());
        eventually(() -> assertEquals(stream.senders + stream.receivers, meter.places.size()));
        assertEquals(planned, storm.status(name).equals(Status.APPLIED), storm.status(name));

        Path actual = folder.resolve("actual.json");
        Plans.write(actual, storm.workers(name));
        JsonNode scored = Stormplace.evaluate(problem, actual);
        return new Run(stream, meter, scored.get("interNodeTraffic").asDouble() / stream.copies(),
            scored.get("status").asText().equals("feasible"));
    }

    private static double crossingAsPredicted(Run run) {
        double crossing = run.light().crossing();
        assertEquals(run.predicted, crossing, 0.05 * run.predicted);
        return crossing;
    }

    @ParameterizedTest
    @ValueSource(strings = {"fields", "all", "global"})
    void fixedRoutesCrossAsPredictedAndLessUnderOurPlan(String grouping) throws Exception {
        Case stream = new Case(grouping, 6, 2, 4);
        double storms = crossingAsPredicted(run(stream, false));
        double ours = crossingAsPredicted(run(stream, true));
        assertTrue(ours < storms, ours + " against " + storms);
    }

    @ParameterizedTest
    @ValueSource(strings = {"shuffle", "localOrShuffle"})
    void nearestFirstRoutesSettleAtThePrediction(String grouping) throws Exception {
        for (boolean planned : List.of(false, true)) {
            Run run = run(new Case(grouping, 6, 2, 4), planned);
            assertEquals(planned ? 0 : 2.0 / 3, run.predicted, 1e-9);
            eventually(() -> assertEquals(run.predicted, run.light().crossing(), 0.01));
        }
    }

    /** Writes the rows of the tables in docs/storm.md to target/traffic.md. It takes half an hour. */
    @Test
    @EnabledIfSystemProperty(named = "measure", matches = "true")
    void measure() throws Exception {
        List<Case> cases = new ArrayList<>();
        for (String grouping : List.of("fields", "all", "global", "shuffle", "localOrShuffle")) {
            cases.add(new Case(grouping, 6, 2, 4));
        }
        for (String grouping : List.of("shuffle", "localOrShuffle")) {
            cases.add(new Case(grouping, 2, 6, 4));
            cases.add(new Case(grouping, 5, 4, 5));
        }
        cases.add(new Case("shuffle", 2, 6, 4, true));
        List<String> rows = new ArrayList<>();
        for (Case stream : cases) {
            for (boolean planned : List.of(false, true)) {
                rows.add(row(run(stream, planned), planned));
                Files.write(Path.of("traffic.md"), rows);
            }
        }
    }

    private static String row(Run run, boolean planned) throws InterruptedException {
        Case stream = run.stream;
        String start = String.format(Locale.ROOT, "| `%s`%s | %d → %d | %s%s | %.1f%% |",
            stream.grouping, stream.uniformShuffle ? ", uniform" : "", stream.senders, stream.receivers,
            planned ? "ours" : "Storm's", run.valid ? "" : " *", 100 * run.predicted);
        if (!stream.isShuffle()) {
            return String.format(Locale.ROOT, "%s %.1f%% |", start, 100 * crossingAsPredicted(run));
        }
        Thread.sleep(LIGHT_SETTLE_MILLIS);
        Counts light = run.light();
        Counts saturated = run.saturated();
        return String.format(Locale.ROOT, "%s %s | %s | %.0f%% |", start, light.cells(), saturated.cells(),
            100 * saturated.busyNanos / (1e6 * SATURATED_WINDOW_MILLIS * stream.receivers));
    }
}
