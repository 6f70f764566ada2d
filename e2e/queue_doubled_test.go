package e2e

import (
	"testing"

	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

const alreadyRequested = "already-requested"

func TestARequestWhosePlanIsOpenLinksToTheOther(t *testing.T) {
	s, _, _ := onSimulated(t, apitest.Options{})
	file := manifestOf("invoices", 1)
	first := s.Requester.Post(fromPipeline, file).Change(202)
	requireNoDouble := func(what string, c wire.Change) {
		t.Helper()
		apitest.Equal(t, what, len(c.Findings), 0)
	}
	requireNoDouble("the first", first)
	requireNoDouble("a dry run of its twin", s.Requester.Post(fromPipeline+"&dry_run", file).Change(200))
	requireNoDouble("another plan", s.Admin.Post(manifestApply+"?dry_run", manifestOf("invoices", 2)).Change(200))

	dryRun := s.Admin.Post(manifestApply+"?dry_run", file).Change(200)
	second := s.Admin.Post(manifestApply, file).Change(202)
	for _, c := range []wire.Change{dryRun, second, s.Viewer.Get(apitest.Path(second)).Change(200)} {
		apitest.Equal(t, "findings", findingsInBrief(c.Findings), []string{alreadyRequested + ":info"})
		apitest.Contains(t, c.Findings[0].Message, "/api/v1"+apitest.Path(first))
		apitest.Equal(t, "digest and risk", []string{c.Digest, c.Risk}, []string{first.Digest, first.Risk})
	}
	apitest.Equal(t, "the pipeline's repeat, now that there is a double", s.Requester.Post(fromPipeline, file).Change(202).ID, first.ID)

	s.Admin.Post(apitest.Path(first)+"/cancel", nil).Want(200)
	s.Admin.Post(apitest.Path(second)+"/cancel", nil).Want(200)
	requireNoDouble("once both have ended", s.Admin.Post(manifestApply, file).Change(202))
}

func TestADoubleNamesNoChangeThatItsReaderMayNotSee(t *testing.T) {
	s, kafka, _ := onSimulated(t, apitest.Options{})
	own, foreign := manifestOf(kafka.Prefix+"payments.new", 1), "- name: foreign\n"
	kafka.Create("foreign", 1, 1, nil)
	// The flaw in the file makes the foreign topic one of this change's, although it has no step.
	hidden := s.Requester.Post(manifestApply, own+foreign+"  owner:\n").Change(202)
	s.Scoped.Get(apitest.Path(hidden)).Want(404)

	unlinked := s.Scoped.Post(manifestApply+"?dry_run", own)
	findingWith(t, unlinked.Change(200).Findings, alreadyRequested)
	apitest.Lacks(t, unlinked.Body, *hidden.ID)

	second := s.Admin.Post(manifestApply, own+foreign).Change(202)
	apitest.Contains(t, findingWith(t, second.Findings, alreadyRequested).Message, *hidden.ID)
	// The finding has not made the foreign topic one of the second change's.
	stored := s.Scoped.Get(apitest.Path(second))
	findingWith(t, stored.Change(200).Findings, alreadyRequested)
	apitest.Lacks(t, stored.Body, *hidden.ID)
}
