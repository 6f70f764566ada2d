package inventory

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

func TestARefreshKeepsWhatAPlanHasJustSampled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSampler(nil, true)
		s.byID["new"] = sampling{kind: cluster.ConnectOffsets, notedAt: time.Now()}
		kindAfterARefresh := func() cluster.Kind {
			s.survey(t.Context(), nil, nil)
			content, _ := s.results([]cluster.Topic{{ID: "new"}})
			return content["new"]
		}
		if kind := kindAfterARefresh(); kind != cluster.ConnectOffsets {
			t.Errorf("a refresh that began before the topic was made left the kind %q", kind)
		}
		time.Sleep(readTimeout)
		if kind := kindAfterARefresh(); kind != "" {
			t.Errorf("a topic that is long gone still has the kind %q", kind)
		}
	})
}
