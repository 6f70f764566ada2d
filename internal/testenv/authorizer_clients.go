package testenv

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// logDenials makes a broker log each request that its authorizer refuses.
var logDenials = append(slices.Clone(quickStart), "-Dorg.slf4j.simpleLogger.log.kafka.authorizer.logger=info")

// JavaLogin returns the properties with which a Java client connects as a user.
func (a Authorizing) JavaLogin(user string) map[string]string {
	return map[string]string{
		"bootstrap.servers": a.Login,
		"security.protocol": "SASL_PLAINTEXT",
		"sasl.mechanism":    "PLAIN",
		"sasl.jaas.config":  fmt.Sprintf("org.apache.kafka.common.security.plain.PlainLoginModule required username=%q password=%q;", user, Password),
	}
}

// Denial is something that the authorizer has refused. Operation and ResourceType are in lower case.
type Denial struct{ Operation, ResourceType, Name string }

var denialLine = regexp.MustCompile(`Principal = User:(\S+) is Denied operation = (\S+) from host = \S+ on resource = (\w+):LITERAL:(\S+) for request`)

// Denials lists, from the broker's own log, what a user has been refused so far. Each is listed once.
func (a Authorizing) Denials(user string) (denials []Denial) {
	for _, match := range denialLine.FindAllStringSubmatch(a.process.Log(), -1) {
		denial := Denial{
			Operation:    strings.ToLower(match[2]),
			ResourceType: strings.Replace(strings.ToLower(match[3]), "transactionalid", "transactional_id", 1),
			Name:         match[4],
		}
		if match[1] == user && !slices.Contains(denials, denial) {
			denials = append(denials, denial)
		}
	}
	return denials
}
