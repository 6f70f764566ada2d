package main

import (
	"path"

	"github.com/getkin/kin-openapi/openapi3"
)

const (
	csvType = "text/csv"
	csvText = " csv gives all pages as one table for spreadsheets, whatever limit says."
)

// offerCSV adds CSV to every GET whose answer has items. The service serves it on the routes that are marked here.
func offerCSV(doc *openapi3.T) {
	for _, item := range doc.Paths.Map() {
		if item.Get == nil || item.Get.Responses.Value("200") == nil {
			continue
		}
		content := item.Get.Responses.Value("200").Value.Content
		if content[jsonType] == nil {
			continue
		}
		answer := doc.Components.Schemas[path.Base(content[jsonType].Schema.Ref)]
		if answer == nil || answer.Value.Properties["items"] == nil {
			continue
		}
		content[csvType] = openapi3.NewMediaType().WithSchema(openapi3.NewStringSchema())
		if format := item.Get.Parameters.GetByInAndName(openapi3.ParameterInQuery, "format"); format != nil {
			format.Description += csvText
			format.Schema.Value.Enum = append(format.Schema.Value.Enum, "csv")
		}
	}
}
