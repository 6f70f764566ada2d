package e2e

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

// Everything that holds a secret is made to fail, since that is when secrets get printed.
func TestNoSecretReachesALogAnErrorOrAMetric(t *testing.T) {
	const secret = "hush-hush"
	t.Parallel()
	kafka, refusing, nobody := apitest.Simulated(t), newReceiver(t, 401), testenv.FreeAddr(t)
	database, link := testenv.ProxiedDatabase(t)
	address, _ := url.Parse(database)
	password, set := address.User.Password()
	if !set {
		password = secret
	}
	address.User = url.UserPassword(address.User.Username(), password)
	s := apitest.Start(t, apitest.Options{
		Brokers: kafka.Brokers, Database: address.String(),
		Cluster: fmt.Sprintf("connect: [{name: c, url: %q, username: u, password: %s}]", refusing.URL, secret),
		Config: strings.NewReplacer("SECRET", secret, "BROKER", kafka.Brokers[0], "REFUSING", refusing.URL, "NOBODY", nobody).Replace(`
clusters:
  - {name: plain, brokers: ["BROKER"], sasl: {mechanism: plain, username: u, password: SECRET}}
  - {name: oauth, brokers: ["BROKER"], sasl: {mechanism: oauthbearer, token_url: "REFUSING", client_id: c, client_secret: SECRET}}
auth:
  oidc: [{issuer: "REFUSING", audience: topicgate}]
webhooks:
  - {name: refusing, url: "REFUSING/SECRET?key=SECRET", secret: SECRET}
  - {name: away, url: "http://user:SECRET@NOBODY/SECRET", format: slack}
`)})
	minted := apitest.Decode[wire.Token](s.Admin.Post("/tokens", nil), 201).Token
	worker := "group.id=g\nconfig.storage.topic=a\noffset.storage.topic=b\nstatus.storage.topic=c\nssl.key.password=" + secret + "\nsasl.jaas.config=x password=\"" + secret + "\";\n"
	testenv.Eventually(t, "both webhooks to fail", func() bool { return hookState(s, "refusing").Failures > 0 && hookState(s, "away").Failures > 0 })

	var said strings.Builder
	for _, reply := range []apitest.Reply{
		s.Admin.Get("/clusters/plain/topics/t").Want(503), s.Admin.Get("/clusters/oauth/topics/t").Want(503), s.Admin.Get("/clusters"),
		s.Admin.Get(apitest.Main + "/connect-clusters/c/connectors"), s.Admin.Get(apitest.Main + "/connect-clusters/c"),
		s.Admin.Get("/webhooks"), s.Admin.Get("/tokens"), s.Admin.Get("/history"),
		apitest.NewClient(t, s.URL, minted).Get("/me").Want(200),
		apitest.NewClient(t, s.URL, secret).Get("/me").Want(401),
		apitest.NewClient(t, s.URL, "eyJhbGciOiJub25lIn0."+secret+"."+secret).Get("/me").Want(401),
		s.Admin.With("Authorization", "Basic "+secret).With("Cookie", "session="+secret).Get("/me?access_token=" + secret).Want(401),
		s.Admin.Post("/worker-configs/check", worker).Want(200), s.Admin.Post(apitest.Main+"/worker-configs/provision", worker).Want(202),
		s.Admin.Post(apitest.Main+"/manifest/apply", "kind: Secret\napiVersion: v1\nstringData: {password: "+secret+"}\n"),
		s.Admin.Post(topics, `{"name": "t", "password": "`+secret+`"}`).Want(400), s.Admin.Post(topics, `{"name": "t", "password": `+secret).Want(400),
	} {
		fmt.Fprintln(&said, reply.Header, reply.Body)
	}
	link.Cut()
	said.WriteString(s.Admin.Get("/history").Want(503).Body + awaitMetric(t, s, "topicgate_database_up 0") + s.Log())
	for line := range strings.Lines(said.String()) {
		apitest.Lacks(t, line, secret, password, minted, apitest.Token(apitest.Admin))
	}
}
