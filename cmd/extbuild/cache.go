package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"extbuild/internal/cache"
	"extbuild/internal/diag"
)

func (r *request) cacheCommand() *cobra.Command {
	var trim, empty bool
	command := &cobra.Command{
		Use:   "cache",
		Short: "Show or trim the cache that projects share",
		Args:  noArguments,
		RunE: func(*cobra.Command, []string) error {
			store := cache.Open()
			limit, err := cache.Limit()
			if err != nil {
				return err
			}
			if empty {
				err = store.Trim(-1)
			} else if trim {
				err = store.Trim(limit)
			}
			if err != nil {
				return diag.Failf(diag.Pos{File: store.Dir}, "cannot trim the cache: %v", err).Hintf("check its permissions")
			}
			usage := store.Usage()
			usage.Limit = limit
			return r.show(usage, func() {
				fmt.Printf("%s: %d entries, %.1f MB of at most %.1f MB\n", usage.Dir, usage.Entries, float64(usage.Bytes)/1e6, float64(limit)/1e6)
			})
		},
	}
	command.Flags().BoolVar(&trim, "trim", false, "remove the least recently used entries until it fits $EXTBUILD_CACHE_SIZE")
	command.Flags().BoolVar(&empty, "clear", false, "remove every entry")
	return command
}
