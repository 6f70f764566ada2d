// Package api is the HTTP face of the service: routes, decoding, problems and replies.
//
//	@title			Topicgate
//	@version		1
//	@description	Inspect Apache Kafka topics, and change them through approved plans.
//	@description	Errors are RFC 9457 problems with a stable code. Add format=text to any call for a view meant for people.
package api
