package checkup

import (
	"strings"
	"testing"

	"github.com/topicgate/topicgate/internal/core/acl"
)

func TestAnOpenDefaultIsProvenOnlyForWhoeverIsNoSuperUser(t *testing.T) {
	others := []acl.Entry{{Principal: "User:other", Host: acl.Any, Operation: acl.All, Permission: acl.Allow}}
	for _, superUser := range []bool{true, false} {
		var s Section
		s.checkDefault(acl.Settings{AllowEveryone: new(false)}, probes{
			{acl.Cluster, acl.Alter, others, superUser},
			{acl.Topic, acl.Describe, nil, true},
		})
		if warned := strings.Contains(Report{&s}.String(), "set it to true"); warned == superUser {
			t.Errorf("for a super user: %t, the report is %q", superUser, s.Lines)
		}
	}
}
