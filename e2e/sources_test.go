package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

const fromOtherFile = manifestApply + "?source=other.yaml"

func listing(topicNames ...string) string {
	return "topics: [" + strings.Join(wire.Each(topicNames, func(name string) string { return "{name: " + name + "}" }), ", ") + "]"
}

// wantFiles checks the list of topics: "name" for one in the pipeline's file, and "name:code" if it has a finding about that.
func wantFiles(t *testing.T, c apitest.Client, when, want string) {
	t.Helper()
	codes := map[string]string{}
	for _, finding := range c.Findings("code=source-*") {
		codes[*finding.Topic] = ":" + finding.Code
	}
	have := wire.Each(c.Topics("source=shop/topics.yaml").Items, func(topic wire.TopicSummary) string { return topic.Name + codes[topic.Name] })
	apitest.Equal(t, when, strings.Join(have, " "), want)
}

func withTopics(t *testing.T, topicNames ...string) (*apitest.Service, *apitest.Kafka, *apitest.Proxy) {
	s, kafka, proxy := onSimulated(t, apitest.Options{})
	for _, name := range topicNames {
		kafka.Create(name, 1, 3, nil)
	}
	s.Viewer.Topics("fresh=true")
	return s, kafka, proxy
}

func TestASourceIsRecordedOnlyOnAppliedOrUnchanged(t *testing.T) {
	s, kafka, _ := withTopics(t, "a", "b")
	other := s.Replica()
	s.Requester.Post(fromPipeline+"&dry_run=true", listing("a")).Want(200)
	s.Requester.Post(manifestApply, listing("a")).Want(200)
	s.Requester.Post(apitest.Main+"/changes?source=shop/topics.yaml", object{"operations": []object{{"op": "ensure", "topic": "a"}}}).Want(200)
	s.Requester.Post(fromPipeline, listing("a", "superseded")).Want(202)
	s.Approver.Post(apitest.Path(s.Requester.Post(fromPipeline, listing("a", "rejected")).Change(202))+"/reject", nil).Want(200)
	stale := s.Requester.Post(fromPipeline, listing("a", "stale")).Change(202)
	kafka.Create("stale", 7, 1, nil)
	s.Approver.Approve(stale).Problem(409, "change-stale")
	wantFiles(t, other.Viewer, "before any apply", "")

	s.Requester.Post(fromPipeline, listing("a")).Want(200)
	wantFiles(t, other.Viewer, "on another replica, after unchanged", "a")
	pending := s.Requester.Post(fromPipeline, listing("a", "new")).Change(202)
	apitest.Equal(t, "the twin", s.Requester.Post(fromPipeline, listing("b", "new")).Change(202).ID, pending.ID)
	wantFiles(t, other.Viewer, "while it is pending", "a")
	s.Approver.Approve(pending).Want(200)
	wantFiles(t, other.Viewer, "after the twin's later list", "a:source-left b new")
	apitest.Equal(t, "the export", manifestNames(s.Viewer.Get(manifestExport+"?source=shop/topics.yaml")), []string{"a", "b", "new"})
	apitest.Equal(t, "who posted it", *s.Viewer.Topic("new").SourceSubject, pending.RequestedBy)

	s.Approver.Approve(s.Requester.Patch(topics+"/b?source=shop/topics.yaml", object{"owner": "x"}).Change(202)).Want(200)
	wantFiles(t, other.Viewer, "after a PATCH under that source", "a:source-left b new")
	kafka.Delete("b")
	kafka.Create("b", 1, 3, nil)
	apitest.Equal(t, "the source of a topic made again", s.Viewer.Topic("b").Source, nil)
}

func TestAnOlderChangeDoesNotUndoANewerList(t *testing.T) {
	s, _, proxy := withTopics(t, "a", "b", "moved")
	applyFile(s, fromPipeline, listing("a", "b"))
	older := s.Requester.Post(fromPipeline, listing("a", "new")).Change(202)
	trap := proxy.HoldRequest(kmsg.CreateTopics)
	s.Approver.ApproveOnly(older).Want(202)
	trap.Wait()
	s.Requester.Post(fromPipeline, listing("b")).Want(200)
	trap.Release()
	s.Requester.Wait(older).Want(200)
	wantFiles(t, s.Viewer, "after both", "a:source-left b new:source-left")

	older = s.Requester.Post(fromPipeline, listing("a", "b", "new", "moved", "newer")).Change(202)
	s.Requester.Post(fromOtherFile, listing("moved")).Want(200)
	s.Approver.Approve(older).Want(200)
	wantFiles(t, s.Viewer, "after a later request from another file", "a b new newer")
}

func TestATopicLeavesItsFileOrMovesToAnother(t *testing.T) {
	s, kafka, _ := withTopics(t, "a", "b", "c", "d")
	applyFile(s, fromPipeline, listing("a", "b", "c", "d"))
	s.Admin.Post(fromPipeline, listing()).Want(200)
	wantFiles(t, s.Viewer, "after another subject's empty file of that name", "a b c d")

	taken := s.Requester.Post(fromOtherFile, listing("a")).Change(200)
	apitest.Contains(t, taken.Findings[0].Message, `takes over a from the file "shop/topics.yaml"`)
	emptied := s.Requester.Post(fromPipeline, listing()).Change(200)
	apitest.Contains(t, emptied.Findings[0].Message, "no longer lists b, c, d.")
	wantFiles(t, s.Viewer, "once it is empty", "b:source-left c:source-left d:source-left")
	apitest.Equal(t, "deleted", kafka.Exists("b"), true)
	awaitSourceEvents(t, s, "finding.opened", 3)

	waited := s.Requester.Post(fromOtherFile+"&wait=1ms", listing("new")).Problem(409, "wait-expired").Change
	apitest.Equal(t, "findings in the reply", findingsInBrief(waited.Findings), []string{"source-changes:info"})
	apitest.Equal(t, "findings that an approver sees", len(s.Approver.Get(apitest.Path(*waited)).Change(200).Findings), 0)

	s.Requester.Post(fromOtherFile, listing("a", "b")).Want(200)
	apitest.Equal(t, "the source after a release", apitest.Decode[wire.Topic](s.Requester.Delete(topics+"/c/source"), 200).Source, nil)
	s.Apply(remove("d"))
	wantFiles(t, s.Viewer, "after the three ways to clear it", "")
	awaitSourceEvents(t, s, "finding.resolved", 3)
	apitest.Contains(t, s.Viewer.History("topic=c&type=topic.updated")[0].Summary, "released")
}

func TestACredentialDropsOnlyTheTopicsThatItCouldList(t *testing.T) {
	s, _, _ := withTopics(t, "ours.a", "theirs.a")
	pipeline := func(pattern string) apitest.Client {
		return bearing(t, s, mintToken(s.Admin, `{"subject": "service:ci", "grants": [{"role": "requester", "topics": ["`+pattern+`"]}]}`).Token)
	}
	pipeline("*").Post(fromPipeline, listing("ours.a", "theirs.a")).Want(200)
	narrow := pipeline("ours.*")
	narrow.Post(fromOtherFile, listing("theirs.a")).Want(403)
	narrow.Delete(topics + "/theirs.a/source").Want(404)
	apitest.Lacks(t, narrow.Post(fromPipeline, listing()).Want(200).Body, "theirs")
	wantFiles(t, s.Viewer, "after its empty file", "ours.a:source-left theirs.a")
}

func TestATeamNeitherTakesNorSeesAnothersSource(t *testing.T) {
	s, kafka, _ := onSimulated(t, apitest.Options{Config: teamsConfig("", "pay low", "shop low")})
	kafka.Create("pay.a", 1, 3, nil)
	kafka.Create("shop.a", 1, 3, nil)
	s.Viewer.Topics("fresh=true")
	pay, shop := s.As("pay-member"), s.As("shop-member")
	pay.Post(exactly, listing("pay.a")).Want(200)
	pay.Post(nightlyCheck, listing("pay.a")).Want(200) // the owner that the team fills in is no drift

	apitest.Lacks(t, shop.Post(fromOtherFile, listing("pay.a")).Want(403).Body, "topics.yaml", "pay-member")
	shop.Delete(topics + "/pay.a/source").Want(404)
	apitest.Lacks(t, shop.Post(fromPipeline, listing("shop.a")).Want(200).Body, "pay")
	apitest.Lacks(t, shop.Get(topics+"?source=shop/topics.yaml&format=csv").Want(200).Body, "pay")
	wantFiles(t, s.Viewer, "afterwards", "pay.a shop.a")
}

func TestDriftIsFoundAndItsFixIsSafe(t *testing.T) {
	s, kafka, _ := withTopics(t)
	file := func(segment string) string {
		return "topics: [{name: a, partitions: 1, owner: shop, configs: {retention.ms: 7d, segment.ms: " + segment + "}}]"
	}
	drift := func() wire.Finding { return s.Viewer.Findings("fresh=true&code=source-drift")[0] }
	applyFile(s, fromPipeline, file("1h"))
	applyFile(s, fromPipeline, file("2h"))
	kafka.Set("a", "max.message.bytes", "2000000")
	s.Viewer.Topics("fresh=true")
	wantFiles(t, s.Viewer, "with an override that the file says nothing of", "a")
	kafka.Set("a", "segment.ms", "10800000")
	s.Requester.Post(fromPipeline, file("3h")).Want(200)
	wantFiles(t, s.Viewer, "once the file has followed an edit by hand", "a")

	applyFile(s, exactly, file("3h"))
	kafka.Set("a", "max.message.bytes", "2000000")
	kafka.Set("a", "retention.ms", "86400000")
	found := drift()
	apitest.Contains(t, found.Message, "max.message.bytes is", "not unset", "retention.ms is 1d, not 7d")
	awaitSourceEvents(t, s, "finding.opened", 1)
	apitest.Lacks(t, fmt.Sprint(findingsInBrief(s.Fix(found).Findings)), "source-")
	awaitSourceEvents(t, s, "finding.resolved", 1)

	kafka.Set("a", "retention.ms", "-1")
	apitest.Equal(t, "operations in a fix that would cut retention", len(drift().Fix), 0)
	kafka.Grow("a", 2)
	apitest.Contains(t, drift().Remedy, "Set partitions to 2")
}

func TestAFilesOwnStepsAreNoDrift(t *testing.T) {
	s, kafka, proxy := withTopics(t, "a", "b")
	applyFile(s, fromPipeline, "topics: [{name: a, configs: {segment.ms: 1h}}, {name: b, configs: {segment.ms: 1h}}]")
	halfway := s.Requester.Post(fromPipeline, "topics: [{name: a, partitions: 2, configs: {segment.ms: 2h}}, {name: b, configs: {segment.ms: 1h}}]").Change(202)
	trap := proxy.HoldRequest(kmsg.CreatePartitions)
	s.Approver.ApproveOnly(halfway).Want(202)
	trap.Wait()
	kafka.Set("b", "segment.ms", "1000000") // its finding shows that the observer has looked
	s.Viewer.Topics("fresh=true")
	awaitSourceEvents(t, s, "finding.opened", 1)
	wantFiles(t, s.Viewer, "halfway", "a b:source-drift")
	trap.Release()
	s.Requester.Wait(halfway).Want(200)
	wantFiles(t, s.Viewer, "afterwards", "a b:source-drift")
}

func TestAFailedChangeRecordsNothing(t *testing.T) {
	skipSlowIfShort(t)
	s, kafka, proxy := withTopics(t, "a", "b")
	applyFile(s, fromPipeline, "topics: [{name: a, configs: {segment.ms: 1h}}, {name: b}]")
	const file = "topics: [{name: a, partitions: 2, configs: {segment.ms: 2h}}]"
	failing := s.Requester.Post(fromPipeline, file).Change(202)
	trap := proxy.HoldRequest(kmsg.CreatePartitions)
	s.Approver.ApproveOnly(failing).Want(202)
	trap.Wait()
	kafka.Grow("a", 3)
	trap.Release()
	s.Requester.Wait(failing).Problem(409, "change-failed")
	s.Viewer.Topics("fresh=true")
	wantFiles(t, s.Viewer, "after half of the file", "a:source-drift b")
	awaitSourceEvents(t, s, "finding.opened", 1)

	s.Requester.Post(fromPipeline, strings.Replace(file, "partitions: 2", "partitions: 3", 1)).Want(200)
	wantFiles(t, s.Viewer, "once the file is mended", "a b:source-left")
}

func TestTwoFilesThatListATopicTakeItFromEachOther(t *testing.T) {
	s, _, _ := withTopics(t, "a")
	const ours, theirs = "topics: [{name: a, configs: {segment.ms: 1h}}]", "topics: [{name: a, configs: {segment.ms: 2h}}]"
	applyFile(s, fromPipeline, ours)
	for _, turn := range [][2]string{{fromOtherFile, theirs}, {fromPipeline, ours}} {
		filed := s.Requester.Post(turn[0], turn[1]).Change(202)
		apitest.Equal(t, "what the author is told", findingsInBrief(filed.Findings), []string{"source-will-undo:warning", "source-changes:info"})
		approved := s.Approver.Approve(filed).Change(200)
		apitest.Equal(t, "what the approver is told", findingsInBrief(approved.Findings), []string{"source-will-undo:warning"})
		apitest.Equal(t, "the source", s.Viewer.Topic("a").Source, filed.Source)
	}
	s.Requester.Post(fromOtherFile+"&dry_run=true&fail_on=drift", theirs).Problem(409, "drift-present")
	s.Requester.Post(fromOtherFile, listing()).Want(200)
	wantFiles(t, s.Viewer, "after the file that lost it has dropped it", "a")
	apitest.Equal(t, "findings in the history", len(s.Viewer.History("topic=a&type=finding.opened")), 0)
}

func TestAChangeAgainstAFileIsWarnedOf(t *testing.T) {
	s, _, _ := withTopics(t)
	warning := func(operation object) (messages string) {
		for _, finding := range dryRunOf(s, withField(operation, "topic", "a")).Findings {
			if finding.Code == "source-will-undo" {
				messages += finding.Message
			}
		}
		return messages
	}
	const file = "topics: [{name: a, partitions: 1, labels: {tier: gold}, configs: {retention.ms: 7d}}]"
	applyFile(s, fromPipeline, file)
	earlier := s.Requester.Patch(topics+"/a?source=script", object{"configs": object{"segment.ms": "1h"}}).Change(202)
	apitest.Equal(t, "on a field that the file leaves alone", warning(set("a", "segment.ms", "1h")), "")
	apitest.Contains(t, warning(set("a", "retention.ms", "30d")), `"shop/topics.yaml"`, "will undo this", "retention.ms is 30d, not 7d")
	apitest.Contains(t, warning(object{"op": "update", "remove_labels": []string{"tier"}}), "labels.tier is unset")
	apitest.Contains(t, warning(grow("a", 2)), "will be refused")
	apitest.Contains(t, warning(remove("a")), "create the topic again")

	s.Requester.Post(exactly, file).Want(200)
	apitest.Contains(t, warning(set("a", "segment.ms", "1h")), "segment.ms is 1h, not unset")
	apitest.Equal(t, "on a field that exact leaves alone", warning(object{"op": "update", "owner": "x"}), "")
	repeat := s.Requester.Patch(topics+"/a?source=script", object{"configs": object{"segment.ms": "1h"}}).Change(202)
	apitest.Equal(t, "the repeat of a change from before the warning", repeat.ID, earlier.ID)
	s.Approver.Approve(earlier).Want(200)
	wantFiles(t, s.Viewer, "after it", "a:source-drift")
}

// awaitSourceEvents waits until the history has exactly n events of a type for findings about files.
func awaitSourceEvents(t *testing.T, s *apitest.Service, eventType string, n int) {
	t.Helper()
	count := func() (found int) {
		for _, event := range s.Viewer.History("limit=1000&type=" + eventType) {
			if strings.HasPrefix(event.Finding.Code, "source-") {
				found++
			}
		}
		return found
	}
	testenv.Eventually(t, fmt.Sprint(n, " of ", eventType), func() bool { return count() >= n })
	apitest.Equal(t, eventType, count(), n)
}
