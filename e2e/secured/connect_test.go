package secured

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/kafka"
	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

// outcome returns a call's error once it is no timeout, which a busy machine can cause during a handshake.
func outcome(t *testing.T, client *kafka.Client) (err error) {
	t.Helper()
	testenv.Eventually(t, "an answer", func() bool {
		_, err = client.Metadata(t.Context(), kafka.AnyBroker, nil)
		return err == nil || !strings.Contains(err.Error(), "no answer")
	})
	return err
}

func testEveryWayIn(t *testing.T, b *broker) {
	passwordFile := apitest.WriteFile(t, "password", password+"\n")
	for name, way := range map[string][2]string{
		"tls":           {b.tls, b.trust()},
		"server-name":   {b.tls, b.trust("server_name: kafka.test")},
		"mutual":        {b.mutual, b.trust(issue(t, "admin", b.authority).keys())},
		"plain":         {b.login, b.as("admin")},
		"scram-sha-256": {b.login, b.trust() + withPassword("SCRAM-SHA-256", "admin", password)},
		"scram-sha-512": {b.login, b.trust() + "sasl: {mechanism: scram-sha-512, username: admin, password_file: " + passwordFile + "}"},
		"oauthbearer":   {b.login, b.trust() + startIssuer(t, time.Hour).keys(password, "kafka")},
	} {
		t.Run(name, func(t *testing.T) {
			client, topic := connect(t, way[0], way[1]), "through-"+name
			must(0, outcome(t, client))(t)
			must(0, client.Writer().Create(t.Context(), []cluster.NewTopic{{Name: topic, Partitions: 2, ReplicationFactor: 1}})[topic])(t)
			b.witness.Await(topic, func(found apitest.Topic) bool { return found.Partitions == 2 })
		})
	}
}

func testMessages(t *testing.T, b *broker) {
	const wrong = "not-the-password"
	stranger, tokens := issue(t, "another authority", nil), startIssuer(t, time.Hour)
	gone := &issuer{url: "http://" + testenv.FreeAddr(t) + "/?key=" + wrong}
	iam := "sasl: {mechanism: aws-msk-iam, region: eu-west-1, access_key_id: AKIDMADEUP, secret_access_key: " + wrong + "}"
	manual := string(must(os.ReadFile(apitest.RepositoryFile(t, "docs/kafka-access.md")))(t))
	for name, c := range map[string]struct {
		address, keys, want string
		listed              bool // in the manual
	}{
		"wrong SCRAM password": {b.login, b.trust() + withPassword("scram-sha-512", "admin", wrong), "it refused the SCRAM-SHA-512 login", true},
		"wrong PLAIN password": {b.login, b.trust() + withPassword("plain", "admin", wrong), "check sasl.username and sasl.password", false},
		"other mechanism":      {b.brief, withPassword("plain", "admin", password), "this listener does not offer PLAIN", true},
		"no login":             {b.login, b.trust(), "as a listener that needs a login does", true},
		"needless login":       {b.tls, b.as("admin"), "this listener takes no login", true},
		"unknown authority":    {b.tls, "tls: {ca_file: " + stranger.certFile + "}", "signed by an unknown authority", true},
		"system's authorities": {b.tls, "tls: true", "tls.ca_file", false},
		"other host":           {b.tls, b.trust("server_name: other.test"), "its certificate is for another host", true},
		"no certificate":       {b.mutual, b.trust(), "it asks for a client certificate", true},
		"foreign certificate":  {b.mutual, b.trust(issue(t, "admin", stranger).keys()), "it refused the client certificate", true},
		"plaintext to TLS":     {b.tls, "", "this listener speaks TLS, and plaintext was sent", true},
		"login without TLS":    {b.login, withPassword("plain", "admin", password), "this listener speaks TLS", false},
		"TLS to plaintext":     {b.plaintext, b.trust(), "it broke off the TLS handshake", true},
		"wrong client secret":  {b.login, b.trust() + tokens.keys(wrong, "kafka"), "sasl.token_url answered with status 401 and invalid_client", false},
		"wrong scope":          {b.login, b.trust() + tokens.keys(password, "mail"), "the token's issuer, audience and scopes", false},
		"issuer down":          {b.login, b.trust() + gone.keys(password, "kafka"), "cannot reach sasl.token_url", false},
		"IAM, but not MSK":     {b.login, b.trust() + iam, "kafka-cluster:Connect", false},
		"IAM implies TLS":      {b.login, iam, "tls.ca_file", false},
	} {
		t.Run(name, func(t *testing.T) {
			message := fmt.Sprint(outcome(t, connect(t, c.address, c.keys)))
			t.Log(message)
			apitest.Contains(t, message, "broker "+c.address+": ", c.want)
			apitest.Lacks(t, message, wrong, password, "advertise")
			if c.listed && !strings.Contains(manual, c.want) {
				t.Errorf("the manual does not list %q", c.want)
			}
		})
	}

	s := b.serve(t, b.trust()+withPassword("scram-sha-512", "admin", wrong))
	refusal := s.Viewer.Get(apitest.Topics+"/"+orders).Problem(http.StatusServiceUnavailable, "kafka-unavailable", "cannot connect", "check sasl.username and sasl.password")
	apitest.Lacks(t, refusal.Detail, "not answering", "check the brokers")
	testenv.Eventually(t, "the cause in the log", func() bool { return strings.Contains(s.Log(), "it refused the SCRAM-SHA-512 login") })
	apitest.Lacks(t, s.Log(), wrong)
}

func testAdvertisedAddress(t *testing.T, b *broker) {
	phrases := []string{"broker " + b.advertised + ": ", "the cluster advertises this address", "advertised.listeners"}
	report := check(t, b.astray, "")
	wantSummary(t, report, "1 fault, 0 warnings")
	apitest.Contains(t, report.String(), phrases...)

	topic := apitest.Start(t, apitest.Options{Brokers: []string{b.astray}}).Viewer.Topic(orders)
	apitest.Contains(t, reasons(topic.Unknown), phrases...)
}

func reasons(unknown []wire.Unknown) string {
	return strings.Join(wire.Each(unknown, func(u wire.Unknown) string { return u.Field + ": " + u.Reason }), "\n")
}

func testRenewedCertificate(t *testing.T, b *broker) {
	old, renewed := issue(t, "admin", issue(t, "retired authority", nil)), issue(t, "admin", b.authority)
	client := connect(t, b.mutual, b.trust(old.keys()))
	must(0, os.WriteFile(old.certFile, []byte(renewed.certPEM), 0o600))(t)
	apitest.Contains(t, fmt.Sprint(outcome(t, client)), "it refused the client certificate") // the old pair, since the new one is not whole
	must(0, os.WriteFile(old.keyFile, []byte(renewed.keyPEM), 0o600))(t)
	must(0, outcome(t, client))(t)
}
