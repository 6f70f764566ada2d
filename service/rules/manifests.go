package rules

import "github.com/topicgate/topicgate/internal/core/change"

// manifestRules lists the codes that reading a manifest raises.
var manifestRules = []rule{
	listed("manifest-field-ignored", change.Warning, "A field of a manifest is unknown, misplaced, empty or has no counterpart here.",
		"The topic is planned without it, so it may not come out as its author meant. In Topicgate's own format all but an empty owner are errors."),
	listed("manifest-resource-skipped", change.Warning, "A resource that looks like a topic is left out of the plan.",
		"Its format is not read, it is inside another resource or an unused anchor, it needs a parameter of its template, or it is marked as unmanaged or to be deleted."),
	listed("manifest-topic-paused", change.Warning, "A topic's resource tells its operator not to apply it.",
		"It is planned all the same. If the pause was meant to keep the topic as it is, this change would go against that."),
	listed("manifest-layout-assumed", change.Warning, "A KafkaTopic of an unknown API group is read as Strimzi's.",
		"It has only Strimzi's fields, but its operator may name the topic in another way."),
	listed("manifest-clusters-mixed", change.Warning, "A manifest's topics name several Kafka clusters.", "All of them are planned on the one cluster that the file is posted to."),
	listed("manifest-not-exact", change.Warning, "Despite exact=true, a topic keeps what its file leaves out.",
		"A line of the topic is empty or was not read, so its author may have meant it to hold those configs or labels."),
	listed("manifest-users-skipped", change.Info, "A manifest has KafkaUsers whose ACLs are not read.",
		"They are read only with kafka_users=true, which takes the admin role."),
	listed("manifest-user-in-part", change.Info, "A KafkaUser has credentials or quotas.", "Only its ACLs are read. The rest stays with the tool that has it now."),
	listed("manifest-user-operator", change.Warning, "ACLs are read from a KafkaUser.",
		"Where Strimzi's User Operator runs, it deletes every ACL that no KafkaUser in Kubernetes has, and the clients that rely on one are locked out."),
	listed("manifest-placeholder", change.Warning, "A description or label looks like a template's placeholder.", "Free text is stored as it is written. In any other field a placeholder is an error."),
}
