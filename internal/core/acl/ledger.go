package acl

import "slices"

// Granted is a grant that has been applied, with the entries that it needs, whoever made them.
type Granted struct {
	Grant
	Entries []Entry `json:"entries"`
}

// Ledger is what Topicgate knows of its own grants.
type Ledger struct {
	Grants map[string]Granted // by Key
	// Made holds the entries that a grant has created. A revoke removes no others.
	Made map[Entry]bool
}

// Update is what one step changes, in Kafka and in the ledger. Without a grant, it is about one entry.
type Update struct {
	// Record is a grant to keep. The entries in Create are then its own.
	Record *Granted `json:"record,omitempty"`
	// Forget is a grant to drop.
	Forget *Granted `json:"forget,omitempty"`
	Create []Entry  `json:"create,omitempty"`
	Delete []Entry  `json:"delete,omitempty"`
}

// Grant returns the grant that is recorded or dropped, or nil.
func (u Update) Grant() *Granted {
	if u.Record != nil {
		return u.Record
	}
	return u.Forget
}

// Entries lists those that the update is about, whether it writes them or not.
func (u Update) Entries() []Entry {
	if granted := u.Grant(); granted != nil {
		return granted.Entries
	}
	return slices.Concat(u.Create, u.Delete)
}

// Key names the update's grant, or its entry.
func (u Update) Key() string {
	if granted := u.Grant(); granted != nil {
		return granted.Key()
	}
	return u.Entries()[0].String()
}

// Apply makes the update's writes.
func (s *Set) Apply(update Update) {
	for _, entry := range update.Create {
		s.Add(entry)
	}
	for _, entry := range update.Delete {
		s.Remove(entry)
	}
}

// CoveringAfter is Covering as the update would leave it.
func (s *Set) CoveringAfter(update Update, resource Resource) []Entry {
	entries := slices.DeleteFunc(s.Covering(resource), func(entry Entry) bool { return slices.Contains(update.Delete, entry) })
	for _, entry := range update.Create {
		if entry.Covers(resource) {
			entries = append(entries, entry)
		}
	}
	return entries
}

// Client returns whom the entry is about.
func (e Entry) Client() Client { return Client{Principal: e.Principal, Host: e.Host} }

// ResourcesOf lists the entries' resources in order, each once.
func ResourcesOf(entries []Entry) []Resource {
	resources := make([]Resource, len(entries))
	for i, entry := range entries {
		resources[i] = entry.Resource
	}
	slices.SortFunc(resources, CompareResources)
	return slices.Compact(resources)
}
