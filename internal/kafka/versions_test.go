package kafka

import (
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

func TestWhoIsSentADryRun(t *testing.T) {
	type newest = map[kmsg.Key]int16
	create, grow := &kmsg.CreateTopicsRequest{ValidateOnly: true}, &kmsg.CreatePartitionsRequest{ValidateOnly: true}
	edit := &kmsg.IncrementalAlterConfigsRequest{ValidateOnly: true}
	for name, test := range map[string]struct {
		versions   newest
		controller cluster.Controller
		sent       []bool // create, grow and edit
	}{
		"3.0 on ZooKeeper": {
			newest{kmsg.LeaderAndISR: 5, kmsg.UpdateFeatures: 0, kmsg.DescribeUserSCRAMCredentials: 0}, cluster.ZooKeeper, []bool{true, true, true},
		},
		"3.9 on ZooKeeper": {
			newest{kmsg.LeaderAndISR: 7, kmsg.UpdateFeatures: 1, kmsg.CreateACLs: 3}, cluster.ZooKeeper, []bool{true, true, true},
		},
		"3.2 on KRaft": {
			newest{kmsg.DescribeQuorum: 0, kmsg.UpdateFeatures: 0, kmsg.CreateACLs: 2}, cluster.EarlyKRaft, []bool{false, false, false},
		},
		"3.2 on KRaft, at the active controller": {
			newest{kmsg.UpdateFeatures: 0, kmsg.CreateACLs: 2}, cluster.EarlyKRaft, []bool{false, false, false},
		},
		"3.3 on KRaft": {
			newest{kmsg.DescribeQuorum: 1, kmsg.UpdateFeatures: 1, kmsg.CreateACLs: 3}, cluster.KRaft, []bool{true, true, true},
		},
		"a recent service": {newest{kmsg.CreateACLs: 3}, cluster.RecentController, []bool{true, true, true}},
		"a silent service": {newest{kmsg.CreateACLs: 2}, cluster.UnknownController, []bool{false, false, true}},
	} {
		offered := offer{}
		for key, version := range test.versions {
			offered[key] = versionRange{newest: version}
		}
		var sent []bool
		for _, request := range []kmsg.Request{create, grow, edit} {
			sent = append(sent, offered.checkValidation(request) == nil)
		}
		equal(t, name, []any{offered.controller(), sent}, []any{test.controller, test.sent})
		equal(t, name+": a real write is sent", offered.checkValidation(&kmsg.CreateTopicsRequest{}) == nil, true)
	}
}
