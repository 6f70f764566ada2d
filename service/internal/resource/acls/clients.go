package acls

import (
	"github.com/topicgate/topicgate/internal/core/acl"
	"github.com/topicgate/topicgate/service/internal/resource"
)

// clientsAmong lists the clients that an entry about this one matches, as far as the other entries tell them apart.
// User:* and the host * also match each principal and each address that those name.
func clientsAmong(about acl.Client, entries []acl.Entry) (clients []acl.Client) {
	principals := []string{about.Principal}
	if about.Principal == acl.Everyone {
		principals = resource.Distinct(append(principals, principalsOf(entries)...))
	}
	for _, principal := range principals {
		hosts := []string{about.Host}
		if about.Host == acl.Any {
			hosts = hostsOf(principal, entries)
		}
		for _, host := range hosts {
			clients = append(clients, acl.Client{Principal: principal, Host: host})
		}
	}
	return clients
}

func principalsOf(entries []acl.Entry) []string {
	principals := make([]string, len(entries))
	for i, entry := range entries {
		principals[i] = entry.Principal
	}
	return resource.Distinct(principals)
}

func hostsOf(principal string, entries []acl.Entry) []string {
	hosts := []string{acl.Any}
	for _, entry := range entries {
		if entry.Matches(acl.Client{Principal: principal, Host: entry.Host}) {
			hosts = append(hosts, entry.Host)
		}
	}
	return resource.Distinct(hosts)
}
