package config

import "reflect"

type object = map[string]any

// Schema returns a JSON Schema of extbuild.toml, for editors. It has the keys and their
// types, which it takes from the same fields as the decoder.
func Schema() map[string]any {
	tables := object{}
	schemaOf(reflect.TypeFor[Project](), tables)
	root := tables["Project"].(object)
	delete(tables, "Project")
	root["$schema"], root["title"], root["definitions"] = "http://json-schema.org/draft-07/schema#", FileName, tables
	return root
}

func schemaOf(t reflect.Type, tables object) object {
	word := object{"type": []string{"string", "integer"}}
	switch t {
	case reflect.TypeFor[Command]():
		return object{"type": []string{"string", "array"}, "items": object{"type": "string"}}
	case reflect.TypeFor[Words]():
		return object{"type": []string{"string", "integer", "array"}, "items": word}
	case reflect.TypeFor[Code](), reflect.TypeFor[Standard]():
		return word
	}
	switch t.Kind() {
	case reflect.Pointer:
		return schemaOf(t.Elem(), tables)
	case reflect.Struct:
		if tables[t.Name()] == nil {
			properties := object{}
			tables[t.Name()] = object{"type": "object", "properties": properties, "additionalProperties": false}
			for key, index := range fieldsByKey(t) {
				properties[key] = schemaOf(t.FieldByIndex(index).Type, tables)
			}
		}
		return object{"$ref": "#/definitions/" + t.Name()}
	case reflect.Map:
		return object{"type": "object", "additionalProperties": schemaOf(t.Elem(), tables)}
	case reflect.Slice:
		return object{"type": "array", "items": schemaOf(t.Elem(), tables)}
	case reflect.String:
		return object{"type": "string"}
	case reflect.Bool:
		return object{"type": "boolean"}
	default:
		return object{}
	}
}
