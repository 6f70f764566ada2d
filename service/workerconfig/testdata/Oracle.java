import java.io.InputStream;
import java.nio.file.*;
import java.util.*;
import org.apache.kafka.connect.mirror.MirrorMakerConfig;
import org.apache.kafka.connect.runtime.distributed.DistributedConfig;

/** Prints what Java and Connect make of the files in a folder. Text is in hex, so that nothing is lost. */
public class Oracle {
    static String hex(Object text) {
        StringBuilder out = new StringBuilder("x");
        text.toString().chars().forEach(c -> out.append(HexFormat.of().toHexDigits((char) c)));
        return out.toString();
    }

    static Map<String, String> load(Path file) throws Exception {
        Properties properties = new Properties();
        try (InputStream in = Files.newInputStream(file)) {
            properties.load(in);
        }
        Map<String, String> entries = new TreeMap<>();
        properties.forEach((key, value) -> entries.put((String) key, (String) value));
        return entries;
    }

    public static void main(String[] args) throws Exception {
        StringBuilder out = new StringBuilder();
        for (Path file : Files.newDirectoryStream(Path.of(args[0]))) {
            out.append("file " + file.getFileName());
            try {
                load(file).forEach((key, value) -> out.append(" " + hex(key) + " " + hex(value)));
            } catch (IllegalArgumentException refused) {
                out.append(" refused");
            }
            out.append("\n");
        }
        MirrorMakerConfig mirror = new MirrorMakerConfig(load(Path.of(args[1])));
        for (var flow : mirror.clusterPairs()) {
            Map<String, String> worker = mirror.workerConfig(flow);
            DistributedConfig config = new DistributedConfig(worker);
            out.append("flow " + flow + " " + config.getString("group.id"));
            for (String store : List.of("config", "offset", "status")) {
                Object partitions = store.equals("config") ? 1 : config.getInt(store + ".storage.partitions");
                out.append(" " + config.getString(store + ".storage.topic") + ":" + partitions + "x" + config.getShort(store + ".storage.replication.factor"));
            }
            out.append("\n");
            config.values().keySet().forEach(key -> out.append("key " + key + " " + config.typeOf(key) + "\n"));
        }
        System.out.print(out);
    }
}
