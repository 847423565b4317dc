package resource

import "maps"

// DropNulls deletes the null members of every object inside a value, as the API server does when it stores one.
func DropNulls(value any) {
	switch value := value.(type) {
	case map[string]any:
		maps.DeleteFunc(value, func(_ string, member any) bool { return member == nil })
		for _, member := range value {
			DropNulls(member)
		}
	case []any:
		for _, item := range value {
			DropNulls(item)
		}
	}
}
