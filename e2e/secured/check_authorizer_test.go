package secured

import (
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/testenv/apitest"
)

func TestCheckOfAClusterWithNoAuthorizer(t *testing.T) {
	t.Parallel()
	proxy := apitest.NewProxy(t, simulate(t).ListenAddrs())
	proxy.Rewrite(kmsg.DescribeACLs, func(response kmsg.Response) {
		response.(*kmsg.DescribeACLsResponse).ErrorCode = kerr.SecurityDisabled.Code
	})
	report := check(t, proxy.Brokers[0], "")
	wantSummary(t, report, "0 faults, 0 warnings")
	apitest.Contains(t, report.String(), "the brokers have no authorizer")
	wantSummary(t, check(t, proxy.Brokers[0], "acls: {principal: User:topicgate}"), "0 faults, 1 warning")
}
