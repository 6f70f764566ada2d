package kafka

import (
	"fmt"
	"testing"
	"time"
)

func TestObserveSeesEachRequestOnce(t *testing.T) {
	f := startFake(t)
	var seen []string
	c := connect(t, Options{Brokers: f.ListenAddrs(), Observe: func(api string, _ time.Duration, err error) {
		seen = append(seen, fmt.Sprint(api, " failed: ", err != nil))
	}})
	must(c.Metadata(t.Context(), AnyBroker, nil))(t)
	f.Close()
	_, err := c.Metadata(t.Context(), AnyBroker, nil)
	equal(t, "failed", err != nil, true)
	equal(t, "observed", seen, []string{"Metadata failed: false", "Metadata failed: true"})
}
