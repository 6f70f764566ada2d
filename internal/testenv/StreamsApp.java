import java.io.FileInputStream;
import java.time.Duration;
import java.util.Properties;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.CloseOptions;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.JoinWindows;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.StreamJoined;
import org.apache.kafka.streams.kstream.TableJoined;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.Stores;
import org.apache.kafka.streams.state.WindowStore;

/** Makes one of each kind of internal topic. Its arguments are a properties file and the input topic. */
public class StreamsApp {
    public static void main(String[] args) throws Exception {
        Properties properties = new Properties();
        try (FileInputStream file = new FileInputStream(args[0])) {
            properties.load(file);
        }
        properties.put("default.key.serde", Serdes.StringSerde.class);
        properties.put("default.value.serde", Serdes.StringSerde.class);

        StreamsBuilder builder = new StreamsBuilder();
        KStream<String, String> input = builder.stream(args[1]);
        KTable<String, Long> counts = input.groupBy((key, value) -> value, Grouped.as("by-value")).count(Materialized.as("counts"));
        input.groupByKey().windowedBy(TimeWindows.ofSizeWithNoGrace(Duration.ofHours(1))).count(Materialized.as("hourly"));
        KTable<String, String> latest = input.toTable(Materialized.as("latest"));
        latest.join(counts, (String value) -> value, (value, count) -> value + count, TableJoined.as("lookup"));
        JoinWindows hour = JoinWindows.ofTimeDifferenceWithNoGrace(Duration.ofHours(1));
        input.outerJoin(input.filter((key, value) -> true), (left, right) -> left, hour, StreamJoined.as("pairs"));
        builder.addStateStore(Stores.windowStoreBuilder(
            Stores.inMemoryWindowStore("seen", Duration.ofHours(2), Duration.ofHours(1), true), Serdes.String(), Serdes.String()));
        input.process(() -> new ContextualProcessor<String, String, Void, Void>() {
            @Override
            public void process(Record<String, String> record) {
                context().<WindowStore<String, String>>getStateStore("seen").put(record.key(), record.value(), record.timestamp());
            }
        }, "seen");

        KafkaStreams streams = new KafkaStreams(builder.build(), properties);
        streams.setStateListener((now, before) -> {
            System.out.println("application is " + now);
            if (now == KafkaStreams.State.ERROR) {
                Runtime.getRuntime().halt(1);
            }
        });
        Runtime.getRuntime().addShutdownHook(new Thread(
            () -> streams.close(CloseOptions.groupMembershipOperation(CloseOptions.GroupMembershipOperation.LEAVE_GROUP))));
        streams.start();
    }
}
