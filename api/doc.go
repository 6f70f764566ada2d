// Package api is the HTTP face of the service: routes, decoding, problems and replies.
//
//	@title			Topicgate
//	@version		1
//	@description	Inspect Apache Kafka topics, and change them through approved plans.
//	@description	Errors are RFC 9457 problems with a stable code. Add format=text to any call for a view meant for people.
//	@description	Routes that ask for a change are filled in here with dry_run=true, which shows the plan and files nothing.
//
// The tags stand in the order in which /docs shows them.
//
//	@tag.name			topics
//	@tag.description	List and read topics, and ask to create, edit or delete one
//	@tag.name			changes
//	@tag.description	Ask for any operations as one change; approve, reject and follow it
//	@tag.name			findings
//	@tag.description	What is set up to lose data or break, and the fix
//	@tag.name			consumer groups
//	@tag.description	Members, offsets and lag
//	@tag.name			access
//	@tag.description	Kafka's ACLs, and who can read, write or delete a topic
//	@tag.name			connect
//	@tag.description	Connect clusters, their connectors and offsets, and workers' configs
//	@tag.name			manifests
//	@tag.description	Topics from files, and as files
//	@tag.name			clusters
//	@tag.description	Clusters and their brokers
//	@tag.name			teams
//	@tag.description	Who owns what, and who has which role
//	@tag.name			history
//	@tag.description	Who did what, and the proof that the record is whole
//	@tag.name			tokens
//	@tag.description	API tokens for scripts and pipelines
//	@tag.name			service
//	@tag.description	Your own rights, webhooks and health
//	@tag.name			backstage
//	@tag.description	What Backstage's catalog and Kafka plugin read
package api
