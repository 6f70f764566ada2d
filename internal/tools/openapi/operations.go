package main

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi2"
	"github.com/getkin/kin-openapi/openapi3"
)

const (
	jsonType    = "application/json"
	problemType = "application/problem+json"
	textType    = "text/plain"
	authScheme  = "bearer"
	// As parameters, the headers would be in every call of every generated client.
	authText = "A token from the config, an OIDC provider, Backstage or POST /api/v1/tokens. " +
		"A service with the delegate role may add the header On-Behalf-Of, with a person's subject, to any call, " +
		"and On-Behalf-Of-Groups, with their groups between commas. " +
		"The call then has the rights that both have, is recorded as the person's, and cannot approve."
)

func fixOperations(doc *openapi3.T, swagger *openapi2.T, schemas *schemas) error {
	problem := sharedSchema(doc.Paths.Value(anchorPath).Get.Responses.Value("200").Value.Content)
	schemas.fix(problem, nil)
	doc.Paths.Delete(anchorPath)

	doc.Security = nil
	doc.Components.SecuritySchemes = openapi3.SecuritySchemes{
		authScheme: {Value: openapi3.NewSecurityScheme().WithType("http").WithScheme("bearer").WithDescription(authText)},
	}
	var faults []error
	for _, route := range slices.Sorted(maps.Keys(doc.Paths.Map())) {
		for method, op := range doc.Paths.Value(route).Operations() {
			if op.OperationID == "" {
				faults = append(faults, fmt.Errorf("%s %s has no operation id; add @ID to its handler", method, route))
			}
			op.Security = openapi3.NewSecurityRequirements()
			if strings.HasPrefix(route, "/api/") {
				op.Security.With(openapi3.NewSecurityRequirement().Authenticate(authScheme))
			}
			produces := swagger.Paths[route].GetOperation(method).Produces
			if len(produces) == 0 {
				produces = swagger.Produces
			}
			fixRequest(op, schemas)
			fixResponses(op, produces, problem, schemas)
		}
	}
	return errors.Join(append(faults, schemas.faults...)...)
}

func fixRequest(op *openapi3.Operation, schemas *schemas) {
	for _, parameter := range op.Parameters {
		schemas.fix(parameter.Value.Schema, nil)
		if schema := parameter.Value.Schema.Value; schema != nil && schema.Type.Is(openapi3.TypeInteger) && schema.Format == "" {
			schema.Format = "int64"
		}
		parameter.Value.Extensions = nil
	}
	if op.RequestBody == nil {
		return
	}
	body := op.RequestBody.Value
	body.Extensions = nil
	if schema := sharedSchema(body.Content); schema != nil {
		schemas.fix(schema, nil)
		if body.Content["application/octet-stream"] != nil { // so that a generated client takes bytes, and not text
			schema.Value.Format = "binary"
		}
		body.Content = content(slices.Collect(maps.Keys(body.Content)), schema)
	}
}

func fixResponses(op *openapi3.Operation, produces []string, problem *openapi3.SchemaRef, schemas *schemas) {
	if len(produces) == 0 {
		produces = []string{jsonType}
	}
	if op.Responses == nil {
		op.Responses = openapi3.NewResponsesWithCapacity(1)
	}
	if op.Responses.Default() == nil {
		op.Responses.Set("default", &openapi3.ResponseRef{Value: openapi3.NewResponse().WithDescription("The request failed.")})
	}
	for status, ref := range op.Responses.Map() {
		response := ref.Value
		if status == "default" || status >= "400" {
			response.Content = content([]string{problemType, textType}, problem)
		} else if schema := sharedSchema(response.Content); schema != nil {
			schemas.fix(schema, nil)
			response.Content = content(produces, schema)
		}
	}
}

// sharedSchema is the one schema that Swagger 2 has for all the media types of a body.
func sharedSchema(content openapi3.Content) *openapi3.SchemaRef {
	for _, media := range content {
		return media.Schema
	}
	return nil
}

// content describes JSON by the schema, and every other media type as a string.
func content(mediaTypes []string, schema *openapi3.SchemaRef) openapi3.Content {
	result := openapi3.Content{}
	for _, mediaType := range mediaTypes {
		result[mediaType] = openapi3.NewMediaType().WithSchema(openapi3.NewStringSchema())
		if strings.HasSuffix(mediaType, "json") {
			result[mediaType].Schema = schema
		}
	}
	return result
}
