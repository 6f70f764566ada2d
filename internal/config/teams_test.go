package config

import (
	"strings"
	"testing"
)

const twoClusters = "clusters:\n  - {name: prod, brokers: ['a:1']}\n  - {name: test, brokers: ['b:1']}\nteams:\n  "

func TestAFaultInATeamNamesItsLine(t *testing.T) {
	for entries, want := range map[string]string{
		"- name: a\n    topics:\n      - x.*\n      - 'pay.*'\n  - name: b\n    topics: ['*.dlq']":   `f:10: topics: "*.dlq" of the team b overlaps "x.*" of the team a at line 7, since both match "x.dlq" on the cluster prod`,
		"- {name: a, consumer_groups: ['p-*']}\n  - {name: b, consumer_groups: p-1, clusters: test}": `f:6: consumer_groups: "p-1" of the team b overlaps "p-*" of the team a at line 5, since both match "p-1" on the cluster test`,
		"- {name: a, connectors: c}\n  - {name: b, connectors: '?'}":                                 `f:6: connectors: "?" of the team b overlaps "c"`,
		"- {name: a, principals: 'User:*'}\n  - {name: b, principals: 'User:b'}":                     `f:6: principals: "User:b" of the team b overlaps "User:*"`,
		"- {name: a}\n  - {name: A}": "f:6: this team has the same name as the one at line 5",
		"- {name: a, connectors: c}\n  - {name: b, consumer_groups: 'connect-*'}": `f:6: consumer_groups: "connect-*" of the team b overlaps "connect-c" of the team a at line 5`,
		"- {name: a, consumer_groups: '^pay-.*$'}":                                `f:5: consumer_groups: "^pay-.*$" would match "^" as it stands`,
		"- {name: a, connectors: ['pay-{a,b}']}":                                  `f:5: connectors: "pay-{a,b}" would match "{a,b}" as it stands`,
		"- {name: a, connectors: ['pay-* billing-*']}":                            `f:5: connectors: "pay-* billing-*" would match "* " as it stands`,
		"- {name: a, approvers: ['*']}":                                           `f:5: approvers: "*" is no pattern here`,
		"- {topics: a}":                                                           `f:5: this team lacks the key "name"`,
		"- name: Payments Team":                                                   "f:5: name must be up to 63",
		"- name: a\n    self_approve: true":                                       "f:6: self_approve must be none, low, medium or high",
		"- name: a\n    groups: [x]":                                              `f:6: unknown key "groups"`,
		"- name: a\n    clusters: [prd]":                                          `f:6: clusters: there is no cluster "prd"; did you mean "prod"?`,
		"- name: a\n    clusters: []":                                             "f:6: clusters is empty, so the team would own nothing",
		"- name: a\n    topics: ['^pay']":                                         `f:6: topics: the pattern "^pay" cannot match`,
		"- name: a\n    connectors: ['pay[']":                                     `f:6: connectors: the pattern "pay[" cannot match`,
		"- name: a\n    consumer_groups: a, b":                                    "f:6: consumer_groups has a comma outside a list",
		"- name: a\n    principals: [billing]":                                    "f:6: principals must be a principal with its type",
		"- name: a\n    members: ['group:']":                                      "f:6: members must be a subject or group:NAME",
		"- name: a\n    approvers: ['service:ci']":                                "f:5: this team has only services as approvers",
		"- name: a\n    limits: {topics: -1}":                                     "f:6: topics must be",
		"- name: a\n    limits: {disk: 1}":                                        `f:6: unknown key "disk"`,
		"payments: {topics: a}":                                                   "f:4: teams must list at least one team",
	} {
		if _, err := parse("f", []byte(twoClusters+entries), noVariables); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%s\ngot %v\nwant %s", entries, err, want)
		}
	}
}

func TestTeamsMayShareAPatternOnDifferentClusters(t *testing.T) {
	c, err := parse("f", []byte(twoClusters+"- {name: a, topics: ['x*', 'xy*'], clusters: prod}\n  - {name: b, topics: ['x*'], clusters: test, connectors: 'x*'}"), noVariables)
	if err != nil {
		t.Fatal(err)
	}
	prod, test := c.Clusters[0].Owners, c.Clusters[1].Owners
	if got := prod.TeamOf("xy") + test.TeamOf("xy") + prod.TeamOf("y"); got != "ab" {
		t.Errorf("the teams are %q", got)
	}
}

func TestAGrantThatOutlivesItsTeamIsWarnedOf(t *testing.T) {
	for grant, want := range map[string]int{
		"role: approver, topics: ['pay.eu.*']":              1,
		"role: approver, topics: ['pay.*'], clusters: test": 0,
		"role: approver, topics: ['shop.*']":                0,
		"role: requester, topics: ['pay.*']":                0,
		"role: admin":                                       0,
	} {
		text := twoClusters + "- {name: pay, approvers: ['group:leads'], topics: 'pay.*', clusters: prod}\n" +
			"auth: {tokens: [{subject: a, token: b}], grants: [{to: ['group:leads'], " + grant + "}]}"
		if c, err := parse("f", []byte(text), noVariables); err != nil || len(c.Warnings()) != want {
			t.Errorf("%s: %v %v", grant, err, c.Warnings())
		}
	}
}
