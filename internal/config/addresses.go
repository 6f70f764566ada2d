package config

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

var (
	hostName    = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9._-]*$`)
	postgresURL = regexp.MustCompile(`^(?:postgres(?:ql)?://|[a-z_]+\s*=)`)
)

var listenAddress = scalar[string]{"HOST:PORT, such as 127.0.0.1:8080", func(text string) (string, error) {
	host, port, err := net.SplitHostPort(text)
	_, portErr := strconv.ParseUint(port, 10, 16)
	return accept(text, err == nil && portErr == nil && (host == "" || isHost(host)))
}}

var publicURL = scalar[string]{"a URL such as https://topics.example.com, with no password, query or fragment", func(text string) (string, error) {
	address, err := url.Parse(text)
	valid := err == nil && (address.Scheme == "http" || address.Scheme == "https") &&
		address.Hostname() != "" && address.User == nil && !strings.ContainsAny(text, "?# ")
	return accept(strings.TrimRight(text, "/"), valid || text == "")
}}

var changeLink = scalar[string]{"a URL with {id} in it, such as https://backstage.example.com/kafka-topics/changes/{id}", func(text string) (string, error) {
	address, err := url.Parse(strings.ReplaceAll(text, "{id}", "id"))
	return accept(text, err == nil && (address.Scheme == "http" || address.Scheme == "https") && address.Hostname() != "" && address.User == nil &&
		strings.Contains(text, "{id}") && !strings.ContainsAny(text, " <>|"))
}}

var databaseURL = scalar[Secret]{`"embedded", a postgres:// URL, or a string like "host=db dbname=topicgate"`, func(text string) (Secret, error) {
	if strings.EqualFold(text, "embedded") {
		return "embedded", nil
	}
	return accept(Secret(text), text == "" || postgresURL.MatchString(text))
}}

var brokerAddresses = scalar[[]string]{"HOST:PORT, or several with commas between them", parseBrokers}

func parseBrokers(text string) ([]string, error) {
	if strings.ContainsAny(text, "@=") {
		return nil, errors.New("a broker's address takes no user, password or option; write HOST:PORT")
	}
	var addresses, faults []string
	for _, written := range strings.FieldsFunc(text, func(r rune) bool { return r == ',' || unicode.IsSpace(r) }) {
		if address, err := parseBroker(written); err != nil {
			faults = append(faults, err.Error())
		} else if !slices.Contains(addresses, address) {
			addresses = append(addresses, address)
		}
	}
	if len(faults) > 0 {
		return nil, errors.New(strings.Join(faults, "; also, "))
	}
	if len(addresses) == 0 {
		return nil, errors.New("no broker is named; write HOST:PORT, such as localhost:9092")
	}
	return addresses, nil
}

func parseBroker(address string) (string, error) {
	if scheme, rest, ok := strings.Cut(address, "://"); ok {
		if !strings.EqualFold(scheme, "plaintext") {
			return "", fmt.Errorf("the broker %.80q starts with a protocol; write HOST:PORT", address)
		}
		address = rest
	}
	if hostName.MatchString(address) && strings.Trim(address, "0123456789") != "" {
		return "", fmt.Errorf("the broker %.80q has no port; write it like %.80s:9092", address, address)
	}
	host, port, err := net.SplitHostPort(address)
	if err != nil || !isHost(host) {
		return "", fmt.Errorf("%.80q is not a broker's address; write HOST:PORT, or [::1]:9092 for IPv6", address)
	}
	if number, err := strconv.ParseUint(port, 10, 16); err != nil || number == 0 {
		return "", fmt.Errorf("the broker %.80q has a bad port; use one from 1 to 65535", address)
	}
	return address, nil
}

func isHost(host string) bool {
	_, err := netip.ParseAddr(host)
	return err == nil || hostName.MatchString(host)
}

var origin = scalar[string]{"an origin such as https://portal.example.com, with no path or wildcard", func(text string) (string, error) {
	text = strings.ToLower(strings.TrimSuffix(text, "/"))
	address, err := url.Parse(text)
	return accept(text, err == nil && (address.Scheme == "http" || address.Scheme == "https") && isHost(address.Hostname()) && text == address.Scheme+"://"+address.Host)
}}

// secureURL is an address that is trusted with secrets, or to vouch for callers.
var secureURL = scalar[string]{"an https:// URL; http:// is taken for loopback only", func(text string) (string, error) {
	return accept(text, IsSecureURL(text))
}}

// IsSecureURL reports whether nobody on the network can read or answer a request to the address.
func IsSecureURL(text string) bool {
	address, err := url.Parse(text)
	return err == nil && address.Hostname() != "" && (address.Scheme == "https" || address.Scheme == "http" && IsLoopback(address.Hostname()))
}

// IsLoopback reports whether the host is this machine.
func IsLoopback(host string) bool { return host == "localhost" || net.ParseIP(host).IsLoopback() }
