package rules

import (
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/problem"
)

// judgeLSN warns of a reset or an import that moves Debezium's connector for PostgreSQL.
func judgeLSN(source change.Ref, have, target SourceOffsets) []change.Finding {
	name := problem.Quote(source.Name)
	for _, partition := range target.partitions() {
		// Such a connector has only one partition.
		if move, isPostgres := postgresMove(partition, have[partition], target[partition]); isPostgres {
			return append(onSource(source, lsnRewound, rewindsSlot(name, move)), onSource(source, lsnAdvanced, advancesSlot(name, move))...)
		}
	}
	return nil
}

// postgresOffset is an offset of Debezium's connector for PostgreSQL. Its other connectors have no member
// named lsn: MySQL's has file and pos, and SQL Server's commit_lsn. Those read a log that can be read again.
type postgresOffset struct {
	LSN       uint64 `json:"lsn"`
	Processed uint64 `json:"lsn_proc"` // absent until the first change after a snapshot
}

// start is where the connector asks its replication slot to go on from.
func (o postgresOffset) start() uint64 { return cmp.Or(o.Processed, o.LSN) }

// lsnMove is a reset of that connector.
type lsnMove struct{ from, to postgresOffset }

// postgresMove tells that connector by the offset that it has, since its class may be an alias or a vendor's own.
// It is false for any other connector, and for a reset that removes the offset.
func postgresMove(partition string, have, target *string) (move lsnMove, ok bool) {
	var key struct{ Server string }
	if !decodes(&partition, &key) || !decodes(have, &move.from) || !decodes(target, &move.to) {
		return lsnMove{}, false
	}
	return move, key.Server != "" && move.from.LSN != 0
}

func decodes(text *string, into any) bool {
	return text != nil && json.Unmarshal([]byte(*text), into) == nil
}

const snapshotInstead = "To send the rows again as they are now, take a snapshot. For all tables, reset the connector to earliest, unless its snapshot.mode takes none. " +
	"For some, send it an execute-snapshot signal."

func rewindsSlot(quotedName string, move lsnMove) verdict {
	from, to := move.from.start(), move.to.start()
	if to == from { // an edit of lsn alone is meant as a rewind too
		from, to = move.from.LSN, move.to.LSN
	}
	if to >= from {
		return verdict{}
	}
	return verdict{
		severity: change.Warning,
		message: fmt.Sprintf("the connector %s goes back from lsn %d to %d, but PostgreSQL's replication slot cannot: nothing that the connector has confirmed to it is replayed. "+
			"If the slot no longer keeps that position, the task may fail until the change is undone.", quotedName, from, to),
		remedy: snapshotInstead,
	}
}

func advancesSlot(quotedName string, move lsnMove) verdict {
	from, to := move.from.start(), move.to.start()
	if to <= from {
		return verdict{}
	}
	return verdict{
		severity: change.Warning,
		message: fmt.Sprintf("the connector %s goes on from lsn %d to %d. Changes up to there that the connector has not delivered are skipped for good: "+
			"PostgreSQL's replication slot follows, and an undo cannot take it back. Beyond the end of the database's log, changes yet to be made are skipped too.", quotedName, from, to),
		remedy: "Check that it is no higher than pg_current_wal_lsn() - '0/0', and that no reader needs the changes. " + snapshotInstead,
	}
}
