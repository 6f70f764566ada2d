package workerconfig

import (
	"strings"

	"github.com/topicgate/topicgate/internal/core/acl"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/problem"
)

const keyExactlyOnce = "exactly.once.source.support"

// exactlyOnce is what a file says of a worker's transactions, which take an ACL of their own.
type exactlyOnce struct {
	on      bool
	setting value // its doubt exists if it is set, to something that the file does not show
	open    doubt // exists if it is not set here, and may be set elsewhere
}

func exactlyOnceOf(s *settings) exactlyOnce {
	v, set := s.values[keyExactlyOnce]
	if !set {
		return exactlyOnce{open: s.open}
	}
	// While it is preparing, the leader already writes to the config topic in transactions.
	on := strings.EqualFold(v.text, "enabled") || strings.EqualFold(v.text, "preparing")
	return exactlyOnce{on: on, setting: v}
}

// or joins two workers of one group, which differ during a rolling upgrade. They share a grant, so it must serve both.
func (e exactlyOnce) or(other exactlyOnce) exactlyOnce {
	if !e.on && (other.on || other.setting.doubt.exists()) {
		return other
	}
	return e
}

// Grants returns a connect-worker grant to the principal for each of the workers that Provision has accepted.
// The error is a problem, for a file that does not settle what they need.
func Grants(workers []Worker, principal, host string) ([]change.Finding, []change.Operation, error) {
	var r report
	var grants []change.Operation
	for _, w := range workers {
		if v := w.exactlyOnce.setting; v.doubt.exists() {
			return nil, nil, problem.Blocked.New("nothing was provisioned: the worker's ACLs depend on %s at line %d, which %s. %s",
				v.name, v.line, v.doubt.why, v.doubt.wayOut())
		}
		if open := w.exactlyOnce.open; open.exists() {
			r.note(change.Warning, codeAssumed, w.Line).
				says("The grant takes %s to be disabled, although it %s.", keyExactlyOnce, open.why).
				remedy("If it is enabled or preparing, write it out: the worker then needs its transactional id too.")
		}
		grant := change.GrantOperation(change.OpGrant, acl.Grant{
			Principal:      principal,
			Host:           host,
			As:             acl.ConnectWorker,
			ConnectCluster: w.GroupID,
			ExactlyOnce:    w.exactlyOnce.on,
		})
		grant.Origin = change.Origin{Line: w.Line}
		grants = append(grants, grant)
	}
	return r.sorted(), grants, nil
}
