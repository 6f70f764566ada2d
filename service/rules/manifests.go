package rules

import "github.com/topicgate/topicgate/internal/core/change"

// manifestRules lists the codes that reading a manifest raises.
var manifestRules = []rule{
	listed("manifest-field-ignored", change.Warning, "A field of a manifest is unknown, misplaced, empty or has no counterpart here.",
		"The topic is planned without it, so it may not come out as its author meant. In Topicgate's own format all but an empty owner are errors."),
	listed("manifest-resource-skipped", change.Warning, "A resource that looks like a topic is left out of the plan.",
		"It belongs to an operator whose format is not read, or it is marked as unmanaged or to be deleted."),
	listed("manifest-clusters-mixed", change.Warning, "A manifest's topics name several Kafka clusters.", "All of them are planned on the one cluster that the file is posted to."),
	listed("manifest-placeholder", change.Warning, "A description or label looks like a template's placeholder.", "Free text is stored as it is written. In any other field a placeholder is an error."),
}
