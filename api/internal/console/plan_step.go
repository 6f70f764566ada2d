package console

import (
	"strconv"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/wire"
)

type stepView struct {
	wire.Step
	Number   int
	Links    []link
	Stakes   []stakeLine
	Rows     []diffRow
	RowPager pager
	More     link // to the rest of the diff
}

func (v *visit) stepView(c wire.Change, i int, alone bool) stepView {
	step := c.Steps[i]
	view := stepView{Step: step, Number: i + 1, Links: v.stepLinks(c, step)}
	if len(c.Steps) > 1 { // otherwise they are those of the change, which stand above
		view.Stakes = stakeLines(c.Steps[i : i+1])
	}
	diff := step.Diff
	if alone {
		diff, view.RowPager = cut(v, "rows", diff, rowsPerPage)
	} else if len(diff) > rowsInStep {
		view.More = link{Text: "Show all " + plural(len(diff), "row"), To: v.hereWith("step", strconv.Itoa(i+1)) + "#steps"}
		diff = diff[:rowsInStep]
	}
	view.Rows = wire.Each(diff, newDiffRow)
	return view
}

// stepLinks leads to what a step writes, and to its topics.
func (v *visit) stepLinks(c wire.Change, step wire.Step) []link {
	topics := append([]string{orZero(step.Topic)}, step.OtherTopics...)
	for _, d := range step.Diff { // only its diff names the topics of a sink's reset
		if place, ok := change.ParseOffsetField(d.Field); ok && step.Stake != nil {
			topics = append(topics, place.Topic)
		}
	}
	links := []link{v.resourceLink(c.Cluster, &step.Resource)}
	if step.Resource.Type == string(change.TopicResource) || links[0].To == "" {
		links = nil
	}
	var readers link
	for _, topic := range distinct(topics) {
		to := link{Text: topic, To: v.path("clusters", c.Cluster, "topics", topic)}
		if topic == "" || len(links) >= linksInStep || isAbsent(c, topic) || len(links) > 0 && links[0].To == to.To {
			continue
		}
		links = append(links, to)
		readers = link{Text: "its readers", To: to.To + "#readers"}
	}
	if step.LosesData && len(links) == 1 && readers.To != "" {
		links = append(links, readers)
	}
	return links
}

// isAbsent reports whether the change has yet to create the topic, or has deleted it. It then has no page.
func isAbsent(c wire.Change, topic string) bool {
	for i := range c.Steps {
		step := &c.Steps[i]
		applied := step.State == string(change.StepApplied)
		if step.Resource.Name == topic && (step.Action == string(change.Create) && !applied || step.Action == string(change.Delete) && applied) {
			return true
		}
	}
	return false
}
