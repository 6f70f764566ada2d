package change

import (
	"encoding/json"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

func TestEveryEndingHasAnEventType(t *testing.T) {
	for _, state := range StoredStates {
		if !state.Open() && !slices.Contains(EventTypes, Ended(state)) {
			t.Errorf("%s has none", state)
		}
	}
}

func TestPatchWritesOnlyWhatItNames(t *testing.T) {
	before := cluster.Metadata{Owner: "shop", Description: "kept", Labels: map[string]string{"old": "1", "kept": "2"}}
	got := Fields{FieldOwner: nil, "labels.old": nil, "labels.a.b": new(""), "configs.x": new("y")}.Patch(before)
	if want := (cluster.Metadata{Description: "kept", Labels: map[string]string{"kept": "2", "a.b": ""}}); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
	if before.Labels["old"] != "1" || len(before.Labels) != 2 {
		t.Errorf("the original is now %+v", before)
	}
}

func TestAnEmptyValueIsNotARemoval(t *testing.T) {
	got := Action{Topic: "a", Target: Fields{"configs.cleanup.policy": new(""), "configs.segment.ms": nil}}.ConfigEdit()
	if want := (cluster.ConfigEdit{Topic: "a", Set: map[string]string{"cleanup.policy": ""}, Remove: []string{"segment.ms"}}); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}

// Stored events are never rewritten, so every release must read these names.
func TestStoredEventFormat(t *testing.T) {
	c := Change{ID: "chg_1", Cluster: "prod", Topics: []string{"a"}, Summary: "s", RequestedBy: "alice", Reason: "r", Digest: "d", Risk: High, Approvals: []Approval{{By: "bob"}}}
	event := c.Event(ChangeApproved, "bob", "fine")
	event.Position, event.At, event.Hash, event.Diff = 7, time.Unix(0, 0).UTC(), "not stored", []Diff{{Field: FieldOwner, After: new("x")}}
	got, err := json.Marshal(event)
	const want = `{"position":7,"at":"1970-01-01T00:00:00Z","type":"change.approved","actor":"bob","cluster":"prod","topics":["a"],"origin":"change",` +
		`"summary":"s","detail":"fine","diff":[{"field":"owner","before":null,"after":"x"}],` +
		`"change_id":"chg_1","digest":"d","risk":"high","requested_by":"alice","approved_by":["bob"],"reason":"r"}`
	if err != nil || string(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
}
