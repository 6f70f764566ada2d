// Package api is input for the generator's tests.
//
//	@title		Sample
//	@version	1
//	@host		example.com
package api
