package store

import (
	"context"
	"slices"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

// topicsPerRead bounds the memory that reading all of a large cluster's notes takes.
const topicsPerRead = 5000

// NotesCopy is the notes and files of all of a cluster's topics. The zero value is empty. It is for one goroutine.
type NotesCopy struct {
	cluster  Cluster
	bookmark bookmark
	byID     map[string]*Notes // nil for a topic that is known to have none
}

// Fill gives all of a cluster's topics their metadata, their files and any class that is remembered. It reads only those
// of topics that are new, or have been written since the last call. The topics share maps with the copy, and must not edit them.
func (c *NotesCopy) Fill(ctx context.Context, q Queries, of Cluster, topics []cluster.Topic) error {
	if c.byID == nil || c.cluster != of {
		*c = NotesCopy{cluster: of, byID: map[string]*Notes{}}
	}
	c.follow(topics)
	// Asked first: a change that ends between the two reads then shows as applying, and not as a file that its topic differs from.
	applying, err := byKey[bool](ctx, q, `SELECT *, true FROM (`+topicsApplying+`) topics`, of.sourcesKey())
	if err != nil {
		return err
	}
	subjects := []string{"notes:" + of.sourcesKey(), "notes:"} // a row of schema 11 may have no cluster id
	if err := c.bookmark.catchUp(ctx, q, subjects, func(ids []string) error { return c.read(ctx, q, ids, topics) }); err != nil {
		return err
	}
	for i := range topics {
		c.byID[topics[i].ID].addTo(&topics[i], applying[topics[i].Name])
	}
	return nil
}

// follow makes the notes of new topics due, and forgets those of topics that are gone.
func (c *NotesCopy) follow(topics []cluster.Topic) {
	known := 0
	for i := range topics {
		if _, isKnown := c.byID[topics[i].ID]; isKnown {
			known++
		} else if c.bookmark.complete {
			c.bookmark.due = append(c.bookmark.due, topics[i].ID)
		}
	}
	if known == len(c.byID) {
		return
	}
	kept := make(map[string]*Notes, known)
	for i := range topics {
		if notes, isKnown := c.byID[topics[i].ID]; isKnown {
			kept[topics[i].ID] = notes
		}
	}
	c.byID = kept
}

// read replaces the notes with these ids; with nil, those of all the topics.
func (c *NotesCopy) read(ctx context.Context, q Queries, ids []string, topics []cluster.Topic) error {
	if ids == nil {
		c.byID = make(map[string]*Notes, len(topics))
		for i := range topics {
			ids = append(ids, topics[i].ID)
		}
	}
	for some := range slices.Chunk(ids, topicsPerRead) {
		notes, err := q.NotesOn(ctx, c.cluster, some)
		if err != nil {
			return err
		}
		for _, id := range some {
			c.byID[id] = nil
			if found, noted := notes[id]; noted {
				c.byID[id] = &found
			}
		}
	}
	return nil
}

// addTo is told whether the file is being applied, because that changes with no write to its row.
func (n *Notes) addTo(topic *cluster.Topic, applying bool) {
	if n == nil {
		return
	}
	topic.Metadata = n.Metadata
	if n.Class != nil {
		topic.Class = *n.Class
	}
	topic.File = n.File
	if n.File != nil && n.File.Applying != applying {
		file := *n.File
		file.Applying = applying
		topic.File = &file
	}
}
