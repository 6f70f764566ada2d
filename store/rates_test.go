package store_test

import (
	"testing"
	"time"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/store"
)

func TestLeftoverRatesHaveOneHolder(t *testing.T) {
	db := migrated(t)
	hold := func(want int, lease time.Duration) []store.LeftoverRate {
		t.Helper()
		rates, err := db.HoldRates(t.Context(), "prod", "moves", lease)
		if err != nil || len(rates) != want {
			t.Fatalf("holds %+v (%v), want %d", rates, err, want)
		}
		return rates
	}
	requireHeld := func(want bool) {
		t.Helper()
		if held, err := db.RatesHeld(t.Context(), "prod"); err != nil || held != want {
			t.Fatalf("held is %t (%v), want %t", held, err, want)
		}
	}
	for broker := range int32(2) {
		db.transact(func(tx *store.Tx) error {
			return tx.LeaveRates(t.Context(), "prod", []change.RateChange{{Broker: broker}})
		})
	}

	lapsed := hold(2, -time.Hour)
	requireHeld(false)
	rates := hold(2, time.Hour)
	if rates[0].Rates.Broker != 1 {
		t.Errorf("got %+v, want the newest first", rates)
	}
	hold(0, time.Hour)
	must(t, db.ReleaseRates(t.Context(), "prod", lapsed[0].HeldUntil))
	requireHeld(true)
	must(t, db.ForgetRate(t.Context(), rates[0].ID))
	must(t, db.ReleaseRates(t.Context(), "prod", rates[0].HeldUntil))

	move := db.file(newChange("move", change.Approved, "moves"), time.Hour)
	db.claim("move", time.Hour)
	hold(0, time.Hour)
	requireHeld(false)
	db.end(move, change.Applied)
	hold(1, time.Hour)
}
