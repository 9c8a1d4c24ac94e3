package document

import "reflect"

// Wanted says, as a user would, what a value must be to decode into a Go type.
func Wanted(into reflect.Type) string {
	switch into.Kind() {
	case reflect.String:
		return "text"
	case reflect.Bool:
		return "true or false"
	case reflect.Slice:
		return "a list"
	case reflect.Map, reflect.Struct:
		return "a map"
	case reflect.Float32, reflect.Float64:
		return "a number"
	default:
		return "a whole number that fits its range"
	}
}
