package upstream

import (
	"fmt"
	"os"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"k8s.io/apimachinery/pkg/util/json"
)

func jsonSchemaCheck(file string) check { return editedSchemaCheck(file, func(any) {}) }

// overridesCheck checks the values that override a chart's defaults. None is required, since the chart gives the rest, and a name that the schema lacks is refused.
func overridesCheck(file string) check { return editedSchemaCheck(file, forOverrides) }

func forOverrides(node any) {
	schema, _ := node.(map[string]any)
	properties, _ := schema["properties"].(map[string]any)
	if len(properties) == 0 {
		return
	}
	delete(schema, "required")
	schema["additionalProperties"] = false
	for _, child := range properties {
		forOverrides(child)
	}
}

func editedSchemaCheck(file string, edit func(document any)) check {
	compile := sync.OnceValues(func() (*jsonschema.Schema, error) {
		text, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		var document any
		if err := json.Unmarshal(text, &document); err != nil {
			return nil, err
		}
		edit(document)
		compiler := jsonschema.NewCompiler()
		compiler.AssertFormat()
		if err := compiler.AddResource(file, document); err != nil {
			return nil, err
		}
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
