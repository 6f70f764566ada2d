package policy

import "testing"

func TestWhichEditsLeaveAPolicysReach(t *testing.T) {
	const (
		small  = "topic.partitions <= 4"
		isGold = "topic.labels[?'tier'].orValue('') == 'gold'"
		gold   = "label.tier=gold"
		raised = small + " || has(topic.labels.big) && topic.partitions <= 99"
		tiers  = "topic.labels.tier == 'gold' && topic.partitions <= 4 || topic.labels.tier == 'tin' && topic.partitions <= 99"
	)
	for _, c := range []struct {
		policy, before, after string
		leaves                bool
	}{
		{small + " when " + isGold, gold, "", true},
		{small + " when " + isGold, gold, "label.tier=tin", true},
		{small + " when " + isGold, gold + " partitions=9", "partitions=9", true},
		{small + " when " + isGold, "", gold, false},
		{small + " when " + isGold, gold, gold + " label.other=x", false},
		{small + " when " + isGold, "label.tier=tin", "", false},
		{small + " when topic.owner == 'shop'", "owner=shop", "owner=bank", true},
		{small + " when topic.kind == 'application'", "", "kind=connect-offsets", true},
		{small + " when topic.retention_ms < millis('30d')", "", "retention.ms=-1", true},
		{"topic.owner != '' when topic.partitions < 3", "", "partitions=3", true},

		// A condition that cannot be evaluated may hold.
		{small + " when topic.labels.tier == 'gold'", gold, "", true},
		{small + " when topic.labels.tier == 'gold'", "", "label.tier=tin", true},
		{small + " when topic.labels.tier == 'gold'", "", gold, false},
		{small + " when topic.labels.tier == 'gold'", "label.tier=tin", "", false},
		{small + " when topic.labels.tier == 'gold'", "", "owner=shop", false},

		// The same, spelled in require.
		{"!has(topic.labels.tier) || " + small, gold, "", true},
		{"!has(topic.labels.tier) || " + small, "", gold, false},
		{"!has(topic.labels.tier) || " + small, gold, "label.tier=tin", false},
		{small + " || !('tier' in topic.labels)", gold, "", true},
		{"!has(topic.labels.tier) || topic.labels.tier != 'gold' || " + small, gold, "label.tier=tin", true},
		{"!has(topic.labels.tier) || topic.labels.tier != 'gold' || " + small, "label.tier=tin", "", false},
		{"!(has(topic.labels.tier) && topic.partitions > 4)", gold, "", true},
		{"topic.name != '' && (!has(topic.labels.tier) || " + small + ")", gold, "", true},
		{"topic.owner != '' || !has(topic.labels.tier)", gold, "", true},
		{"topic.owner != '' || !has(topic.labels.tier)", gold, gold + " owner=shop", false},
		{"topic.owner == '' || has(topic.labels.cost)", "owner=shop", "", true},
		{"topic.owner == '' || has(topic.labels.cost)", "owner=shop", "owner=shop label.cost=7", false},
		{"!('delete' in topic.cleanup_policy) || topic.retention_ms < 9", "", "cleanup.policy=compact", true},
		{"!('delete' in topic.cleanup_policy) || topic.owner != ''", "", "owner=shop", false},
		{small + " || has(topic.labels.big)", "", "label.big=yes", true},
		{small + " || has(topic.labels.big)", "label.big=yes", "", false},
		{small + " || has(topic.labels.big) when " + isGold, "", "label.big=yes", false},
		{small + " || has(topic.labels.big) when " + isGold, gold, gold + " label.big=yes", true},
		{isGold + " ? " + small + " : true", gold, "", true},
		{isGold + " ? " + small + " : true", "", gold, false},
		{isGold + " ? topic.partitions <= 99 : " + small, "", gold, true},
		{"topic.partitions <= (" + isGold + " ? 99 : 4)", "", gold, true},
		{"topic.partitions <= (" + isGold + " ? 99 : 4)", "", "partitions=2 label.other=x", false},
		{"topic.labels.all(key, key != 'tier' || " + small + ")", gold, "", true},

		// A label that opens another limit.
		{raised, "", "label.big=yes", true},
		{raised, "label.big=yes", "label.big=yes partitions=50", false},
		{raised, "label.big=yes", "", false},
		{"!(topic.partitions > 4 && (!has(topic.labels.big) || topic.partitions > 99))", "", "label.big=yes", true},
		{tiers, gold, "label.tier=tin", true},
		{tiers, "", gold, false},
		{tiers, gold + " partitions=9", gold, false},

		// Meeting a policy is not leaving it.
		{"topic.labels.tier == 'gold' || topic.labels.tier == 'tin'", "", gold, false},
		{"topic.labels.tier == 'gold' || topic.labels.tier == 'tin'", "label.tier=tin", gold, false},
		{"topic.name.startsWith(topic.owner + '.') || topic.name.startsWith(topic.owner + '-')", "", "owner=shop", false},
		{"topic.partitions == 3 || topic.partitions == 6", "", "partitions=3", false},
		{"has(topic.labels.tier) ? topic.labels.tier != '' : false", "", gold, false},
		{"topic.retention_ms <= 9 && " + small + " || topic.retention_bytes <= 9", "", "retention.ms=1", false},
		{"topic.owner != ''", "", "owner=shop", false},
		{"has(topic.labels.tier)", "", gold, false},
		{"!has(topic.labels.tier)", gold, "", false},
		{"topic.retention_ms <= 9 || topic.retention_bytes <= 9", "", "retention.ms=1", false},
		{"topic.retention_ms <= 9 || topic.retention_bytes <= 9", "", "retention.bytes=1", false},
	} {
		if left := one(t, c.policy).Left(topic(c.before), topic(c.after)); (len(left) > 0) != c.leaves {
			t.Errorf("%s: from %q to %q leaves %v, want %t", c.policy, c.before, c.after, left, c.leaves)
		}
	}
}

func TestEverySettingIsAField(t *testing.T) {
	for _, name := range settings {
		if _, exists := fields[name]; !exists {
			t.Errorf("a topic has no field %s", name)
		}
	}
}
