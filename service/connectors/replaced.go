package connectors

import (
	"slices"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

// This file follows a Connect cluster to the new config topic that a rebuild has made for it.

// Replacements returns, by the name of a config topic, the finished copy that has taken its place.
// A topic that has one partition is not replaced: it has been made anew since.
func Replacements(storage []cluster.Topic) map[string]string {
	copies := map[string]string{}
	for _, topic := range storage {
		if topic.Metadata.Kind == cluster.ConnectConfigs && topic.Metadata.Replaces != "" {
			copies[topic.Metadata.Replaces] = max(copies[topic.Metadata.Replaces], topic.Name)
		}
	}
	for _, topic := range storage {
		if len(topic.Partitions) == 1 {
			delete(copies, topic.Name)
		}
	}
	return copies
}

// followCopies returns the configured clusters with their config topics as they are now.
func followCopies(configured []cluster.ConnectCluster, storage []cluster.Topic) []cluster.ConnectCluster {
	copies := Replacements(storage)
	followed := slices.Clone(configured)
	for i, c := range followed {
		for range copies { // a copy can have been replaced in turn
			if next, replaced := copies[c.ConfigTopic]; replaced {
				c.ConfigTopic = next
			}
		}
		followed[i] = c
	}
	return followed
}

// inUse leaves out the config topics that a rebuild has left behind: an original that is replaced, and a copy that was never finished.
// It also leaves out a copy for workers that were not provisioned. Known by that topic alone, their connectors
// could not be read, and the guards would then block the deletion of every topic.
func inUse(storage []cluster.Topic) []cluster.Topic {
	copies := Replacements(storage)
	rebuilt := map[string]bool{} // the groups that have, or had, a config topic with too many partitions
	provisioned := map[string]bool{}
	for _, topic := range storage {
		m := topic.Metadata
		if m.Kind == cluster.ConnectConfigs && (m.Replaces != "" || len(topic.Partitions) > 1) {
			rebuilt[m.ConnectGroup] = true
		}
		if m.Replaces == "" {
			provisioned[m.ConnectGroup] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(storage), func(topic cluster.Topic) bool {
		m := topic.Metadata
		unfinished := m.Kind == cluster.ConnectConfigs && rebuilt[m.ConnectGroup] && m.Replaces == "" && len(topic.Partitions) == 1
		return copies[topic.Name] != "" || unfinished || !provisioned[m.ConnectGroup]
	})
}
