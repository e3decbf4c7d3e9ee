package glue

import (
	"slices"
	"strings"

	"extbuild/internal/header"
)

// A feature is something that only some modules pay for. Its signs are the names that need it.
type feature struct{ name, signs string }

// runtimeParts are the features that have a file of their own in the runtime.
var runtimeParts = []feature{
	{"objects", "eb_classes eb_load_callback eb_keep eb_lend"},
	{"operators", "eb_binary eb_compare eb_as_size eb_subscript eb_assign_subscript"},
	{"variables", "eb_add_variables"},
	{"callbacks", "eb_load_callback eb_overrides eb_instance_deleter"},
	{"overloads", "eb_forms eb_dispatch"},
	{"enums", "eb_add_enum"},
	{"buffers", "eb_buffer EB_BUFFER eb_lock_buffer"},
	{"outputs", "eb_allocate_output eb_check_length eb_make_array"},
	{"extras", "eb_read_code_point eb_read_complex eb_read_wide eb_make_wide eb_read_path eb_make_path eb_read_seconds eb_make_seconds eb_load_chars eb_write_back"},
}

var otherFeatures = []feature{{"arrays", "eb_make_array"}, {"sharing", "EB_SHARED"}}

// features reports which ones the rendered code uses. Names in its strings and comments do not count.
func features(code string) map[string]bool {
	names, has := map[string]bool{}, map[string]bool{}
	for line := range strings.Lines(code) {
		if !strings.HasPrefix(line, markSign) {
			header.ReplaceNames(line, func(name string) string {
				names[name] = true
				return ""
			})
		}
	}
	for _, f := range slices.Concat(runtimeParts, otherFeatures) {
		has[f.name] = slices.ContainsFunc(strings.Fields(f.signs), func(sign string) bool { return names[sign] })
	}
	return has
}
