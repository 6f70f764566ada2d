package api

import _ "example.com/sample/internal/wire"

// @ID listTopics
// @Produce json,plain
// @Param c path string true "cluster"
// @Param q query wire.TopicQuery false "-"
// @Success 200 {object} wire.Page[wire.Topic]
// @Failure 404 "No such cluster."
// @Router /api/v1/clusters/{c}/topics [get]
func listTopics() {}

// @ID createTopic
// @Param body body wire.Topic true "the topic"
// @Success 201 {object} wire.Topic
// @Header 201 {string} Location "where it is"
// @Success 202 {object} wire.Listing[wire.Owner]
// @Success 204
// @Router /api/v1/topics [post]
func createTopic() {}

// @ID health
// @Produce plain
// @Success 200 {string} string
// @Router /healthz [get]
func health() {}
