package upstream

import (
	"fmt"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

func jsonSchemaCheck(file string) check {
	compile := sync.OnceValues(func() (*jsonschema.Schema, error) {
		compiler := jsonschema.NewCompiler()
		compiler.AssertFormat()
		return compiler.Compile(file)
	})
	return func(object map[string]any) error {
		compiled, err := compile()
		if err != nil {
			return fmt.Errorf("cannot compile JSON Schema: %w", err)
		}
		return compiled.Validate(object)
	}
}
