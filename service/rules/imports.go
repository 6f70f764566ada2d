package rules

import (
	"fmt"
	"strings"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/internal/text/words"
)

const (
	importSourcesOnly   = "import-sources-only"
	importOldEntries    = "import-old-entries"
	importBeforeCreate  = "import-before-create"
	importReplaces      = "import-replaces-offsets"
	importKeyUnread     = "import-key-unread"
	workersTakenForDown = "workers-taken-for-down"
)

// importRules lists the codes for changes that write a source's offsets straight to Connect's topics.
var importRules = []rule{
	listedGuard(importSourcesOnly, change.Info, "A standalone worker's offsets file holds the offsets of sources only.",
		"A sink's offsets are in its consumer group. It goes on from them in distributed mode if it keeps its name and its Kafka cluster."),
	listedGuard(importOldEntries, change.Warning, "An offsets file has entries that a current worker would not read as they are.",
		"Workers before Kafka 2.0 wrote an envelope around each key and value. The import takes it off, and leaves out an entry with no key."),
	listedGuard(importBeforeCreate, change.Warning, "The plan imports the offsets of a connector that does not exist yet.",
		"It starts from the beginning if it is created under another name, or with an offsets.storage.topic that the import did not write to."),
	listedGuard(importReplaces, change.Warning, "The plan imports offsets over those that a connector already has.",
		"If the connector has run since the imported offsets were saved, it delivers those records again. If they are ahead of its own, it skips those between."),
	listedGuard(importKeyUnread, change.Warning, "The plan imports an offset under a key that no worker looks up.",
		"A worker finds an offset by the exact bytes of its key, and writes that JSON without spaces. With any, the import is applied and the connector ignores it."),
	listedGuard(workersTakenForDown, change.Warning, "The plan writes the offsets of a connector that is not stopped, because its workers seem to be down.",
		"A worker that is starting, or is cut off, is in no group either. Its tasks would commit over the change."),
}

// OffsetsWrite is a plan's write to the topics that hold one source's offsets.
type OffsetsWrite struct {
	Topics      []string
	NotCreated  bool // it imports for a connector that does not exist
	Replaced    int  // how many offsets it imports over
	WorkersDown bool // only that keeps the connector from running
	// Have and Target are the offsets that an import changes, before and after.
	Have, Target SourceOffsets
	SpacedKeys   []string // those of its keys that have white space between their parts
}

// JudgeOffsetsWrite warns of what could make a source skip or repeat records after the write.
func JudgeOffsetsWrite(connector change.Ref, write OffsetsWrite) (findings []change.Finding) {
	warn := func(code, message, remedy string) {
		finding := verdict{severity: change.Warning, message: message, remedy: remedy}.finding(code, "")
		finding.Resource = &connector
		findings = append(findings, finding)
	}
	name := problem.Quote(connector.Name)
	if write.NotCreated {
		warn(importBeforeCreate,
			fmt.Sprintf("there is no connector %s yet. Its offsets go to %s; with any other offsets.storage.topic it would read that topic only, and start from the beginning.",
				name, strings.Join(write.Topics, " and ")),
			`Create it under exactly this name once the change is applied. If it is to have an offsets topic of its own, create it first, with "initial_state": "STOPPED", and then import.`)
	}
	if write.Replaced > 0 {
		warn(importReplaces,
			fmt.Sprintf("the import replaces %s that %s already has. Where that moves it back it may deliver records again, and where it moves it on it skips some.",
				words.Count(write.Replaced, "offset"), name),
			"Compare the offsets before and after in the plan.")
	}
	if len(write.SpacedKeys) > 0 {
		warn(importKeyUnread,
			fmt.Sprintf("%s will not find %s, such as the one under %s: workers write a key without spaces, and look it up by its bytes.",
				name, words.Count(len(write.SpacedKeys), "offset"), problem.Quote(write.SpacedKeys[0])),
			"Write each key as compact JSON, with its members in the connector's own order.")
	}
	if write.WorkersDown {
		warn(workersTakenForDown,
			fmt.Sprintf("the connector %s is not stopped, but no worker answers and the workers' group has no members.", name),
			"Make sure that every worker's process has ended, and start none until the change is applied.")
	}
	return append(findings, judgeLSN(connector, write.Have, write.Target)...)
}

// OffsetsFile is what a standalone worker's offsets file holds.
type OffsetsFile struct {
	Connectors []string // quoted, each with how many offsets it has
	Unwrapped  int
	Ignored    int
}

// JudgeOffsetsFile says what the file holds, and what it cannot.
func JudgeOffsetsFile(file OffsetsFile) []change.Finding {
	holds := "no offsets"
	if len(file.Connectors) > 0 {
		holds = "the offsets of the " + named("source", file.Connectors)
	}
	findings := []change.Finding{verdict{
		severity: change.Info,
		message: "the file holds " + holds + ". Sinks have none there: theirs are in the consumer group connect-<name>, " +
			"or in the one that consumer.override.group.id names.",
		remedy: "Create each sink under the same name, on the same Kafka cluster, and it goes on from where it was.",
	}.finding(importSourcesOnly, "")}
	warn := func(message string) {
		remedy := "Check in the plan that each connector's offsets are those that it last reached."
		findings = append(findings, verdict{severity: change.Warning, message: message, remedy: remedy}.finding(importOldEntries, ""))
	}
	if file.Unwrapped > 0 {
		warn(fmt.Sprintf("the import takes the envelope of old workers off %s, since current ones would not read that.", words.Count(file.Unwrapped, "offset")))
	}
	if file.Ignored > 0 {
		warn(fmt.Sprintf("the import leaves out %s that no current worker reads: with no key, or in an old envelope beside a newer one.", words.Count(file.Ignored, "record")))
	}
	return findings
}
