package rules

import "github.com/topicgate/topicgate/internal/core/cluster"

var profiles = map[cluster.Kind]profile{
	cluster.Application: {KindInfo: KindInfo{
		Owner: "Your applications", Purpose: "Ordinary data.", Needs: "Whatever its producers and consumers agree on.",
		Breaks: "Partitions that are offline or short of replicas in sync.", RecognisedBy: "Nothing marks it as special.",
	}, dependants: "its producers and consumers"},
	cluster.ConsumerOffsets: {
		KindInfo: KindInfo{
			Owner: "The brokers", Purpose: "Holds every group's committed offsets and membership.",
			Needs:  "cleanup.policy=compact, 3 replicas and a partition count that never changes.",
			Breaks: "More partitions, any policy with delete, deletion, unclean election.", RecognisedBy: reservedByBrokers,
		},
		holds: "the committed offsets of consumer groups", dependants: "the groups coordinated there",
		lost:     "Every consumer falls back to auto.offset.reset, and replays or skips records.",
		expiry:   "Offsets that are not committed again are deleted %s; once the coordinator moves, those groups fall back to auto.offset.reset.",
		grown:    "Nothing happens until brokers restart; then groups map to partitions that lack their offsets.",
		recovery: "Check the offsets of groups that commit rarely, and commit them again before a broker restarts.",
	},
	cluster.TransactionState: {
		KindInfo: KindInfo{
			Owner: "The brokers", Purpose: "Holds the state and producer epoch of every transactional id.",
			Needs:  "cleanup.policy=compact, 3 replicas, min.insync.replicas=2 and a partition count that never changes.",
			Breaks: "More partitions, any policy with delete, deletion, unclean election.", RecognisedBy: reservedByBrokers,
		},
		holds: "the states of transactions", dependants: "the transactional producers coordinated there",
		lost:     "Producers are no longer fenced, and transactions left open stall read_committed consumers.",
		expiry:   "The state of an idle transactional id is deleted %s, so its old producers are no longer fenced.",
		grown:    "Running brokers fail to load its partitions, and restarted ones look for transactions in the wrong place.",
		recovery: "Look for open transactions with kafka-transactions.sh find-hanging, and abort them.",
	},
	cluster.ShareGroupState: {
		KindInfo: KindInfo{
			Owner: "The brokers", Purpose: "Holds which records each share group has acknowledged.",
			Needs:  "cleanup.policy=delete with unlimited retention, since the coordinator trims it, and a partition count that never changes.",
			Breaks: "Compaction, limited retention, more partitions, deletion.", RecognisedBy: reservedByBrokers,
		},
		holds: "the acknowledgements of share groups", dependants: "the share groups coordinated there",
		lost:      "Share groups lose their place, and records are delivered again or skipped.",
		expiry:    "State that the coordinator has not rewritten is deleted %s, and share groups lose their place.",
		compacted: "Compaction drops updates that the coordinator needs to rebuild a share group's state, and can stop it from trimming the log.",
		grown:     "Share groups then map to partitions that lack their state.",
	},
	cluster.RemoteLogMetadata: {
		KindInfo: KindInfo{
			Owner: "The brokers", Purpose: "Records which segments lie in tiered storage.",
			Needs:  "cleanup.policy=delete with unlimited retention, and the partition count in the brokers' settings.",
			Breaks: "Compaction, limited retention, more partitions, purging, deletion.", RecognisedBy: reservedByBrokers,
		},
		holds: "the locations of remote segments", dependants: "the topics that use tiered storage",
		lost:      "Data in tiered storage can no longer be read or cleaned up.",
		expiry:    "The locations of remote segments are deleted %s; segments that live longer can then be neither read nor cleaned up.",
		compacted: "Its records have no key, so the brokers refuse them and no more segments move to tiered storage.",
		grown:     "At its next start a broker finds that the count differs from its setting: tiered storage stops, and from Kafka 4.2 the broker exits.",
		recovery:  "Compare the remote store with the topics' oldest offsets, and remove orphaned segments by hand.",
	},
	cluster.ConnectConfigs: {
		KindInfo: KindInfo{
			Owner: "Kafka Connect", Purpose: "Holds the configs and target states of connectors and tasks, passwords included.",
			Needs:  "Exactly one partition, cleanup.policy=compact and nothing else, 3 replicas.",
			Breaks: "A second partition, any policy with delete, deletion, sharing it between Connect clusters.", RecognisedBy: connectRecognised,
		},
		holds: "the configs of connectors", dependants: "the workers of its Connect cluster", refusal: connectRefusal,
		lost:     "Every connector is gone when the workers restart.",
		expiry:   "The config of a connector that is not changed is deleted %s.",
		recovery: connectRecovery,
		rebuild:  "Stop every worker, and copy the configs into a new topic with rebuild_storage. Then point config.storage.topic at that.",
	},
	cluster.ConnectOffsets: {
		KindInfo: KindInfo{
			Owner: "Kafka Connect", Purpose: "Holds how far each source connector has read. Sinks commit to a consumer group instead.",
			Needs:  "cleanup.policy=compact and nothing else, 3 replicas and a partition count that never changes.",
			Breaks: "Any policy with delete, more partitions, deletion.", RecognisedBy: connectRecognised,
		},
		holds: "the offsets of source connectors", dependants: "the workers and source connectors of its Connect cluster", refusal: connectRefusal,
		lost:     "Every source connector starts over, and delivers its data again or skips what it missed.",
		expiry:   "The offsets of idle connectors are deleted %s, so those start over.",
		grown:    "Running workers do not read the new partitions. After a restart keys lie in two, the stale offset may win, and connectors deliver records again without any error.",
		recovery: connectRecovery,
	},
	cluster.ConnectStatus: {
		KindInfo: KindInfo{
			Owner: "Kafka Connect", Purpose: "Holds the states of connectors and tasks, and the topics that they use.",
			Needs:  "cleanup.policy=compact and nothing else, 3 replicas and a partition count that never changes.",
			Breaks: "Any policy with delete, more partitions, deletion, sharing it between Connect clusters.", RecognisedBy: connectRecognised,
		},
		holds: "the states of connectors and tasks", dependants: "the workers of its Connect cluster", refusal: connectRefusal,
		lost:     "Workers can no longer report what runs and what has failed.",
		expiry:   "The status of a connector whose state does not change is deleted %s.",
		grown:    "Running workers do not read the new partitions, and after a restart they may report a stale state.",
		recovery: "Restart the connectors and their tasks, so that they report their state again.",
	},
	cluster.StreamsChangelog: {
		KindInfo: KindInfo{
			Owner: "Kafka Streams", Purpose: "Backs up a state store, so that another instance can restore it.",
			Needs:  "One partition for each task. cleanup.policy=compact, or compact,delete with its own retention for a window or session store, or delete with its own retention for a stream-stream join.",
			Breaks: "Losing compact, a shorter retention, more partitions, deletion.", RecognisedBy: streamsRecognised,
		},
		holds: "the contents of a state store", dependants: "its Streams application", grown: streamsGrown,
		lost:     "The application makes an empty one, and its state is gone at the next restore.",
		expiry:   "Keys that are not written again are deleted %s, and are missing from the store after the next restore.",
		recovery: "Keep the instances' state directories, which may hold the only full copy, or reset the application and process its input again.",
	},
	cluster.StreamsRepartition: {
		KindInfo: KindInfo{
			Owner: "Kafka Streams", Purpose: "Carries records between the stages of a topology, foreign-key joins included.",
			Needs:  "cleanup.policy=delete with unlimited retention, since the application trims it, and the partition count of the topology.",
			Breaks: "Compaction, limited retention, more partitions, deletion.", RecognisedBy: streamsRecognised,
		},
		holds: "the records that a Streams application has yet to process", dependants: "its Streams application", grown: streamsGrown,
		lost:      "A running application stops, and those records are missing from its results.",
		expiry:    "Records are deleted %s, whether or not the application has processed them.",
		compacted: "Compaction drops records that the application has not processed, and can stop it from trimming the topic.",
	},
	cluster.Schemas: {
		KindInfo: KindInfo{
			Owner: "Schema Registry", Purpose: "Holds every schema under its id.", Needs: "Exactly one partition, cleanup.policy=compact and nothing else, 3 replicas.",
			Breaks: "Any other policy, a second partition, deletion.", RecognisedBy: "The name _schemas, or the keys and values of its records under any name.",
		},
		holds: "the registered schemas", dependants: "the schema registry and its clients",
		refusal:  "A running registry carries on, but Confluent's will refuse to start again.",
		lost:     "Records that were written with them can no longer be decoded.",
		expiry:   "Schemas are deleted %s; records that were written with them can then no longer be decoded.",
		recovery: "Before the registry restarts, export every subject from it, and import them again under the same ids.",
		rebuild:  "Stop the registry, copy the records in order and with their keys to a new compacted topic with one partition, and point kafkastore.topic at it.",
	},
	cluster.MM2Heartbeats: {
		KindInfo: KindInfo{
			Owner: "MirrorMaker 2", Purpose: "Shows that a flow is alive, and which clusters lie upstream.", Needs: mirrorNeeds,
			Breaks: "Deletion, until the next heartbeat arrives.", RecognisedBy: "The format of its records, or the name heartbeats while it is empty.",
		},
		holds: "MirrorMaker's heartbeats", dependants: "MirrorMaker and whatever monitors it",
		lost:   "Monitoring and failover tools no longer see the flow.",
		expiry: "The last heartbeat of a stopped flow is deleted %s.",
	},
	cluster.MM2Checkpoints: {
		KindInfo: KindInfo{
			Owner: "MirrorMaker 2", Purpose: "Holds the source's group offsets, translated for this cluster.", Needs: mirrorNeeds,
			Breaks: "Limited retention, deletion.", RecognisedBy: "The name ALIAS.checkpoints.internal, or the format of its records.",
		},
		holds: "the translated offsets of mirrored groups", dependants: "the consumers that fail over to this cluster",
		lost:     "Consumers that fail over do not know where to resume.",
		expiry:   "The checkpoints of idle groups are deleted %s, so those cannot resume after a failover.",
		recovery: "Checkpoints return as groups commit. Check idle groups before a failover.",
	},
	cluster.MM2OffsetSyncs: {
		KindInfo: KindInfo{
			Owner: "MirrorMaker 2", Purpose: "Maps offsets on the source cluster to offsets on the target.", Needs: mirrorNeeds,
			Breaks: "Limited retention, deletion.", RecognisedBy: "The name mm2-offset-syncs.ALIAS.internal, or the format of its records.",
		},
		holds: "the mappings from source to target offsets", dependants: "MirrorMaker's offset translation",
		lost:     "Group offsets cannot be translated until new records are mirrored.",
		expiry:   "The mapping for a quiet partition is deleted %s, so its group offsets are no longer translated.",
		recovery: "Mappings return as records are mirrored. Check the groups on quiet topics before a failover.",
	},
	cluster.ConsumerTimestamps: {
		KindInfo: KindInfo{
			Owner: "Confluent Replicator", Purpose: "Holds the timestamps that groups have read up to, for translating their offsets.", Needs: unpublished,
			Breaks: "Deletion, and settings that keep less.", RecognisedBy: "The name __consumer_timestamps.",
		},
		holds: "the positions of groups that Replicator translates", dependants: "Replicator's offset translation", grown: vendorGrown,
		lost: "Consumers that fail over do not know where to resume.",
	},
	cluster.DebeziumHistory: {
		KindInfo: KindInfo{
			Owner: "Debezium", Purpose: "Holds every schema change of a captured database, which the connector replays when it starts.",
			Needs:  "One partition, cleanup.policy=delete and unlimited retention.",
			Breaks: "Limited retention, compaction, purging, deletion.", RecognisedBy: "The values of its records. It has no usual name.",
		},
		holds: "the schema changes of a captured database", dependants: "its Debezium connector",
		lost:      "The connector fails at its next restart.",
		expiry:    "Schema changes are deleted %s. The connector carries on, but fails once it restarts and cannot rebuild its tables.",
		compacted: "Its records have no key, so the brokers refuse them, and the connector fails at the next schema change.",
		recovery:  "If the connector fails to start and no table has changed since its last offset, give it an empty history topic and snapshot.mode=recovery. Otherwise take a new snapshot.",
	},
	cluster.DebeziumHeartbeat: {
		KindInfo: KindInfo{
			Owner:        "Debezium",
			Purpose:      "Lets a connector commit its offset while the captured tables are quiet, so that the database can drop its old log.",
			Needs:        "To exist and take writes. The connector never reads it, so any retention will do.",
			Breaks:       "Deletion, where nothing creates it again.",
			RecognisedBy: "The name __debezium-heartbeat.PREFIX, its records under any name, or a connector's config.",
		},
		holds:      "Debezium's heartbeats",
		dependants: "the Debezium connectors that write to it",
		lost:       "Unless the topic is created again, a connector that cannot write its next heartbeat stops delivering changes.",
	},
	cluster.DebeziumSignal: {
		KindInfo: KindInfo{
			Owner:        "Debezium",
			Purpose:      "Carries commands to a connector, such as to take a snapshot of a table.",
			Needs:        "One partition, and cleanup.policy=delete with any retention.",
			Breaks:       "A second partition, compaction, deletion.",
			RecognisedBy: "A connector's config, its records, or the commits of the group kafka-signal.",
		},
		holds:      "the signals to a Debezium connector",
		dependants: "the Debezium connectors that read it",
		lost:       "Those that the connector has not read are never carried out.",
		grown:      signalsUnread,
	},
	cluster.KsqlCommand: {
		KindInfo: KindInfo{
			Owner: "ksqlDB", Purpose: "Holds every statement, which servers replay when they start.",
			Needs:  "Exactly one partition, cleanup.policy=delete and unlimited retention.",
			Breaks: "Limited retention, compaction, a second partition, purging, deletion.", RecognisedBy: "The name _confluent-ksql-SERVICE_command_topic, or its records.",
		},
		holds: "the statements that define ksqlDB's streams, tables and queries", dependants: "the ksqlDB servers",
		refusal:   "Running servers carry on, but the next one to restart will refuse to start.",
		lost:      "Servers come back without them.",
		expiry:    "Statements are deleted %s, and their streams, tables and queries are gone when a server restarts.",
		compacted: "Compaction drops earlier statements about the same stream or table, which a restarting server must replay.",
		recovery:  "Restore the topic from ksqlDB's backup, or run the statements again.",
		rebuild:   "Stop the servers, save the records of partition 0, delete the topic with an override, create it with one partition and write them back in order.",
	},
	cluster.CruiseControl: {
		KindInfo: KindInfo{
			Owner: "Cruise Control", Purpose: "Holds broker metrics and the samples of its load model.", Needs: "cleanup.policy=delete, with the retention that Cruise Control sets.",
			Breaks: "Compaction, a shorter retention, deletion.", RecognisedBy: "The usual names, Strimzi's included.",
		},
		holds: "Cruise Control's metrics and samples", dependants: "Cruise Control",
		lost:      "It proposes nothing until it has collected enough again, and does not start without its metrics topic.",
		compacted: "Compaction drops or refuses the samples from which Cruise Control builds its load model.",
	},
	cluster.Vendor: {
		KindInfo: KindInfo{
			Owner: "A vendor's platform", Purpose: "Internal state of Confluent, Amazon MSK, Strimzi, Redpanda or IBM Event Streams.", Needs: unpublished,
			Breaks: "Deletion, and settings that keep less.", RecognisedBy: "The vendor's prefix, such as _confluent, __amazon_msk_ or __strimzi.",
		},
		holds: "a vendor's internal records", dependants: "the vendor's platform", grown: vendorGrown,
		lost: "The platform that owns them may stop working.",
	},
}
