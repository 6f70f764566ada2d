package rules

import (
	"fmt"
	"strings"
	"testing"

	"github.com/topicgate/topicgate/internal/core/change"
)

func TestSourceResets(t *testing.T) {
	const (
		shop     = `{"server":"shop"}`
		typo     = `{"server":"shpo"}`
		rewound  = "lsn-rewound:warning"
		advanced = "lsn-advanced:warning"
		unknown  = "source-partition-unknown:warning"
	)
	at := func(partition, offset string) SourceOffsets { return SourceOffsets{partition: &offset} }
	postgres := at(shop, `{"lsn":500,"lsn_commit":500,"lsn_proc":500,"txId":7}`)
	many := SourceOffsets{}
	for i := range 1000 {
		many[fmt.Sprintf(`{"file":%d}`, i)] = new(`{"position":1}`)
	}
	for name, c := range map[string]struct {
		have, target SourceOffsets
		want, says   string
	}{
		"an earlier lsn":       {postgres, at(shop, `{"lsn":400,"lsn_proc":400}`), rewound, "from lsn 500 to 400"},
		"lsn edited alone":     {postgres, at(shop, `{"lsn":400,"lsn_proc":500}`), rewound, "from lsn 500 to 400"},
		"lsn_proc alone":       {postgres, at(shop, `{"lsn":500,"lsn_proc":400}`), rewound, "from lsn 500 to 400"},
		"after a snapshot":     {at(shop, `{"lsn":500}`), at(shop, `{"lsn":0}`), rewound, "from lsn 500 to 0"},
		"beyond floats":        {at(shop, `{"lsn":9007199254740993}`), at(shop, `{"lsn":9007199254740992}`), rewound, ""},
		"a later lsn":          {postgres, at(shop, `{"lsn":600}`), advanced, "from lsn 500 to 600"},
		"the same lsn":         {postgres, at(shop, `{"lsn":500}`), "", ""},
		"a removed offset":     {postgres, SourceOffsets{shop: nil}, "", ""},
		"earliest":             {postgres, nil, "", ""},
		"MySQL":                {at(shop, `{"file":"b.2","pos":500}`), at(shop, `{"file":"b.1","pos":4}`), "", ""},
		"SQL Server":           {at(shop, `{"commit_lsn":"0:5"}`), at(shop, `{"commit_lsn":"0:4"}`), "", ""},
		"another's lsn":        {at(`{"table":"a"}`, `{"lsn":5}`), at(`{"table":"a"}`, `{"lsn":4}`), "", ""},
		"a misspelt partition": {postgres, at(typo, `{"lsn":400}`), unknown, "It has offsets for the partition " + shop + "."},
		"one that is removed":  {postgres, SourceOffsets{typo: nil}, unknown, "no offset for the partition " + typo + "."},
		"no offsets yet":       {nil, postgres, unknown, "no offsets to compare with"},
		"many partitions":      {many, postgres, unknown, "and 995 more."},
	} {
		findings := JudgeSourceReset(change.ConnectorRef{Cluster: "etl", Name: "cdc"}.Ref(), c.have, c.target)
		checkWording(t, findings)
		if len(findings) > 0 && !strings.Contains(findings[0].Message, `"cdc"`) {
			t.Errorf("%s: %q does not name the connector", name, findings[0].Message)
		}
		if brief(findings) != c.want || c.says != "" && !strings.Contains(findings[0].Message, c.says) {
			t.Errorf("%s: got %+v, want %q with %q", name, findings, c.want, c.says)
		}
	}
}
