package secured

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
)

const (
	password     = "correct-horse-battery"
	sessionLimit = 3 * time.Second
	// What seed puts on the broker.
	orders, billing = "orders", "billing"
)

// broker is Apache Kafka with the authorizer. The anonymous and "admin" may do anything.
type broker struct {
	witness   *apitest.Kafka
	authority *identity
	acls      []acl // on every resource
	storage   []acl // on Connect's topics alone

	// The listeners.
	plaintext, tls, mutual string
	login                  string // TLS and every mechanism
	brief                  string // SCRAM-SHA-256 and OAUTHBEARER, with sessions of sessionLimit
	astray, advertised     string // nothing listens where this one says that it does
}

// acl is a row of the manual's table.
type acl struct{ use, resource, operation string }

var aclRow = regexp.MustCompile("(?m)^\\| (read-only|full|Connect) \\| (cluster|topic|group) \\| `(\\w+)` \\|")

// without names the user who has every ACL of its use but this one.
func (a acl) without() string { return "no_" + a.resource + "_" + a.operation }

func startBroker(t *testing.T) *broker {
	b := &broker{authority: issue(t, "test authority", nil)}
	for _, address := range []*string{&b.tls, &b.mutual, &b.login, &b.brief, &b.astray, &b.advertised} {
		*address = testenv.FreeAddr(t)
	}
	users := []string{"admin", "reader", "writer", "nobody", "narrow", "editor", "tidier", "rescuer"}
	users = append(users, abortUsers...)
	for _, row := range aclRow.FindAllStringSubmatch(string(must(os.ReadFile(apitest.RepositoryFile(t, "docs/kafka-access.md")))(t)), -1) {
		a := acl{row[1], row[2], row[3]}
		if a.use == "Connect" {
			b.storage = append(b.storage, a)
			continue
		}
		b.acls, users = append(b.acls, a), append(users, a.without())
	}
	const module = "org.apache.kafka.common.security."
	plain, scram := module+"plain.PlainLoginModule required", module+"scram.ScramLoginModule required;"
	for _, user := range users {
		plain += fmt.Sprintf(" user_%s=%q", user, password)
	}
	// Kafka's default validator checks a token's expiry, subject and scope, and takes it unsigned.
	bearer := module + `oauthbearer.OAuthBearerLoginModule required unsecuredLoginStringClaim_sub="broker" unsecuredValidatorRequiredScope="kafka";`
	own, limit := issue(t, "broker", b.authority), strconv.FormatInt(sessionLimit.Milliseconds(), 10)
	listeners := fmt.Sprintf("{listeners},TLS://%s,MUTUAL://%s,LOGIN://%s,BRIEF://%s,ASTRAY://", b.tls, b.mutual, b.login, b.brief)
	cluster := testenv.StartKafka(t, testenv.KafkaOptions{
		FormatArgs: []string{"--add-scram", "SCRAM-SHA-256=[name=admin,password=" + password + "]", "--add-scram", "SCRAM-SHA-512=[name=admin,password=" + password + "]"},
		Properties: map[string]string{
			"listeners":                      listeners + b.astray,
			"advertised.listeners":           listeners + b.advertised,
			"listener.security.protocol.map": "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,TLS:SSL,MUTUAL:SSL,LOGIN:SASL_SSL,BRIEF:SASL_PLAINTEXT,ASTRAY:PLAINTEXT",
			apitest.PartitionVerification:    "false",
			"num.network.threads":            "1",
			"broker.session.timeout.ms":      "120000",
			"authorizer.class.name":          "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
			"super.users":                    "User:ANONYMOUS;User:admin;User:CN=admin",

			"ssl.keystore.type":                    "PEM",
			"ssl.keystore.key":                     own.keyPEM,
			"ssl.keystore.certificate.chain":       own.certPEM,
			"ssl.truststore.type":                  "PEM",
			"ssl.truststore.certificates":          b.authority.certPEM,
			"listener.name.mutual.ssl.client.auth": "required",

			"listener.name.login.sasl.enabled.mechanisms":        "PLAIN,SCRAM-SHA-256,SCRAM-SHA-512,OAUTHBEARER",
			"listener.name.login.plain.sasl.jaas.config":         plain + ";",
			"listener.name.login.scram-sha-256.sasl.jaas.config": scram,
			"listener.name.login.scram-sha-512.sasl.jaas.config": scram,
			"listener.name.login.oauthbearer.sasl.jaas.config":   bearer,

			"listener.name.brief.sasl.enabled.mechanisms":                 "SCRAM-SHA-256,OAUTHBEARER",
			"listener.name.brief.scram-sha-256.sasl.jaas.config":          scram,
			"listener.name.brief.oauthbearer.sasl.jaas.config":            bearer,
			"listener.name.brief.scram-sha-256.connections.max.reauth.ms": limit,
			"listener.name.brief.oauthbearer.connections.max.reauth.ms":   limit,
		},
	})
	b.plaintext, b.witness = cluster.Brokers[0], apitest.Witness(t, cluster.Brokers)
	return b
}

// seed grants the users their ACLs, and makes a topic with records and a group that has read some.
func (b *broker) seed(t *testing.T) {
	var request kmsg.CreateACLsRequest
	grant := func(user string, a acl, name string, pattern kmsg.ACLResourcePatternType) {
		if a.resource == "cluster" {
			name = "kafka-cluster"
		}
		request.Creations = append(request.Creations, kmsg.CreateACLsRequestCreation{
			ResourceType: must(kmsg.ParseACLResourceType(a.resource))(t), ResourceName: name, ResourcePatternType: pattern,
			Principal: "User:" + user, Host: "*", Operation: must(kmsg.ParseACLOperation(a.operation))(t), PermissionType: kmsg.ACLPermissionTypeAllow,
		})
	}
	const literal = kmsg.ACLResourcePatternTypeLiteral
	for _, a := range b.storage {
		grant("rescuer", a, storagePrefix, kmsg.ACLResourcePatternTypePrefixed)
	}
	for _, a := range b.acls {
		grant("rescuer", a, "*", literal)
		if grant("writer", a, "*", literal); a.use == "read-only" {
			grant("reader", a, "*", literal)
		}
		if a.resource != "topic" || a.operation != "Read" {
			grant("tidier", a, "*", literal)
		}
		if a.resource == "topic" {
			grant("editor", a, "*", literal)
		}
		for _, other := range b.acls {
			implies := other.resource == "topic" && other.operation == "Describe" && a.resource == "topic" && a.operation == "Read"
			if a != other && !implies && (a.use == "read-only" || other.use == "full") {
				grant(other.without(), a, "*", literal)
			}
		}
	}
	grant("narrow", acl{resource: "topic", operation: "Describe"}, "ord", kmsg.ACLResourcePatternTypePrefixed)
	for _, result := range must(request.RequestWith(t.Context(), b.witness.Client))(t).Results {
		must(0, kerr.ErrorForCode(result.ErrorCode))(t)
	}
	b.topicWithGroup(t, orders, billing) // a broker that shows this has applied the ACLs before it
}

func (b *broker) topicWithGroup(t *testing.T, topic, group string) {
	b.witness.Create(topic, 1, 1, nil)
	b.witness.Produce(topic, 0, 5)
	var offsets kadm.Offsets
	offsets.AddOffset(topic, 0, 2, -1)
	testenv.Eventually(t, "a coordinator", func() bool { return b.witness.Admin.CommitAllOffsets(t.Context(), group, offsets) == nil })
}

// trust is the key with which a client trusts the broker.
func (b *broker) trust(more ...string) string {
	return "tls: {" + strings.Join(append(more, "ca_file: "+b.authority.certFile), ", ") + "}\n"
}

func (id *identity) keys() string { return "cert_file: " + id.certFile + ", key_file: " + id.keyFile }

func withPassword(mechanism, user, password string) string {
	return fmt.Sprintf("sasl: {mechanism: %s, username: %s, password: %s}\n", mechanism, user, password)
}

// as is the keys for a user of the login listener.
func (b *broker) as(user string) string { return b.trust() + withPassword("plain", user, password) }

func (b *broker) serve(t *testing.T, keys string) *apitest.Service {
	return apitest.Start(t, apitest.Options{Brokers: []string{b.login}, Cluster: keys})
}
