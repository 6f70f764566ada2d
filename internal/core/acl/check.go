package acl

import (
	"errors"
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/text/quote"
)

// Kafka stores all that this file refuses, and then matches no client against it.

// MaxName bounds a principal or a name, in characters.
const MaxName = 500

const userType = "User"

var secondPrincipal = regexp.MustCompile(`[;,\s]User:|;$`)

// IsSeveral reports whether the text is a list of principals, as the brokers' super.users has one.
func IsSeveral(text string) bool { return secondPrincipal.MatchString(text) }

// IsUser reports whether a principal has the type that Kafka gives every login.
func IsUser(principal string) bool { return strings.HasPrefix(principal, userType+":") }

// CheckPrincipal fails for a principal that no client can have.
func CheckPrincipal(principal string) error {
	kind, name, typed := strings.Cut(principal, ":")
	switch {
	case principal == "":
		return errors.New("the principal is missing; write it like User:billing")
	case principal == Any:
		return fmt.Errorf("the principal * has no type; write %s for every principal", Everyone)
	case !typed || strings.Contains(kind, "="): // the name in a certificate can hold a colon
		return fmt.Errorf("the principal %s has no type; write %s", quote.Text(principal), quote.Text(userType+":"+principal))
	case kind == "" || kind != userType && strings.EqualFold(strings.TrimSpace(kind), userType):
		return fmt.Errorf("a principal's type is matched letter for letter; write %s", quote.Text(userType+":"+strings.TrimSpace(name)))
	case name == "":
		return fmt.Errorf("the principal %s has no name; write it like User:billing", quote.Text(principal))
	case IsSeveral(principal):
		return fmt.Errorf("%s holds several principals, and Kafka takes it for one name; give each by itself", quote.Text(principal))
	case principal != Everyone && strings.Contains(name, Any) && !strings.Contains(name, "=*."): // a wildcard certificate has that name
		return fmt.Errorf("the principal %s has a '*', which Kafka takes as plain text; name each principal, or write %s for all", quote.Text(principal), Everyone)
	}
	return checkText("the principal's name", name)
}

// Host returns a host as Kafka compares it with a client's address: as text, and for IPv6 with all eight groups.
func Host(host string) (string, error) {
	if host == "" || host == Any {
		return Any, nil
	}
	address, err := netip.ParseAddr(host)
	if err != nil || address.Zone() != "" {
		return "", fmt.Errorf("%s is not an IP address, and Kafka matches no host name, range or CIDR block; "+
			"give one address at a time, or leave host out for any", quote.Text(host))
	}
	if address.Unmap().IsUnspecified() {
		return "", fmt.Errorf("no client has the address %s, and Kafka does not take it for any; leave host out", host)
	}
	if address.Unmap().Is4() {
		return address.Unmap().String(), nil
	}
	groups := strings.Split(address.StringExpanded(), ":")
	for i, group := range groups {
		groups[i] = strings.TrimLeft(group[:3], "0") + group[3:]
	}
	return strings.Join(groups, ":"), nil
}

// Check fails for a resource that covers no name, or not the names that its author meant.
func (r Resource) Check() error {
	switch {
	case r.Type == Cluster && r != Named(Cluster, ClusterName):
		return fmt.Errorf("the cluster has one literal name; write %s", ClusterName)
	case r == Named(r.Type, Any):
		return nil
	case strings.Contains(r.Name, Any):
		return fmt.Errorf("the %s has a '*' inside its name, which Kafka takes as plain text; it knows whole names and prefixes, so give one of those", r)
	case r.Type == Topic && r.Pattern == Prefixed:
		return checkTopicPrefix(r.Name)
	case r.Type == Topic:
		return cluster.CheckName(r.Name)
	}
	return checkText("the name", r.Name)
}

func checkTopicPrefix(prefix string) error {
	if cluster.CheckName(prefix) != nil && prefix != "." && prefix != ".." {
		return fmt.Errorf("no topic's name begins with %s; names have letters, digits, '.', '_' and '-'", quote.Text(prefix))
	}
	return nil
}

func checkText(what, text string) error {
	switch {
	case text == "":
		return errors.New(what + " is empty; give one")
	case utf8.RuneCountInString(text) > MaxName:
		return fmt.Errorf("%s has more than %d characters; shorten it", what, MaxName)
	case strings.TrimSpace(text) != text || strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }):
		return fmt.Errorf("%s %s has a space at one end, or a character that cannot be seen; take it out", what, quote.Text(text))
	}
	return nil
}

// CheckOperation fails for an operation that Kafka never asks about on this type of resource.
func CheckOperation(kind ResourceType, operation Operation) error {
	if operation == All || slices.Contains(operationsOn[kind], operation) {
		return nil
	}
	return fmt.Errorf("%s has no effect on a %s; use all, or one of %s", operation, kind, Join(operationsOn[kind]))
}
