import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.connector.Task;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.source.ExactlyOnceSupport;
import org.apache.kafka.connect.source.SourceConnector;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.source.SourceTask;

/**
 * Sends the lines of "file" to "topic", under a source partition of several members. With "own.order"
 * the members are in another order than a HashMap's, which is the only one that Connect's REST API can write.
 */
public class LineSource extends SourceConnector {
    private Map<String, String> settings;

    @Override public String version() { return "1"; }
    @Override public void start(Map<String, String> settings) { this.settings = settings; }
    @Override public void stop() {}
    @Override public ConfigDef config() { return new ConfigDef(); }
    @Override public Class<? extends Task> taskClass() { return Reader.class; }
    @Override public List<Map<String, String>> taskConfigs(int most) { return List.of(settings); }
    @Override public ExactlyOnceSupport exactlyOnceSupport(Map<String, String> settings) { return ExactlyOnceSupport.SUPPORTED; }

    public static class Reader extends SourceTask {
        private Map<String, String> settings;
        private Map<String, Object> partition;
        private long sent;

        @Override public String version() { return "1"; }
        @Override public void stop() {}

        @Override
        public void start(Map<String, String> settings) {
            this.settings = settings;
            partition = settings.containsKey("own.order") ? new LinkedHashMap<>() : new HashMap<>();
            partition.put("z", "<caf\u00e9 & \ud83d\ude00>");
            partition.put("m", 7);
            partition.put("a", settings.get("topic"));
            Map<String, Object> offset = context.offsetStorageReader().offset(partition);
            sent = offset == null ? 0 : (Long) offset.get("lines");
        }

        @Override
        public List<SourceRecord> poll() throws InterruptedException {
            Thread.sleep(100);
            List<SourceRecord> records = new ArrayList<>();
            try {
                List<String> lines = Files.readAllLines(Path.of(settings.get("file")));
                while (sent < lines.size()) {
                    String line = lines.get((int) sent++);
                    records.add(new SourceRecord(partition, Map.of("lines", sent), settings.get("topic"), Schema.STRING_SCHEMA, line));
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            return records;
        }
    }
}
