package rules

import "github.com/topicgate/topicgate/internal/core/change"

// workerRules lists the codes that the check of a Connect worker's config raises.
var workerRules = []rule{
	listed("worker-setting-missing", change.Error, "A worker's config lacks a setting that Connect requires.",
		"The worker does not start. For the converters and bootstrap.servers this is a warning, since the file may be an excerpt."),
	listed("worker-setting-invalid", change.Error, "A worker's setting has a value that Connect refuses or would misuse.",
		"In a properties file, quotes and a comment after the value are part of it."),
	listed("worker-setting-ignored", change.Warning, "A worker's setting has no effect.",
		"Connect ignores config.storage.partitions, every storage cleanup.policy and offset.storage; images and operators ignore or overwrite others."),
	listed("worker-setting-typo", change.Warning, "A key is a near miss of a worker's setting.", "Connect passes over keys that it does not know, so the default applies."),
	listed("worker-setting-repeated", change.Warning, "A key is set twice, or the workers of one group differ in it.",
		"In a file the last value counts; among workers, the first to start creates the topics."),
	listed("worker-setting-unresolved", change.Warning, "The file does not settle a value.",
		"Placeholders, mounted files, templates and what a chart or a service supplies are never followed or guessed. A worker with such a gap cannot be provisioned. For what a log leaves out this is info."),
	listed("worker-settings-unread", change.Warning, "Something in the file looks like a worker's settings, and was not read.",
		"It is in a script, a Secret, base64, an annotation, an unused anchor or a helper beside the worker, or under a name that no known image reads. The answer may lack a worker; that worker's start-up log settles it."),
	listed("worker-client-setting-unprefixed", change.Warning, "A worker has a client setting that its tasks do not get.",
		"A task's producer and consumer take only the keys that start with producer. and consumer. Without the security settings a task shows RUNNING and moves no records."),
	listed("worker-default-assumed", change.Warning, "A worker's value comes from a default outside Connect.",
		"Debezium's image and Strimzi give the same names to every Connect cluster that sets none. For the default of a Compose variable or a Dockerfile's ARG this is info."),
	listed("worker-file-misread", change.Error, "The worker would read the file otherwise than its author meant.",
		"Java reads properties as ISO-8859-1, and knows neither a byte-order mark nor export. That is an error where it hides a required key."),
	listed("worker-topic-config-refused", change.Error, "A worker passes the broker a topic config that it refuses.",
		"Every unknown key under a storage prefix becomes a topic config. The worker does not start while that topic is missing."),
	listed("worker-topics-equal", change.Error, "Two of a worker's three storage topics have the same name.", "Connect does not check this, and each store then meets records that it cannot read."),
	listed("worker-replication-low", change.Warning, "A worker would create a storage topic with fewer than 3 replicas.", "Losing a broker can stop the workers or lose their state."),
	listed("worker-replication-too-high", change.Error, "A worker wants more replicas than the cluster has brokers.",
		"The topic cannot be created, so the worker does not start. The default is 3, also on a single broker."),
	listed("worker-offset-file-unused", change.Warning, "A distributed worker names an offsets file.",
		"The file holds nothing. Its key goes to the broker as a topic config, which stops a worker that has to create the offsets topic."),
	listed("worker-offset-file-sources-only", change.Info, "A standalone worker's offsets file holds source offsets only.", "Sinks commit to the consumer group connect-NAME in both modes."),
	listed("worker-offset-file-temporary", change.Warning, "A standalone worker's offsets file lies in a temporary folder.",
		"A missing file counts as empty, so every source connector starts over without any error."),
	listed("worker-topic-missing", change.Error, "A worker's storage topic does not exist.", "That is info if the worker can create it, and an error if its config prevents that."),
	listed("worker-topic-differs", change.Warning, "A storage topic is not as the worker would create it.", "Connect applies counts and configs only when it creates a topic."),
	listed("worker-topic-taken", change.Error, "A worker names a topic that serves something else.",
		"That is an error for a topic of another special kind, and a warning for one of which nothing shows that it is Connect's."),
	listed("worker-topic-unchecked", change.Warning, "A worker's topic could not be held against the cluster.",
		"It lies outside the caller's grants, Kafka did not describe it, or the file does not show which cluster holds it."),
	listed("connect-topic-shared", change.Error, "Two Connect clusters share a storage topic.", "Records do not say which cluster wrote them, so each takes the other's connectors, states or offsets for its own."),
	listed("connect-group-split", change.Error, "Workers with one group.id use different storage topics.", "They join one group and disagree about its connectors."),
}

func listed(code string, worst change.Severity, summary, why string) rule {
	return rule{Rule: Rule{Code: code, Severity: worst, Summary: summary, Why: why}}
}

func listedGuard(code string, worst change.Severity, summary, why string) rule {
	r := listed(code, worst, summary, why)
	r.Guard = true
	return r
}
