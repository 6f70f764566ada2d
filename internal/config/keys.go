package config

import (
	"slices"
	"time"

	"github.com/topicgate/topicgate/internal/core/access"
)

const mostApprovals = 100

var (
	clusterName = matching(`^[A-Za-z0-9][A-Za-z0-9._-]{0,62}$`, "up to 63 ASCII letters, digits, '.', '_' and '-', starting with a letter or digit")
	clusterID   = matching(`^[\w.:+/=-]*$`, "the id that Kafka reports, such as 4L6g3nShT-eMCtK--X86sw")
)

func readConfig(file value) Config {
	config := defaults()
	var auth, teams *value
	file.mapping(keys{
		"tls": func(v value) { config.HTTPS = readHTTPS(v) },
		"cors": func(v value) {
			v.mapping(keys{"origins": func(v value) { config.CORSOrigins = origin.list(v) }}, "origins")
		},
		"rate_limit":        integer(0, 1_000_000).into(&config.RateLimit),
		"webhooks":          func(v value) { config.Webhooks = readWebhooks(v) },
		"database_url_file": databaseURL.fromFile("database_url", file, &config.DatabaseURL),
		"listen":            listenAddress.into(&config.Listen),
		"change_link":       changeLink.into(&config.ChangeLink),
		"console":           boolean.into(&config.Console),
		"sign_in_lifetime":  duration(time.Second).into(&config.SignInLifetime),
		"public_url":        publicURL.into(&config.PublicURL),
		"database_url":      databaseURL.into(&config.DatabaseURL),
		"clusters":          func(v value) { config.Clusters = readClusters(v) },
		"auth":              func(v value) { auth = &v },
		"teams":             func(v value) { teams = &v },
		"executor": func(v value) {
			v.mapping(keys{
				"lease": duration(time.Second).into(&config.Timing.Lease),
				"poll":  duration(time.Millisecond).into(&config.Timing.Poll),
			})
		},
	}, "clusters")
	if auth != nil { // read last, since grants name clusters
		config.Auth = readAuth(*auth, config.Clusters)
	}
	if teams != nil {
		config.Teams = readTeams(*teams, config.Clusters)
	}
	for i, cluster := range config.Clusters {
		config.Clusters[i].Owners = access.OwnersOn(cluster.Name, config.Teams)
	}
	return config
}

func readClusters(list value) []Cluster {
	var clusters []Cluster
	lines := map[string]int{}
	for _, entry := range list.entries("cluster") {
		cluster := readCluster(entry)
		if first, taken := lines[cluster.Name]; !taken {
			lines[cluster.Name] = entry.line
		} else if cluster.Name != "" {
			entry.fail("has the same name as the one at line %d; give each its own", first)
		}
		clusters = append(clusters, cluster)
	}
	return clusters
}

func readCluster(entry value) Cluster {
	cluster := DefaultCluster("", nil)
	entry.mapping(keys{
		"tls":           func(v value) { cluster.TLS = readOptionalTLS(v) },
		"sasl":          func(v value) { cluster.SASL = readSASL(v) },
		"name":          clusterName.into(&cluster.Name),
		"brokers":       func(v value) { cluster.Brokers = readBrokers(v) },
		"cluster_id":    clusterID.into(&cluster.ClusterID),
		"read_only":     boolean.into(&cluster.ReadOnly),
		"refresh":       duration(time.Millisecond).into(&cluster.Refresh),
		"change_expiry": duration(time.Millisecond).into(&cluster.ChangeExpiry),
		"delete_grace":  duration(0).into(&cluster.DeleteGrace),
		"kinds":         func(v value) { cluster.Kinds = readKinds(v) },
		"acls":          func(v value) { cluster.ACLs = readACLs(v) },
		"sampling":      boolean.into(&cluster.Sampling),
		"connect":       func(v value) { cluster.Connect = readConnects(v) },
		"policies":      func(v value) { cluster.Policies = readPolicies(v) },
		"approvals": func(v value) {
			v.mapping(keys{
				"low":    integer(0, mostApprovals).into(&cluster.Approvals.Low),
				"medium": integer(0, mostApprovals).into(&cluster.Approvals.Medium),
				"high":   integer(1, mostApprovals).into(&cluster.Approvals.High),
			})
		},
	}, "name", "brokers")
	return cluster
}

func readBrokers(v value) []string {
	if v.isEmpty() {
		v.fail("is empty; list at least one HOST:PORT")
	}
	var brokers []string
	for _, address := range slices.Concat(brokerAddresses.list(v)...) {
		if !slices.Contains(brokers, address) {
			brokers = append(brokers, address)
		}
	}
	return brokers
}
