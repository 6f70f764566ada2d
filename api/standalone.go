package api

import (
	"slices"

	"github.com/topicgate/topicgate/internal/wire"
	"github.com/topicgate/topicgate/service"
)

// ImportQuery says which part of an offsets file to import.
type ImportQuery struct {
	FormatQuery
	// Import only this connector's offsets. Repeat it for several.
	Connector []string `json:"connector,omitempty"`
}

// @Summary		Ask for a standalone worker's offsets to be imported
// @Description	One change, with an import_offsets for each source in the file. Each must be stopped, or not yet created.
// @ID				importOffsets
// @Tags			connect
// @Accept			octet-stream
// @Produce		json,plain
// @Param			cluster			path		string				true	"The cluster's name"
// @Param			connect_cluster	path		string				true	"The Connect cluster's name"
// @Param			Idempotency-Key	header		string				false	"Repeating the request with this key answers with the same change"
// @Param			file			body		string				true	"The file at the worker's offset.storage.file.filename, byte for byte"
// @Param			options			query		wire.ChangeOptions	false	"-"
// @Param			part			query		api.ImportQuery		false	"-"
// @Success		200				{object}	wire.Change			"Applied, unchanged, or a dry run"
// @Success		202				{object}	wire.Change			"Open"
// @Router			/api/v1/clusters/{cluster}/connect-clusters/{connect_cluster}/offsets/import [post]
func (s *Server) importOffsets(c *call) error {
	only := c.query.all("connector")
	if slices.Contains(only, "") { // an unset shell variable must not import every connector
		c.query.fault("connector", "connector is empty; name a connector, or leave it out to import the whole file")
	}
	data, err := c.rawBody()
	if err != nil {
		return err
	}
	request := service.ImportRequest(c.path("connect_cluster"), data, only)
	return s.submit(c, request, wire.ChangeOptions{}, []any{only, data})
}
