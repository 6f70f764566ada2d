package access

import (
	"fmt"
	"os"
	"testing"

	"github.com/topicgate/topicgate/internal/app/checkup"
	"github.com/topicgate/topicgate/internal/config"
	"github.com/topicgate/topicgate/internal/core/acl"
	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
)

// checkConfig returns the report on a cluster with more keys, in YAML's flow style.
func checkConfig(t *testing.T, address, keys string) checkup.Report {
	t.Helper()
	path := apitest.WriteFile(t, "topicgate.yaml", fmt.Sprintf("clusters: [{name: main, brokers: [%q], %s}]", address, keys))
	settings, err := config.Load(path, os.LookupEnv)
	if err != nil {
		t.Fatal(err)
	}
	return checkup.Run(t.Context(), settings)
}

func loginKeys(user string) string {
	return fmt.Sprintf("sasl: {mechanism: plain, username: %s, password: %s}, ", user, testenv.Password)
}

func TestCheckConfigHoldsDeclarationsAgainstTheBrokers(t *testing.T) {
	r := onShared(t)
	user, principal := r.newUser()
	address, login := r.broker.Login, loginKeys(user)
	apitest.Contains(t, checkConfig(t, address, login).String(), "note     cannot read ACLs")

	r.CreateACLs(apitest.Allow(principal, acl.Describe, acl.Cluster, acl.ClusterName))
	undeclared := checkConfig(t, address, login)
	apitest.Contains(t, undeclared.String(), "the brokers have an authorizer", "cannot change ACLs", "the brokers act as if it were false",
		"it is usually "+principal, "acls.broker_principals is undeclared", "acls.super_users is undeclared")

	alter := apitest.Allow(principal, acl.Alter, acl.Cluster, acl.ClusterName)
	alter.Host = "127.0.0.1"
	r.CreateACLs(alter)
	const super, closed = "super_users: User:ANONYMOUS, ", "allow_everyone_if_no_acl_found: false, "
	own := "principal: " + principal
	for _, c := range []struct{ address, login, declared, warning string }{
		{address, login, super + closed + own + ", broker_principals: User:ANONYMOUS", ""},
		{address, login, own + ", allow_everyone_if_no_acl_found: true", "deny the service a resource without ACLs; set it to false"},
		{address, login, closed + "principal: User:other", "allow the service describe on the cluster, but the ACLs deny User:other that"},
		{address, login, own + ", super_users: " + principal, "is in acls.super_users, but the brokers deny the service"},
		{address, login, super + closed + "broker_principals: User:kafka", "has User:kafka, which lacks the cluster_action"},
		{r.Brokers[0], "", super + closed + "principal: User:ANONYMOUS", ""},
		{r.Brokers[0], "", closed + "principal: User:ANONYMOUS", "add it to acls.super_users"},
	} {
		report := checkConfig(t, c.address, c.login+"acls: {"+c.declared+"}")
		want := checkConfig(t, c.address, c.login).Count(checkup.Warning)
		if c.warning != "" {
			want++
		}
		apitest.Contains(t, report.String(), "ok       can change ACLs", c.warning)
		apitest.Equal(t, "warnings with "+c.declared, report.Count(checkup.Warning), want)
	}
}
