package change

// TeamRef names a team.
func TeamRef(name string) Ref { return Ref{Type: TeamResource, Name: name} }

// GrowingKinds lists the kinds of action that add a topic or partitions. The target of each holds FieldPartitions.
var GrowingKinds = []ActionKind{Create, AddPartitions}
